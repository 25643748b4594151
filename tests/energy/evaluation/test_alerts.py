import io

import numpy as np
import pytest

from energy.evaluation.alerts import command
from energy.evaluation.alerts.detectors import Alert, episodes_of
from energy.evaluation.alerts.faults import FAULTS, Fault, faults_for
from energy.evaluation.alerts.trials import outcome_of
from energy.evaluation.recordings import eco
from energy.series.spans import DAY_S
from energy.series.trace import Trace
from households.refusal import Refusal

JUNE, JULY, AUGUST, SEPTEMBER = np.arange("2012-06", "2012-10", dtype="M8[M]").astype("M8[s]").astype(int).tolist()
MONTHS = [(JUNE, JULY), (JULY, AUGUST), (AUGUST, SEPTEMBER)]


@pytest.fixture(scope="module")
def plugs(datasets):
    return {recording.name: recording for recording in eco(datasets)}


@pytest.mark.parametrize("period", [*MONTHS, (JUNE, SEPTEMBER)])
def test_a_real_home_is_quiet_with_nothing_configured(plugs, period):
    for name, recording in plugs.items():
        found = episodes_of(recording.between(*period))
        for start, end in MONTHS:
            assert sum(e.kind != "vacancy" and start <= e.start < end for e in found) <= 1, name
        if name in ("fridge", "freezer", "dishwasher"):
            assert "vacancy" not in [episode.kind for episode in found]


@pytest.mark.parametrize("period", [*MONTHS, (JUNE, SEPTEMBER), (JULY, JULY + 7 * DAY_S)])
@pytest.mark.parametrize("usual", [np.median, np.mean])
def test_a_televisions_faults_give_one_alert_each(plugs, period, usual):
    television = plugs["entertainment"].between(*period)
    watts = television.power.seconds()
    usual_w, high, left = usual(watts[watts > 30]), period[0] + 2 * DAY_S + 4 * 3600, period[0] + 4 * DAY_S + 4 * 3600
    faulty = Fault("", high, high + 120, Trace.of([high, high + 120], [1.5 * usual_w])).written_into(television)
    hour = [left, left + 3600]
    faulty = Fault("", *hour, Trace.of(hour, [usual_w]), Trace.of(hour, [0])).written_into(faulty)
    known = {(episode.kind, episode.start) for episode in episodes_of(television)}
    new = [(e.kind, e.start, e.end) for e in episodes_of(faulty) if (e.kind, e.start) not in known]
    assert new == [("overload", high, high + 120), ("vacancy", *hour)]


def test_a_seed_fixes_the_faults(plugs):
    week = plugs["fridge"].between(JUNE, JUNE + 7 * DAY_S)
    drawn = [[(f.name, f.start, f.end) for f in faults_for(week, 2, np.random.default_rng(s))] for s in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


@pytest.mark.parametrize(
    ("alerts", "found", "once"),
    [
        ([Alert(100, 200, 130, "overload")], True, True),
        ([Alert(100, 140, 130), Alert(150, 200, 180)], True, False),
        ([Alert(100, 200, 130, "vacancy")], False, False),
        ([Alert(0, 200, 30)], False, False),
    ],
)
def test_a_fault_counts_only_for_a_new_alert_of_the_right_kind(alerts, found, once):
    outcome = outcome_of(Fault("overload", 100, 200, Trace.of([100, 200], [500])), alerts)
    assert (outcome.found, outcome.found_once) == (found, once)


def test_the_command_meets_its_targets_on_the_development_data(datasets):
    out = io.StringIO()
    command.run({"datasets": datasets, "repeats": 2, "development": True}, out)
    rows = {cells[0]: cells[1:] for line in out.getvalue().splitlines() if (cells := line.strip("| ").split(" | "))}
    assert float(rows["Wattward"][1].rstrip("%")) >= 95
    assert float(rows["Wattward"][3]) <= 0.5
    assert all(int(rows[fault.capitalize()][0]) for fault in FAULTS)


def test_missing_data_is_refused_by_name(tmp_path):
    with pytest.raises(Refusal, match=r"occupancy\.csv"):
        command.run({"datasets": tmp_path}, io.StringIO())
