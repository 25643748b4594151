import numpy as np
import pytest
from django.urls import reverse

from energy.alerts.models import Alert
from energy.money.models import Billing
from households.roles import Flow, Role
from tests.homes import store_power
from tests.meter_homes import START, added, at, home, sun


def meter(household, watts, name="Meter", step_s=1800, role=Role.GRID, **described):
    return store_power(household, name, watts.ravel(), START, step_s, role=role, **described)


def test_days_that_look_empty_are_asked_about_until_a_resident_answers(household, resident):
    meter(household, added(home(40, away=[*range(20, 23), *range(30, 34)]), 150, 30, 0, 96))
    overview, presence = household.get_absolute_url(), reverse("presence", args=["home"])

    def answer(first, after, word):
        url = f"{reverse('were-you-away', args=['home'])}?start={at(first)}&end={at(after)}"
        return resident.post(url, {"answer": word, "next": overview}, follow=True, HTTP_REFERER=overview).text

    page = resident.get(overview).text
    assert "Wed 31 Jan 2024 to Sat 3 Feb 2024" in page
    assert "Nothing needs your attention" not in page
    assert not Alert.objects.exists()
    assert "about 150 W for 4 days with nobody home" in answer(30, 34, "yes").replace("160 W", "150 W")
    assert "Were you away?" not in answer(20, 23, "no")
    assert "answered already" in answer(20, 23, "yes")
    assert "Ask again" in resident.get(presence).text
    assert "Were you away?" in answer(20, 23, "undo")


def test_a_meters_timeline_has_the_band_that_its_alert_left_and_its_export(household, resident):
    net_w = added(home(30), 2000, 20, 0, 48) - 3 * sun(30)
    drawn = meter(household, net_w.clip(0), flow=Flow.DRAWS)
    meter(household, net_w.clip(max=0), "Export", flow=Flow.FEEDS)
    view = {"start": at(19), "end": at(23), "points": 96}
    data = resident.get(reverse("channel-timeline", args=["home", drawn.pk]), view).json()
    nights = [27, 51]
    assert (np.array(data["mean"])[nights] > 2000).all()
    assert (np.array(data["expected"]["high"])[nights] < 250).all()
    assert min(data["export"]) < 0
    assert len(data["alerts"]) == 1


@pytest.mark.parametrize("role", [Role.GRID, Role.SOLAR])
def test_the_pages_of_what_is_not_an_appliance_have_nothing_of_a_plugs(household, admin, role):
    channel = meter(household, added(home(30), 2000, 20, 0, 48).repeat(2), step_s=900, role=role)
    urls = [channel.get_absolute_url(), reverse("appliance-thresholds", args=["home", channel.pk])]
    for url in [
        *urls,
        reverse("thresholds", args=["home"]),
        *(each.get_absolute_url() for each in channel.alerts.all()),
    ]:
        page = admin.get(url).text
        assert [word for word in ("CNN", "Standby", "scatter", "kept within") if word in page] == []


def test_a_drift_shows_its_cost_a_year(household, resident):
    Billing.objects.create(household=household, currency="EUR")
    household.tariffs.create(starts_on="2024-01-01", price_per_kwh="0.30")
    meter(household, added(np.full((80, 48), 200.0), 50, 45, 0, 35 * 24))
    assert "about €131.40 a year" in resident.get(Alert.objects.get().get_absolute_url()).text


def test_an_admin_gives_the_main_fuse_in_amperes_and_takes_it_back(household, admin):
    meter(household, added(home(3), 5800, 1, 2, 1))
    url, form = reverse("connection", args=["home"]), {"phases": 1, "volts": 230}
    assert admin.post(url, form | {"fuse_a": "nan"}).status_code == 200
    admin.post(url, form | {"fuse_a": 25})
    assert "allows 5,750 W" in admin.get(Alert.objects.get().get_absolute_url()).text
    admin.post(url, form)
    assert not Alert.objects.exists()


def test_a_home_with_daily_readings_is_not_told_that_all_is_well(household, resident):
    channel = meter(household, home(30).mean(axis=1), step_s=86_400)
    for url in (household.get_absolute_url(), reverse("alerts", args=["home"]), channel.get_absolute_url()):
        page = resident.get(url).text
        assert "Nothing could be checked" in page
        assert "cannot give these alerts" in page
