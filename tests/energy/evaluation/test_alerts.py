import io
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from energy.evaluation.alerts import command
from energy.evaluation.alerts.detectors import episodes_of, learned_each_day
from energy.evaluation.alerts.faults import Fault, faults_for
from energy.evaluation.alerts.homes import Home
from energy.evaluation.alerts.report import report
from energy.evaluation.alerts.trials import outcome_of, trials_of
from energy.evaluation.recordings import Recording, eco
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


def evenings(name, days=12):
    day = Trace.of([0, 19 * 3600, 22 * 3600, DAY_S], [1, 120, 1])
    power = Trace.joined([replace(day, edges=day.edges + count * DAY_S) for count in range(days)])
    return Recording(name, power, Trace.unknown(0, power.end))


def test_a_seed_fixes_the_faults():
    drawn = [[f.start for f in faults_for(evenings("tv"), 0, 1, np.random.default_rng(s))[0]] for s in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_a_days_limits_owe_nothing_to_that_day_or_later_ones():
    plain = evenings("tv")
    changed = Fault("", 0, 0, Trace.of([6 * DAY_S, 12 * DAY_S], [500])).written_into(plain)
    before, after = (list(learned_each_day(each).values()) for each in (plain, changed))
    assert before[:7] == after[:7]
    assert before[-1] != after[-1]


@pytest.mark.parametrize(
    ("alerts", "delay_s"),
    [
        ([("overload", 100, 200, 130)], 30),
        ([("overload", 100, 140, 130), ("overload", 150, 200, 180)], None),
        ([("vacancy", 100, 200, 130)], None),
        ([("overload", 0, 200, 30)], None),
    ],
)
def test_a_fault_counts_only_for_one_new_alert_of_the_right_kind(alerts, delay_s):
    found = [SimpleNamespace(kind=kind, start=start, end=end, due=due) for kind, start, end, due in alerts]
    assert outcome_of(Fault("overload", 100, 200, Trace.of([100, 200], [500])), found).delay_s == delay_s


def test_the_report_opens_with_the_headline_and_has_a_row_for_each_home():
    first, second, apart = (
        trials_of(Home(name, [evenings("tv")]), first_days=7, rounds=2, seed=0) for name in ("first", "second", "apart")
    )
    headline, *lines = report([first, second], apart)
    assert headline.endswith("at 0.00 other alerts a home-month, in 2 homes, each left out in turn")
    assert [line.split(" | ")[:3] for line in lines[3:5]] == [["| first", "1", "0.4"], ["| second", "1", "0.4"]]
    assert any(line.startswith("| Overload | 4 | 100.0% | 30 s") for line in lines)


def test_missing_data_is_refused_by_name(tmp_path):
    with pytest.raises(Refusal, match=r"occupancy\.csv"):
        command.run({"datasets": tmp_path}, io.StringIO())
