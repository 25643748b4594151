import time
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from influxdb import InfluxDBClient
from influxdb_client import InfluxDBClient as InfluxDBClient2
from influxdb_client import Point
from influxdb_client.client.write_api import SYNCHRONOUS

from energy.history.models import Feed
from energy.live.broker import Broker
from energy.live.subscriber import Subscriber
from households.models import Household
from households.refusal import Refusal
from tests.feeds import lines, report, send
from tests.site import eventually


def hears(subscriber, expected):
    def latest():
        subscriber.store()
        rows = Feed.objects.values_list("channel__household__slug", "channel__name", "last_value")
        return {f"{slug}/{name}": value for slug, name, value in rows}

    return eventually(lambda: latest() == expected, 20)


def test_each_household_gets_its_own_topics_across_a_restart_of_the_broker(household, mosquitto):
    Household.objects.create(name="Flat")
    mosquitto.publish("zigbee2mqtt/retained", {"power": 9}, retain=True)
    with Subscriber(Broker.at(f"{mosquitto.url}?home=zigbee2mqtt,tele,stat&flat=tele/upstairs")) as subscriber:
        assert subscriber.link.subscribed.wait(20)
        mosquitto.publish("shellies/nobodys/relay/0/power", "5")
        mosquitto.publish("stat/unmetered/POWER", "OFF")
        mosquitto.publish("zigbee2mqtt/hall", {"presence": True})
        mosquitto.publish("tele/oven/SENSOR", {"ENERGY": {"Power": 2000}})
        mosquitto.publish("tele/upstairs/iron/SENSOR", {"ENERGY": {"Power": 900}})
        assert hears(subscriber, {"home/hall": 1, "home/oven": 2000, "flat/iron": 900})

        mosquitto.stop()
        eventually(lambda: not subscriber.link.subscribed.is_set())
        mosquitto.start()
        assert subscriber.link.subscribed.wait(30)
        mosquitto.publish("stat/oven/POWER", "OFF")
        mosquitto.publish("tele/upstairs/iron/LWT", "Offline")
        mosquitto.publish("zigbee2mqtt/hall/availability", {"state": "offline"})
        assert hears(subscriber, {"home/hall": None, "home/oven": 0, "flat/iron": None})


def test_topics_stay_with_their_owner_until_a_site_admin_moves_them(household, admin, mosquitto, settings):
    settings.MQTT_URL = mosquitto.url
    with Subscriber(Broker.at(mosquitto.url)) as subscriber:
        assert subscriber.link.subscribed.wait(20)
        subscriber.store()
        flat = Household.objects.create(name="Flat")
        mosquitto.publish("zigbee2mqtt/tv", {"power": 60})
        assert hears(subscriber, {"home/tv": 60})

        household.delete()
        mosquitto.publish("zigbee2mqtt/hall", {"presence": True})
        subscriber.link.put_back(eventually(subscriber.link.take))
        assert hears(subscriber, {})

        flat.memberships.create(user=admin.user, role="admin")
        assert "none of its topics" in admin.get("/h/flat/connect/").text
        assert admin.post("/h/flat/connect/mqtt/", {"owner": "this"}).status_code == 403
        User.objects.update(is_superuser=True)
        assert "is stored nowhere" in admin.get("/h/flat/connect/").text
        admin.post("/h/flat/connect/mqtt/", {"owner": "this"})
        mosquitto.publish("zigbee2mqtt/lamp", {"power": 9})
        assert hears(subscriber, {"flat/lamp": 9})
        admin.post("/h/flat/connect/mqtt/", {"owner": "nobody"})
        assert subscriber.broker.owners_now() == {}


def test_of_several_households_none_gets_the_topics_by_outlasting_the_others(household):
    broker = Broker.at("mqtts://user:p%40ss@broker.example")
    assert (broker.port, broker.password, broker.filters) == (8883, "p@ss", ["#"])
    Household.objects.create(name="Flat")
    assert broker.owners_now() == {}
    household.delete()
    assert broker.owners_now() == {}


def test_an_upgrade_gives_the_topics_to_the_household_that_had_them(household, writer):
    send(writer, lines("tv", int(time.time()), (1, 60)))
    import_module("energy.live.migrations.0003_outages_owners_counters").store_the_owner(apps, None)
    Household.objects.create(name="Flat")
    assert Broker.at("mqtt://broker.example").owners_now() == {"": household}


