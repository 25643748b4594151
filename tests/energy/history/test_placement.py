import numpy as np
import pytest
from django.core.management import call_command

from households.models import Appliance
from households.roles import Role
from tests.homes import store_power

PUMP = np.tile([0] * 150 + [1500] * 90, 12)


def asked(household):
    return {each.proposal["why"] for each in Appliance.objects.filter(household=household) if each.proposal}


def answer(admin, household, button):
    (why,) = asked(household)
    assert admin.post("/h/home/devices/answer/", {"why": why, button: ""}).status_code == 302


def test_a_download_and_a_clamp_on_one_supply_are_not_added(household, home, totals_of):
    store_power(household, "download", home.used.reshape(-1, 60).mean(axis=1), step_s=3600, role=Role.GRID)
    store_power(household, "clamp", 1.02 * home.used, role=Role.GRID)
    assert totals_of(household)[0] == pytest.approx(home.used.sum() / 60, rel=0.021)
    assert not asked(household)


def test_two_meters_of_different_things_are_added(household, home, totals_of):
    store_power(household, "house", home.used, role=Role.GRID)
    store_power(household, "heating", 2 * PUMP, role=Role.GRID)
    assert totals_of(household)[0] == pytest.approx((home.used + 2 * PUMP).sum() / 60)
    assert not asked(household)


def test_a_meter_that_shows_in_another_counts_once_until_an_answer_that_can_be_undone(
    household, admin, home, totals_of
):
    store_power(household, "house", home.used + PUMP / 3, role=Role.GRID)
    pump = store_power(household, "heating", PUMP / 3, role=Role.GRID)
    once_wh, twice_wh = ((home.used + n * PUMP / 3).sum() / 60 for n in (1, 2))
    (doubt,) = admin.get("/h/home/").context["doubts"]
    assert doubt.totals == [("Drawn", pytest.approx(once_wh), pytest.approx(twice_wh))]

    answer(admin, household, "accept")
    assert (totals_of(household)[0], asked(household)) == (pytest.approx(twice_wh), set())

    admin.post(f"/h/home/devices/{pump.pk}/undo/")
    assert totals_of(household)[0] == pytest.approx(once_wh)
    answer(admin, household, "decline")
    store_power(household, "heating", PUMP / 3, role=Role.GRID)
    assert (totals_of(household)[0], asked(household)) == (pytest.approx(once_wh), set())


def test_strings_are_not_added_to_their_inverter(household, home, totals_of):
    for name, share in (("east", 0.6), ("inverter", 1), ("west", 0.4)):
        store_power(household, name, -share * home.solar, role=Role.SOLAR)
    assert totals_of(household)[2] == pytest.approx(-home.solar.sum() / 60, rel=1e-4)
    assert not asked(household)


def test_a_plug_that_shows_in_a_circuit_counts_once_while_that_is_asked(household, admin, home, totals_of):
    store_power(household, "utility room", 100 + PUMP)
    store_power(household, "washer", PUMP)
    store_power(household, "soundbar", PUMP / 50)
    store_power(household, "washer", PUMP)  # the question outlasts later readings
    assert asked(household) == {"“washer” seems to be measured in “utility room” too. It is counted once."}
    assert totals_of(household)[0] == pytest.approx((100 + 1.02 * PUMP).sum() / 60)
    answer(admin, household, "accept")
    assert (totals_of(household)[0], asked(household)) == (pytest.approx((100 + 2.02 * PUMP).sum() / 60), set())


def test_two_appliances_that_keep_the_same_hours_are_added_while_that_is_asked(household, home, totals_of):
    store_power(household, "heater", 100 + PUMP)
    store_power(household, "washer", PUMP)
    assert asked(household) == {"“washer” seems to be measured in “heater” too."}
    assert totals_of(household)[0] == pytest.approx((100 + 2 * PUMP).sum() / 60)


def test_a_new_device_counts_once_its_role_is_chosen(household, admin, resident, home, totals_of):
    store_power(household, "fridge", [60] * 60)
    new = store_power(household, "channel 2", -home.solar, role=None)
    assert "1 new device is not counted yet" in resident.get("/h/home/").text
    assert "channel 2" in resident.get("/h/home/devices/").text.split("New devices")[1]

    admin.post(f"/h/home/devices/{new.pk}/", {"role": "solar"})
    assert totals_of(household)[[0, 2]] == pytest.approx([60, -home.solar.sum() / 60], rel=1e-4)
    admin.post(f"/h/home/devices/{new.pk}/", {"role": "appliance"})
    assert totals_of(household)[0] == pytest.approx(60 - home.solar.sum() / 60, rel=1e-4)


def test_the_kind_mains_and_the_role_grid_follow_each_other(household, writer):
    url = f"/api/v1/households/home/appliances/{store_power(household, 'cupboard', [60] * 60).pk}/"

    def after(**changes):
        shown = writer.put(url, writer.get(url).json() | changes, content_type="application/json").json()
        return shown["kind"], shown["role"]

    assert after(kind="mains") == ("mains", "grid")
    assert after(role="home") == ("other", "home")
    assert after(role="grid") == ("mains", "grid")
    assert after(kind="fridge") == ("fridge", "appliance")


def test_a_circuit_cannot_be_inside_itself_or_another_household(household, stranger, writer):
    kitchen, kettle = store_power(household, "kitchen", [1]), store_power(household, "kettle", [1], part_of="kitchen")
    theirs = store_power(stranger.user.memberships.get().household, "theirs", [1])
    for other in (kitchen, kettle, theirs):
        url = f"/api/v1/households/home/appliances/{kitchen.pk}/"
        assert writer.patch(url, {"part_of": other.pk}, content_type="application/json").status_code == 400


@pytest.mark.parametrize("told", [("--role", "grid"), ("--kind", "mains")])
def test_plugs_that_become_a_meter_take_their_phases_from_their_names(household, totals_of, told):
    for name in ("cupboard L1", "cupboard L2"):
        store_power(household, name, [300] * 60)
        call_command("appliance", name, "--household", "Home", *told)
    assert (totals_of(household)[0], asked(household)) == (600, set())
