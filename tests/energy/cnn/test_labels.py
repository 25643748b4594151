import io

import pandas as pd
import pytest

from energy.alerts.models import Alert
from energy.cnn.labelling import label_history
from energy.history.cnn_labels import agrees, compare
from energy.history.preview import preview
from energy.history.suggestion import suggestion
from energy.reports.export import export
from energy.series.spans import DAY_S
from tests.energy.cnn.seconds import second_labels
from tests.homes import START

OVERLOADED = [(100, 0), (100, 100), (60, 250), (100, 100), (100, 0)]
# Five quarters of an hour, which the rules take for three runs.
BROKEN_RUN = [(100, 0), (2000, 100), (1, 0), (1499, 100), (2, 0), (998, 100), (100, 0)]


def alerts():
    return [(each.kind, each.start_s - START, each.end_s - START) for each in Alert.objects.order_by("start_s")]


def test_an_appliances_first_readings_have_labels_before_any_worker_has_run(television):
    tv = television(tv=OVERLOADED)
    assert second_labels(tv, START + 198, START + 202).tolist() == [0, 0, 3, 3]
    assert second_labels(tv, START - 2, START + 2).tolist() == [-1, -1, 0, 0]
    assert agrees(Alert.objects.get()) is True


def test_readings_a_minute_apart_get_no_label_and_their_alert_no_second_opinion(television):
    tv = television(tv=[(600, 100), (600, 250), (600, 100)], step_s=60)
    assert set(second_labels(tv, START, START + 1800)) == {-1}
    assert agrees(Alert.objects.get()) is None


def test_a_label_given_under_other_thresholds_is_never_shown(television, change):
    tv = television(tv=OVERLOADED)
    label_history(tv)
    change(tv, active_max_w=300)
    assert compare(tv, START + 200, START + 202, fill=False).cnn.tolist() == [-1]
    assert second_labels(tv, START + 199, START + 202).tolist() == [0, 0, 0]


@pytest.mark.parametrize("step_s", [1, 7000])
def test_an_export_has_the_same_labels_before_and_after_the_worker(television, step_s):
    tv = television(tv=BROKEN_RUN, start=START + DAY_S - 3000)
    period = START + (DAY_S - 3000 if step_s == 1 else -7 * DAY_S), START + DAY_S + 1700
    before = b"".join(export(tv, period, step_s))
    assert label_history(tv) == 4700
    assert b"".join(export(tv, period, step_s)) == before
    table = pd.read_csv(io.BytesIO(before))
    assert table["cnn_label"].notna().equals(table["power_w"].notna())


@pytest.mark.parametrize("source", ["rules", "cnn"])
def test_dropouts_hide_no_overrun_and_change_no_total(television, change, source):
    tv = television(tv=BROKEN_RUN)
    change(tv, kind="heater", alert_source=source)
    assert alerts() == [("overrun", 3700, 4600)]
    assert Alert.objects.get().energy_wh == pytest.approx(25)
    assert compare(tv, START + 2100, START + 2101, fill=False).rules.tolist() == [2]


def test_with_the_cnn_as_the_source_a_preview_is_what_saving_gives_and_this_is_normal_has_an_offer(television, change):
    tv = television(tv=[*BROKEN_RUN, *OVERLOADED])
    change(tv, kind="lamp", alert_source="cnn")
    label_history(tv)
    for alert in Alert.objects.all():
        assert suggestion(alert)
    for changes, kinds in [
        ({"max_run_minutes": 90}, ["overload"]),
        ({"max_run_minutes": 40, "active_max_w": 400}, ["overrun"]),
    ]:
        previewed = [
            (e.kind, e.start - START, e.end - START) for e in preview(tv, changes, START, START + 6000).episodes
        ]
        change(tv, **changes)
        assert previewed == alerts()
        assert [kind for kind, *_ in previewed] == kinds
        label_history(tv)
