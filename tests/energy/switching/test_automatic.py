import json

import pytest

from energy.history.configure import save_appliance
from energy.history.refresh import refresh_household
from energy.live import relays
from energy.presence.models import Away
from energy.switching import automatic, rules
from energy.switching.loads import protected_as
from energy.switching.models import Countdown, Rule
from households.kinds import guess_kind
from households.models import Appliance

WARNING, CALLED_OFF = "Switching off iron in 1 min", "Wattward is not switching off iron"


def test_only_once_an_admin_has_chosen_it_is_an_iron_switched_off_after_a_warning_and_once(home, resident):
    home.leave()
    home.wait(10)
    assert not Countdown.objects.exists()
    home.allow()
    home.wait(60)
    assert (home.told, home.plug.heard(), "Keep it on" in resident.get(home.url).text) == ([WARNING], [], True)
    home.wait(10)
    assert home.plug.heard() == ["OFF"]
    home.watts = 0
    home.wait(10)
    assert "Asked by Wattward" in resident.get(home.url).text
    assert "too late" in resident.post(f"{home.url}keep-on/", follow=True).text
    home.watts = 1000
    home.wait(20)
    assert home.told == [WARNING, "Switched off: iron", "iron is drawing power again"]
    assert Countdown.objects.count() == 1


def test_a_resident_can_keep_it_on_for_the_rest_of_the_episode(home, resident):
    home.leave()
    home.allow()
    home.wait(10)
    assert "resident chose at" in resident.post(f"{home.url}keep-on/", follow=True).text
    home.wait(80)
    assert (home.told, home.plug.heard()) == ([WARNING, CALLED_OFF], [])


def test_with_no_notifications_the_warning_is_on_the_overview_even_once_acknowledged(home, household, resident):
    household.subscriptions.all().delete()
    home.leave()
    home.allow()
    home.wait(10)
    resident.post(home.url, {"action": "acknowledge"})
    for page in ("/h/home/", "/h/home/alerts/"):
        assert f'action="{home.url}keep-on/"' in resident.get(page).text
    resident.post(f"{home.url}keep-on/")
    assert "Keep it on" not in resident.get("/h/home/").text


def _imported_absence(home):
    Away(household=home.iron.household, start_s=0).save_base(raw=True)


CHANGES = {
    "someone is at home": lambda home: home.presence.update(occupied=True),
    "it is not certain": lambda home: home.presence.update(occupied=None),
    "it has stopped": lambda home: setattr(home, "watts", 0),
    "its readings have stopped": lambda home: setattr(home, "watts", None),
    "it is a freezer": lambda home: Appliance.objects.update(kind="freezer"),
    "its kind has changed": lambda home: Appliance.objects.update(kind="heater"),
    "it would also cut pump": lambda home: home.iron.parts.create(household=home.iron.household, name="pump"),
    "its plug has changed": lambda home: home.iron.relays.update(address=json.dumps(["cmnd/new/POWER", "OFF"])),
    "the alert was marked as normal": lambda home: home.iron.alerts.update(normal=True),
    "an admin turned that off": lambda home: Rule.objects.all().delete(),
    "Wattward was interrupted": lambda home: automatic.interrupt() or Rule.objects.all().delete(),
    "a backup was restored": lambda home: rules.distrust_restored(),
    "an imported download": _imported_absence,
}


@pytest.mark.parametrize("reason", CHANGES)
def test_a_countdown_stands_down_and_does_not_begin_again(home, reason):
    home.leave()
    home.allow()
    home.wait(10)
    CHANGES[reason](home)
    home.wait(20)
    countdown = Countdown.objects.get()
    assert (countdown.state, countdown.reason[: len(reason)], home.plug.heard()) == ("stood_down", reason, [])


def test_presence_that_arrives_a_little_late_counts_and_presence_that_stops_does_not(home):
    home.presence = {"occupied": False}
    home.leave()
    home.allow()
    Rule.objects.update(warning_minutes=5)
    home.presence = None
    home.wait(50)
    assert home.told == ["Switching off iron in 5 min"]
    home.wait(60)
    assert home.told[1:] == [CALLED_OFF]


