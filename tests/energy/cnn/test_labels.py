import pytest

from energy.alerts.models import Alert
from energy.detection.outline import Label
from energy.history.cnn_labels import agrees, label_runs, second_labels
from energy.series.spans import DAY_S
from tests.homes import START

OVERLOADED = [(100, 0), (100, 100), (60, 250), (100, 100), (100, 0)]
# Five quarters of an hour, which the rules take for two runs.
BROKEN_RUN = [(100, 0), (2000, 100), (1, 0), (2499, 100), (100, 0)]


def test_without_a_model_nothing_is_labelled_and_an_alert_has_no_second_opinion(television):
    tv = television(tv=OVERLOADED)
    assert set(second_labels(tv, START, START + 460)) == {-1}
    assert agrees(Alert.objects.get()) is None


def test_labels_come_back_for_any_period_and_only_where_there_are_readings(television, cnn_says):
    tv = television(tv=OVERLOADED)
    cnn_says(tv, (210, 220, Label.GOOD))
    assert second_labels(tv, START + 208, START + 212).tolist() == [3, 3, 0, 0]
    edges, labels = label_runs(tv, START - DAY_S - 5, START + 400 * DAY_S)
    assert labels.tolist() == [-1, 0, 1, 0, 3, 0, 3, 0, 2, 0, -1]
    assert (edges - START).tolist() == [-DAY_S - 5, 0, 100, 101, 200, 210, 220, 260, 360, 361, 460, 400 * DAY_S]


def test_a_label_given_under_other_thresholds_is_withheld(television, cnn_says, change):
    tv = television(tv=OVERLOADED)
    cnn_says(tv)
    change(tv, active_max_w=300)
    assert second_labels(tv, START + 199, START + 202).tolist() == [0, -1, -1]


@pytest.mark.parametrize(("denied_s", "expected"), [(0, True), (10, True), (50, False)])
def test_the_cnn_agrees_with_an_alert_if_it_does_on_most_of_its_seconds(television, cnn_says, denied_s, expected):
    cnn_says(television(tv=OVERLOADED), (200, 200 + denied_s, Label.GOOD))
    assert agrees(Alert.objects.get()) is expected


def test_as_the_source_the_cnn_finds_an_overrun_that_a_dropout_hid_from_the_rules(television, cnn_says, change):
    tv = television(tv=BROKEN_RUN)
    cnn_says(tv, (2100, 2102, Label.GOOD), (3700, 4600, Label.OVERLOAD))
    change(tv, kind="lamp")
    assert not Alert.objects.exists()
    change(tv, alert_source="cnn")
    alert = Alert.objects.get()
    assert (alert.kind, alert.start_s - START, alert.end_s - START) == ("overrun", 3700, 4600)
    assert alert.energy_wh == pytest.approx(25)
    change(tv, alert_source="rules")
    assert not Alert.objects.exists()


def test_as_the_source_the_cnn_can_deny_an_alert_but_the_rules_stand_until_it_has_labelled(
    television, cnn_says, change
):
    tv = television(tv=OVERLOADED)
    change(tv, alert_source="cnn")
    assert Alert.objects.get().kind == "overload"
    cnn_says(tv, (200, 260, Label.GOOD))
    change(tv, active_min_w=21)
    assert not Alert.objects.exists()
