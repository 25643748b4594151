"""Totals when a role is corrected, a sender counts the other way round, or an upgrade kept a doubtful role."""

import numpy as np
import pytest
from django.core.management import call_command

from energy.history.refresh import refresh_household
from households.models import Appliance
from households.roles import Flow, Role
from tests.feeds import send
from tests.homes import START, import_text, plain_file, store_power, totals

STEP_S = 900


def quarters(watts):
    return watts.reshape(-1, 15).mean(axis=1).round()


def table(start=START, **watts):
    return plain_file(start, STEP_S, **{name: [(STEP_S, w) for w in quarters(each)] for name, each in watts.items()})


def wh(watts):
    return pytest.approx(watts.sum() / 60, rel=0.01)


def asked(household):
    refresh_household(household)
    return sorted({each.proposal["why"] for each in Appliance.objects.filter(household=household) if each.proposal})


def accept_all(admin, household):
    for why in asked(household):
        assert admin.post("/h/home/devices/answer/", {"why": why, "accept": ""}).status_code == 302


def as_upgraded(household):
    Appliance.objects.filter(household=household).update(placement="kept", proposal=None)


@pytest.mark.parametrize("role", ["appliance", "grid", "home"])
def test_what_was_taken_for_solar_counts_as_use_once_its_role_is_corrected(household, home, role):
    import_text(household, table(pv=-home.solar))
    call_command("appliance", "pv", "--household", "Home", "--role", role)
    import_text(household, table(START + 2 * 86_400, pv=-home.solar))
    assert totals(household)[0] == wh(-2 * home.solar)

    call_command("appliance", "pv", "--household", "Home", "--role", "solar")
    assert totals(household)[2] == wh(-2 * home.solar)


def test_solar_that_is_set_up_before_its_import_is_not_use(household, home):
    call_command("appliance", "solar", "--household", "Home", "--room", "roof")
    import_text(household, table(solar=-home.solar))
    assert totals(household)[::2] == [0, wh(-home.solar)]


@pytest.mark.parametrize("sign", [1, -1])
def test_later_files_take_the_sign_that_an_upgrade_kept(household, home, sign):
    store_power(household, "solar", sign * home.solar)
    as_upgraded(household)
    before_wh = totals(household)[0]
    import_text(household, table(START + 2 * 86_400, solar=-home.solar))
    assert totals(household)[0] == pytest.approx(2 * before_wh, rel=0.01)


def test_a_kept_load_beside_solar_and_a_meter_is_proposed_as_the_homes_use(household, admin, home):
    for name, watts in (("Purchased", home.grid.clip(0)), ("PV", home.solar), ("Load", home.used)):
        store_power(household, name, watts)
    as_upgraded(household)
    accept_all(admin, household)
    assert totals(household) == [wh(home.grid.clip(0)), None, wh(-home.solar), wh(home.used)]


def test_kept_phases_become_the_meter_with_one_answer(household, admin, home):
    for phase in "abc":
        store_power(household, f"shelly3em_channel_{phase}", np.roll(home.used, 100 * ord(phase)))
    store_power(household, "tv", home.used / 10)
    as_upgraded(household)
    Appliance.objects.filter(name="tv").update(placement="chosen")
    assert len(asked(household)) == 1
    accept_all(admin, household)
    assert totals(household)[0] == wh(3 * home.used)


def test_kept_registers_beside_their_own_counters_count_once_after_one_answer(household, admin, home):
    by_day = np.arange(len(home.used)) // 60 % 24 >= 7
    for what in ("Verbruik", "Meterstand"):
        store_power(household, f"Stroom {what} hoog tarief", home.used * by_day)
        store_power(household, f"Stroom {what} laag tarief", home.used * ~by_day)
    as_upgraded(household)
    assert (len(asked(household)), totals(household)[0]) == (1, wh(2 * home.used))
    accept_all(admin, household)
    assert totals(household)[0] == wh(home.used)


def test_a_kept_meter_is_no_rival_to_its_export(household, home):
    store_power(household, "mains", home.grid.clip(0), role=Role.GRID)
    store_power(household, "mains export", home.grid.clip(max=0), role=Role.GRID, flow=Flow.FEEDS)
    as_upgraded(household)
    assert asked(household) == []


def test_two_meters_of_like_totals_and_unlike_shapes_are_added(household, home):
    store_power(household, "house", home.used, role=Role.GRID)
    store_power(household, "workshop", home.solar * 0.95 * home.used.sum() / home.solar.sum(), role=Role.GRID)
    assert totals(household)[0] == wh(1.95 * home.used)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_files_battery_gets_its_sign_with_no_meter(household, home, sign):
    battery = np.clip(-home.solar - home.used, -400, 800)
    import_text(household, table(home=home.used, solar=-home.solar, battery=sign * battery))
    assert totals(household)[0] == wh(15 * quarters(home.used + home.solar + battery).clip(0))


@pytest.mark.parametrize("backwards", [None, "grid", "battery"])
def test_a_reversed_live_sender_is_turned_round_while_that_is_asked(household, writer, admin, home, backwards):
    battery = np.clip(-home.solar - home.used, -400, 800)
    sent = {"grid": home.used + home.solar + battery, "solar": -home.solar, "battery": battery}
    lines = [
        f"power,appliance={name} value={-w if name == backwards else w} {START + 300 * step}"
        for name, watts in sent.items()
        for step, w in enumerate(watts.reshape(-1, 5).mean(axis=1))
    ]
    send(writer, lines)
    assert len(asked(household)) == bool(backwards)
    assert totals(household)[3] == wh(home.used)
    for doubt in admin.get("/h/home/devices/").context["doubts"]:
        assert doubt.totals[-1][1] == wh(home.used)
        accept_all(admin, household)
        assert (totals(household)[3], asked(household)) == (pytest.approx(doubt.totals[-1][2], rel=0.01), [])
