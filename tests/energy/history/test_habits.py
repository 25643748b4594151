"""Weekly waste is offered as one saving, and pages say what the alerts say."""

from datetime import UTC

import numpy as np
import pytest
from django.urls import reverse

from energy.alerts.models import Alert
from energy.history.formats import discard_other_formats
from energy.history.models import Profile
from energy.history.preview import preview
from energy.history.refresh import refresh_household
from energy.series.spans import DAY_S
from households.models import Appliance
from households.times import instant
from tests.feeds import report
from tests.homes import START, import_text, plain_file, store_power

HOUR = 3600


def week(number):
    """Three hours each evening, and all day on Thursday."""
    day, long_day = [(19 * HOUR, 1), (3 * HOUR, 120), (2 * HOUR, 1)], [(8 * HOUR, 1), (14 * HOUR, 120), (2 * HOUR, 1)]
    return plain_file(START + 7 * number * DAY_S, 60, tv=3 * day + long_day + 3 * day)


def alert_days():
    return sorted((alert.start_s - START) // DAY_S for alert in Alert.objects.all())


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (2, 3, 4, 1, 0)])
def test_a_weekly_overrun_is_two_alerts_and_then_one_saving_in_whatever_order_the_weeks_come(household, reader, order):
    for number in order:
        import_text(household, week(number))
    assert alert_days() == [3, 10]
    assert preview(Appliance.objects.get(), {}, START + 28 * DAY_S, START + 35 * DAY_S).episodes == []
    (saving,) = (each for each in report(reader)["savings"] if each["appliance"] == "tv" and each["kind"] != "standby")
    assert saving["kind"] == "habit"
    assert saving["yearly_wh"] == pytest.approx(52 * 8 * 120, rel=0.1)


@pytest.mark.parametrize("kind", ["overrun", "vacancy"])
def test_a_run_past_an_admins_limit_alerts_every_week(household, kind):
    Appliance.objects.create(household=household, name="tv", kind="tv", max_run_minutes=300)
    if kind == "vacancy":
        household.usual_absences.create(weekday=instant(START + 3 * DAY_S, UTC).weekday(), start="07:00", end="18:00")
    for number in range(4):
        import_text(household, week(number))
    assert alert_days() == [3, 10, 17, 24]
    assert set(Alert.objects.values_list("kind", flat=True)) == {kind}


def test_a_heater_that_was_taught_to_have_no_longest_run_learns_again(household):
    store_power(household, "heater", np.full(3 * 1440, 1000))
    profile = Profile.objects.get()
    profile.thresholds["max_run_minutes"] = profile.habits["max_run_minutes"] = None
    del profile.habits["times_long_means"]  # as 0.1.0 stored it
    profile.save()
    Alert.objects.all().delete()
    discard_other_formats()
    refresh_household(household)
    assert list(Alert.objects.values_list("kind", "urgent", "limit")) == [("overrun", True, 720)]


def test_a_fridges_surges_are_not_marked_as_too_much_but_its_overload_is(household, resident):
    cycle = [(1200, 0), (1, 70), (1, 900), (598, 70)]
    Appliance.objects.create(household=household, name="fridge", kind="fridge", active_max_w=200)
    import_text(household, plain_file(fridge=3 * cycle + [(1200, 0), (600, 300)]))
    pk, period = Appliance.objects.get().pk, {"start": START, "end": START + 7200, "points": 120}
    marks = resident.get(reverse("channel-timeline", args=["home", pk]), period).json()["labels"]
    assert (marks["minor"], marks["overload"]) == ([20, 50, 80], list(range(110, 120)))


@pytest.mark.parametrize(("name", "alerts"), [("kitchen outlets", 0), ("lamp", 1)])
def test_a_page_of_hourly_means_says_that_it_has_no_overruns_only_if_that_is_so(household, resident, name, alerts):
    watts = np.tile([0] * 19 + [100] * 3 + [0] * 2, 12)
    watts[5 * 24 : 7 * 24] = 100
    page = resident.get(store_power(household, name, watts, step_s=HOUR).get_absolute_url()).text
    assert Alert.objects.filter(kind="overrun").count() == alerts
    assert ("no alert for running too long" in page) == (not alerts)