@pytest.mark.parametrize("step_s", [120, -120])
def test_after_a_restart_or_a_step_of_the_clock_the_warning_starts_over(home, clock, step_s):
    home.leave()
    home.allow()
    home.wait(50)
    clock.now += step_s
    home.send(max(step_s, 5))
    home.wait(60)
    assert (home.told, home.plug.heard()) == ([WARNING, CALLED_OFF, WARNING], [])


def test_the_countdown_waits_for_the_warning_to_reach_someone(home):
    home.leave()
    home.allow()
    home.hook.status = 500
    home.wait(80)
    assert (Countdown.objects.get().left_s, home.plug.heard()) == (60, [])


@pytest.mark.parametrize("guess", ["schedule", "motion"])
def test_a_guessed_absence_raises_an_alert_but_only_a_stated_one_counts_down(home, household, writer, clock, guess):
    home.presence = {"sensor": "house", "sense": "motion", "occupied": False} if guess == "motion" else None
    for weekday in range(7 * (guess == "schedule")):
        household.usual_absences.create(weekday=weekday, start="09:00", end="17:00")
    home.leave(4400 if guess == "motion" else 660)
    home.allow()
    home.wait(10)
    assert (household.alerts.get(kind="vacancy").ongoing, Countdown.objects.count()) == (True, 0)
    household.aways.create(start_s=clock.now - 600)
    home.wait(10)
    writer.put("/api/v1/households/home/away/", {"away": False}, "application/json")
    home.wait(10)
    assert home.told == [WARNING, CALLED_OFF]


@pytest.mark.parametrize(
    ("trigger", "limit", "at_home"),
    [
        ("on_overrun", {"max_run_minutes": 5}, True),
        ("on_overrun", {"max_run_minutes": 5}, False),
        ("on_overload", {"active_max_w": 900}, True),
    ],
)
def test_an_admins_limit_switches_it_off(home, household, trigger, limit, at_home):
    home.presence["occupied"] = at_home
    save_appliance(home.iron, limit, by="admin")
    home.leave()
    home.allow(trigger)
    home.wait(70)
    assert home.plug.heard() == ["OFF"]


def test_a_limit_that_no_admin_set_switches_nothing(home, household):
    home.presence["occupied"] = True
    home.leave(7300)
    home.allow("on_overrun")
    assert not Rule.objects.exists()
    save_appliance(home.iron, {"max_run_minutes": 120}, by="admin")
    home.allow("on_overrun")
    save_appliance(home.iron, {"max_run_minutes": None}, by="admin")
    refresh_household(household)
    home.wait(10)
    assert (household.alerts.get(kind="overrun").ongoing, Countdown.objects.count()) == (True, 0)


def test_a_plug_with_nothing_to_choose_says_what_to_set_first(home, admin):
    home.leave()
    Appliance.objects.update(kind="dishwasher")
    page = admin.get("/h/home/switching/").text
    assert ("set its longest run" in page, "Warn everyone" in page, "<button>Save" in page) == (True, False, False)


def test_it_is_neither_offered_nor_accepted_for_a_plug_that_shares_its_relay_with_a_fridge(home, household, admin):
    home.leave()
    page = admin.get("/h/home/switching/").text
    assert all(words in page for words in ("empty home", "medical device", "frost"))
    fridge = Appliance.objects.create(household=household, name="cellar", kind="fridge")
    relays.record(household, "mqtt", {fridge.pk: home.iron.relays.get().address})
    assert "empty home" not in admin.get("/h/home/switching/").text
    assert (home.allow().status_code, Rule.objects.count()) == (400, 0)


@pytest.mark.parametrize(
    "name",
    ["Fridge lamp", "garageFreezer", "sump", "Pond pump", "heat_pump", "Kitchen circuit", "TV power strip", "submeter"],
)
def test_a_name_protects_what_no_kind_does(name):
    assert protected_as(Appliance(name=name, kind=guess_kind(name)))
    assert protected_as(Appliance(name="plug", key=Appliance.key_for(name)))
    assert not protected_as(Appliance(name="iron", key=Appliance.key_for(name), kind="iron", kind_guessed=False))
