import json

import pytest

from energy.history.models import Feed
from energy.live import commands, relays
from energy.live.broker import Broker
from energy.live.models import Relay
from energy.live.subscriber import Subscriber
from energy.switching.models import SwitchOff
from households.models import Appliance, Household
from tests.plugs import MAKES, Plug
from tests.site import eventually


def press(client, url, names="iron"):
    return client.post(f"{url}switch-off/", {"names": names}, follow=True).text


def stored(subscriber, watts):
    eventually(lambda: subscriber.store() or Feed.objects.filter(last_value=watts).exists(), 20)


@pytest.mark.parametrize("make", MAKES)
def test_the_button_switches_a_plug_off_and_says_so_once_its_readings_do(household, resident, broker, clock, make):
    Appliance.objects.create(household=household, name="iron", kind="iron", active_min_w=50, active_max_w=500)
    with Subscriber(Broker.at(broker.url)) as subscriber, Plug(broker, make) as plug:
        assert subscriber.link.subscribed.wait(20)
        for watts in (1000, 1001, 1002):
            clock.now += 20
            plug.draws(watts)
            stored(subscriber, watts)
        resident.get("/h/home/alerts/")
        url = household.alerts.get().get_absolute_url()
        assert "Switch off iron</button>" in resident.get(url).text
        assert (resident.get(f"{url}switch-off/?names=iron").status_code, plug.heard()) == (405, [])

        clock.now += 1
        page = press(resident, url)
        assert ("Waiting for the readings" in page, "Switched off" in page) == (True, False)
        stored(subscriber, 0)
        page = press(resident, url)
        assert ("Switched off" in page, "Asked by resident" in page, "Switch off iron" in page) == (True, True, False)
        assert len(plug.heard()) == 1


def test_a_plug_that_does_not_obey_is_never_called_off_and_can_be_tried_again(home, resident):
    home.leave()
    press(resident, home.url)
    home.wait(40)
    page = resident.get(home.url).text
    assert ("It may still be on" in page, "Switched off" in page, "Switch off iron" in page) == (True, False, True)
    home.watts = 0
    home.wait(10)
    home.watts = 1000
    home.wait(10)
    assert home.told == ["iron may still be on", "Switched off: iron", "iron is drawing power again"]
    assert home.plug.heard() == ["OFF"]


def test_a_resting_thermostat_is_no_proof_that_the_plug_switched(home, resident):
    home.leave()
    home.watts = 0
    home.wait(10)
    press(resident, home.url)
    home.wait(10)
    page = resident.get(home.url).text
    assert ("not confirmed" in page, "Switched off" in page, home.plug.heard()) == (True, False, ["OFF"])


def test_a_command_is_kept_neither_for_a_plug_that_is_away_nor_for_a_broker_that_is(home, resident, broker):
    home.leave()
    home.plug.__exit__()
    press(resident, home.url)
    assert home.plug.__enter__().heard() == []
    home.wait(40)
    home.plug.__exit__()
    broker.stop()
    assert "It could not be switched off" in press(resident, home.url)
    broker.start()
    home.plug.__enter__()
    home.wait(20)
    assert home.plug.heard() == []


def test_the_button_names_all_that_is_on_the_relay_and_expires_with_the_alert(home, household, resident, clock):
    home.leave()
    radio = Appliance.objects.create(household=household, name="radio", part_of=home.iron)
    Appliance.objects.create(household=household, name="mini fridge", part_of=radio)
    page = press(resident, home.url)
    assert "has changed" in page
    assert ("Switch off iron, mini fridge and radio" in page, "mini fridge may need to keep" in page) == (True, True)
    clock.now += 3600
    page = press(resident, home.url, "iron, mini fridge and radio")
    assert ("this alert is over" in page, "Switch off iron" in page) == (True, False)
    assert (home.plug.heard(), SwitchOff.objects.count()) == ([], 0)


def test_a_plug_whose_topics_went_to_another_household_is_out_of_reach(home, resident, settings):
    home.leave()
    Household.objects.create(name="Flat")
    settings.MQTT_URL += "?home=tele,stat&flat=tele/iron"
    assert ("Switch off iron" in press(resident, home.url), home.plug.heard()) == (False, [])


@pytest.mark.parametrize(
    ("owners", "topic", "owner"),
    [
        ("home=tele,stat&flat=flat", "cmnd/iron/POWER", "home"),
        ("home=tele,stat,cmnd&flat=tele/up", "cmnd/up/iron/POWER", "flat"),
        ("home=&flat=flat", "flat/cmnd/iron/POWER", "flat"),
        ("home=tele&flat=stat", "cmnd/iron/POWER", None),
        ("home=zigbee2mqtt&flat=zigbee2mqtt/iron", "zigbee2mqtt/iron/set", "flat"),
        ("home=&flat=iron/status", "iron/rpc", "home"),
        ("home=zigbee2mqtt&gone=shellies", "shellies/iron/relay/0/command", None),
    ],
)
def test_on_a_shared_broker_at_most_one_household_may_command_a_device(household, settings, owners, topic, owner):
    settings.MQTT_URL = f"mqtt://broker.example?{owners}"
    homes = [household, Household.objects.create(name="Flat")]
    assert [each.slug for each in homes if commands.reaches(each, json.dumps([topic, ""]))] == [owner] * bool(owner)


@pytest.fixture
def heard(household, broker):
    """Gives each channel's relay, once a subscriber that has just started has had some messages."""

    def heard(*messages):
        with Subscriber(Broker.at(broker.url)) as subscriber:
            assert subscriber.link.subscribed.wait(20)
            for topic, body in messages:
                broker.publish(topic, body)
            stored(subscriber, body["ENERGY"]["Power"])
        return dict(Relay.objects.values_list("channel__name", "address"))

    return heard


def test_a_tasmota_device_has_no_relay_until_it_lists_one_and_keeps_that_over_a_restart(heard):
    reports = [("tele/tv/SENSOR", {"ENERGY": {"Power": watts}}) for watts in (7, 8, 9)]
    assert heard(reports[0]) == {"tv": relays.NONE}
    listed = heard(("tele/tv/STATE", {"POWER": "ON"}), reports[1])
    assert json.loads(listed["tv"]) == ["cmnd/tv/POWER", "OFF"]
    assert heard(reports[2]) == listed


def test_two_devices_of_one_name_and_a_strip_with_one_meter_have_no_relay_even_after_a_restart(heard):
    twins = [(f"{floor}/shellies/lamp/relay/0/power", 5) for floor in ("up", "down")]
    strip = [("tele/desk/STATE", {"POWER1": "ON", "POWER2": "ON"}), ("tele/desk/SENSOR", {"ENERGY": {"Power": 7}})]
    assert heard(*twins, *strip) == {"lamp": relays.NONE, "desk": relays.NONE}
    assert heard(("tele/desk/SENSOR", {"ENERGY": {"Power": 8}}))["desk"] == relays.NONE