def test_a_refused_subscription_is_shown_and_the_usual_topics_are_taken_instead(household, admin, mosquitto, settings):
    settings.MQTT_URL = mosquitto.url
    with Subscriber(Broker.at(mosquitto.url)) as subscriber:
        assert subscriber.link.subscribed.wait(20)
        subscriber.store()
        assert "refused" not in admin.get("/h/home/connect/").text
        mosquitto.stop()
        assert eventually(lambda: subscriber.store() or "does not answer" in admin.get("/h/home/connect/").text)
        mosquitto.refuse("#")
        mosquitto.start()
        assert subscriber.link.subscribed.wait(30)
        mosquitto.publish("tele/oven/SENSOR", {"ENERGY": {"Power": 2000}})
        mosquitto.publish("tv/status/switch:0", {"apower": 60})
        assert hears(subscriber, {"home/oven": 2000, "home/tv": 60})
    page = admin.get("/h/home/connect/").text
    assert "refused Wattward’s subscription to <code>#</code>" in page
    assert "does not answer" not in page


def test_a_kettle_that_goes_off_while_the_broker_is_down_is_not_left_on(household, reader, mosquitto, clock):
    with Subscriber(Broker.at(mosquitto.url)) as subscriber:
        assert subscriber.link.subscribed.wait(20)
        mosquitto.publish("zigbee2mqtt/kettle", {"power": 2000})
        assert hears(subscriber, {"home/kettle": 2000})
        clock.now += 35
        mosquitto.stop()
        eventually(lambda: not subscriber.link.subscribed.is_set())
        subscriber.store()
        clock.now += 1800
        assert report(reader)["appliances"][0]["energy_wh"] == 20
        mosquitto.start()
        assert subscriber.link.subscribed.wait(30)
        subscriber.store()
        clock.now += 8 * 3600
        mosquitto.publish("zigbee2mqtt/kettle", {"power": 0})
        assert hears(subscriber, {"home/kettle": 0})
    body = report(reader)
    assert (body["appliances"][0]["energy_wh"], body["alerts"]) == (20, [])
    assert body["appliances"][0]["coverage"] < 0.01


@pytest.mark.parametrize("url", ["broker", "mqtt://b:port", "mqtt://b?home=a&flat=a/#", "mqtt://b?home=tele/+/x"])
def test_a_setting_that_cannot_be_followed_is_refused(url):
    with pytest.raises(Refusal, match="WATTWARD_MQTT_URL"):
        Broker.at(url)


def test_a_running_site_takes_mqtt_and_both_influxdb_libraries_and_raises_the_alert(site, mosquitto):
    site.env["WATTWARD_MQTT_URL"] = mosquitto.url
    site.run("appliance", "tv", "--household", "Home", "--active-max-w", 200)
    client = site.client()
    secret = client.headers["Authorization"].split()[1]
    port, now = int(site.serve().url.rpartition(":")[2]), int(time.time())

    def points(name, watts):
        point = {"measurement": "W", "tags": {"domain": "sensor", "entity_id": name}, "fields": {"value": watts}}
        return [point | {"time": (now - 36 + second) * 10**9} for second in range(36)]

    first = InfluxDBClient("127.0.0.1", port, "anyone", secret, "home", path="/influx/", gzip=True, session=None)
    assert first.ping()
    assert first.write_points([])
    assert first.write_points(points("tv", 300.0))
    with InfluxDBClient2(f"{site.url}/influx/", secret, org="home", enable_gzip=True) as second:
        second.write_api(SYNCHRONOUS).write("home", record=[Point.from_dict(each) for each in points("fan", 100)])
    chunks = iter([f"power,appliance=pump value=3600 {now}".encode(), b"000000000\n"])
    assert client.post(f"{site.url}/influx/write", data=chunks).status_code == 204

    def totals():
        mosquitto.publish("shellies/iron/relay/0/power", "0")
        rows = client.get(f"{site.url}/api/v1/households/home/report/").json()["appliances"]
        # A plug that first speaks while the report is being made is listed with nothing known yet.
        known = {row["name"]: row["energy_wh"] for row in rows if row["energy_wh"] is not None}
        return len(known) == 4 and known

    assert eventually(totals) == {"tv": 3, "fan": 1, "pump": 1, "iron": 0}
    assert [(alert["kind"], alert["end"]) for alert in site.report()["alerts"]] == [("overload", None)]
