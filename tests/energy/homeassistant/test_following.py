"""Live changes, history and outages together, with the listener in its thread."""

import time

import numpy as np
import pytest
from django.utils import timezone

from energy.alerts.models import Alert
from energy.history.configure import save_appliance
from energy.history.live.compaction import compact
from energy.history.models import Feed
from energy.homeassistant import feeding, finding, relays
from energy.homeassistant.models import Gap, Hub
from energy.live.models import Relay
from energy.live.writing import write
from energy.money.market import market_prices
from energy.notifications import sending
from energy.notifications.announcing import announce_alerts
from energy.notifications.models import Delivery, Subscription
from energy.readers.live.json_batch import read_json
from energy.readers.live.lines import read_lines
from energy.series import store
from energy.switching import rules
from energy.switching.models import Rule
from households.models import Appliance, Sensor
from households.times import instant
from tests.home_assistant import HOUR, entity, plug
from tests.homes import import_text, plain_file, totals, work
from tests.site import eventually

pytestmark = pytest.mark.django_db(transaction=True)
DAY, POWER, ENERGY = 86_400, "sensor.iron_power", "sensor.iron_energy"


def with_devices(ha, *counters, sources=()):
    devices = [each if isinstance(each, dict) else {"stat_consumption": each} for each in counters]
    ha.settings = {"energy_sources": list(sources), "device_consumption": devices}


def watts(name, at_s):
    value = float(store.trace(Appliance.objects.get(name=name).pk, int(at_s), int(at_s) + 1).values[0])
    return None if np.isnan(value) else value


def hears(value, name="Iron"):
    eventually(Feed.objects.filter(channel__name=name, last_value=value).exists, 20)


def lines(household, text):
    write(household, read_lines(text.encode(), "s", int(time.time() * 1000)))


def test_hours_five_minutes_and_states_count_each_moment_once(owner, ha, household, midnight):
    ha.entities = plug("iron")
    with_devices(ha, ENERGY)
    start = midnight - 20 * DAY
    # No rows for two hours, whose energy is in the next; then hours that 5-minute rows repeat, in part or whole.
    ha.record(ENERGY, start, [100, None, None, 900, 120, 120, 600, 500, 500])
    ha.record(ENERGY, start + 4 * HOUR + 1800, [10] * 18 + [50] * 12, step_s=300)
    ha.record(POWER, start - HOUR, [70, 5000])  # the counter is preferred, where it has a row
    for at_s, state in ((6.5, 600), (7, "unavailable"), (8, 1000), (8.5, 0)):
        ha.set(POWER, state, start + at_s * HOUR)
    owner.start()

    assert totals(household, start - DAY, 30)[0] == 70 + 100 + 900 + 120 + 120 + 600 + 500
    assert [watts("Iron", start + hours * HOUR) for hours in (1.5, 7.5, 100)] == [300, None, 0]
    assert not Gap.objects.exists()
    assert "Recorder and statistics" in owner.client.get("/h/home/uploads/").text


def test_a_changed_unit_and_a_restart_in_the_recorder_are_noticed(owner, ha, household, midnight):
    ha.entities = {"zone.home": entity(0), POWER: entity(0, "kW")}
    ha.set("zone.home", 0, midnight)
    ha.set(POWER, 1, midnight)
    ha.entities[POWER] = entity(0, "W")
    ha.set(POWER, 2000, midnight + HOUR)
    ha.set("zone.home", 0, midnight + 7 * HOUR)  # it was off for the six hours before
    ha.set(POWER, 0, midnight + 7 * HOUR + 1)
    owner.start()
    assert totals(household, midnight, 1)[0] == pytest.approx(1000, abs=1)


def test_a_home_with_tariffs_solar_a_battery_and_nested_devices_has_the_dashboards_totals(
    owner, ha, household, midnight
):
    day_wh = {"low": 1000, "high": 2000, "back": 3000, "east": 4000, "west": 4000, "charged": 1500, "given": 500}
    day_wh |= {"kitchen": 800, "iron": 300}
    for name, wh in day_wh.items():
        ha.entities[f"sensor.{name}_energy"] = entity(5, "kWh")
        ha.record(f"sensor.{name}_energy", midnight - DAY, [0] * 10 + [wh / 4] * 4 + [0] * 10)
    ha.entities["sensor.net_power"] = entity(-0.25, "kW")
    sources = [
        {"type": "grid", "stat_energy_from": "sensor.low_energy", "stat_energy_to": "sensor.back_energy"},
        {"type": "grid", "stat_energy_from": "sensor.high_energy", "stat_rate": "sensor.net_power"},
        *({"type": "solar", "stat_energy_from": f"sensor.{side}_energy"} for side in ("east", "west")),
        {"type": "battery", "stat_energy_from": "sensor.given_energy", "stat_energy_to": "sensor.charged_energy"},
        {"type": "gas", "stat_energy_from": "sensor.gas"},
    ]
    inner = {"stat_consumption": ENERGY, "included_in_stat": "sensor.kitchen_energy"}
    with_devices(ha, inner, "sensor.kitchen_energy", sources=sources)
    owner.start()

    assert totals(household, midnight - DAY, 1) == [3000, 3000, 8000, 7000]
    assert Appliance.objects.get(name="Iron").part_of.name == "Kitchen"
    hears(250, "Grid export")
    assert [watts(name, time.time()) for name in ("Grid import", "Grid export")] == [0, -250]


def test_a_counter_alone_goes_from_statistics_to_states_to_live_without_loss(owner, ha, household, midnight):
    ha.entities = {ENERGY: entity(10.3, "kWh"), "sensor.other": entity(1)}
    with_devices(ha, ENERGY, sources=[{"type": "solar", "stat_energy_from": "utility:roof_energy"}])
    ha.record(ENERGY, midnight, [100, 200, 300])
    ha.record("utility:roof_energy", midnight, [700])
    for hours, kwh in ((1.5, 9.9), (1.9, 10), (2.5, 10.3)):
        ha.set(ENERGY, kwh, midnight + hours * HOUR)
    owner.start()
    time.sleep(2)
    ha.set(ENERGY, 10.301)
    eventually(lambda: totals(household, midnight, 3)[0] == 601, 20)

    # Imported statistics come late, and are asked for from where they ended.
    ha.record("utility:roof_energy", midnight + HOUR, [50])
    owner.stop()
    owner.listen()
    assert totals(household, midnight, 3)[::2] == [601, 750]


def test_a_value_holds_while_connected_and_an_outage_is_unknown_until_it_is_filled(owner, ha, household):
    ha.entities = plug("iron", 1000) | plug("tv", 80)
    owner.start()
    hears(1000)
    iron = Appliance.objects.get(name="Iron")
    compact(iron.pk)
    assert iron.segments.get(source__live=True).tail_s > 30 * DAY
    ha.set(POWER, "unavailable")
    hears(None)
    ha.set(POWER, 900)
    hears(900)

    ha.hang_up()
    eventually(Hub.objects.exclude(trouble="").exists, 20)
    assert "Not connected" in owner.client.get("/h/home/home-assistant/").text
    assert Feed.objects.exclude(fault_s=None).count() == 1  # one silent alert is coming, and not one for each plug
    time.sleep(1)
    ha.set(POWER, 500)
    time.sleep(1)
    during = time.time()
    assert watts("Iron", during) is None
    time.sleep(1)
    ha.set(POWER, 0)
    ha.down = False
    owner.listen()
    hears(0)
    assert watts("Iron", during) == 500


def test_a_listener_that_was_killed_leaves_a_gap_for_the_next_to_fill(owner, ha, monkeypatch):
    ha.entities = plug("iron", 1000)
    owner.start()
    hears(1000)
    with monkeypatch.context() as killed:
        killed.setattr(feeding, "interrupt", lambda *_: None)
        owner.stop()
    ha.set(POWER, 500)
    time.sleep(5)  # past the last listener's lease
    during = time.time() - 1
    ha.set(POWER, 0)
    owner.listen()
    assert watts("Iron", during) == 500


def test_line_protocol_and_an_imported_history_are_joined_and_not_repeated(owner, ha, household, midnight):
    ha.entities = plug("iron") | {"person.anna": entity("home"), "sensor.plug_3_energy": entity(1, "kWh")}
    ha.entities["sensor.tv_power"] = entity(0, "W")
    with_devices(ha, ENERGY, {"stat_consumption": "sensor.plug_3_energy", "stat_rate": "sensor.tv_power"})
    rows = [(midnight, 1000), (midnight + HOUR, 0), (midnight + 2 * HOUR, 0.0)]
    text = "".join(f"{POWER},{value},{instant(at_s + 0.5).isoformat()}\n" for at_s, value in rows)
    import_text(household, f"entity_id,state,last_changed\n{text}", columns={POWER: {"unit": "W"}})
    for at_s, value in rows[:2]:
        ha.set(POWER, value, at_s + 0.5)
        ha.set("sensor.tv_power", value / 10, at_s)
        lines(household, f"W,domain=sensor,entity_id=tv_power value={value / 10} {at_s}")
        lines(household, f"kWh,domain=sensor,entity_id=plug_3_energy value={1.1 - value / 10_000} {at_s}")
    ha.record("sensor.plug_3_energy", midnight, [100])
    lines(household, 'person.anna,domain=person,entity_id=anna state="home"')
    before = set(household.channels.all())
    assert totals(household, midnight, 1)[0] == 1200  # line protocol cannot know that two of them are one plug

    owner.start()
    lines(household, "W,domain=sensor,entity_id=iron_power value=0")
    assert set(household.channels.all()) == before
    assert totals(household, midnight, 1)[0] == 1100


def test_people_rooms_and_prices_come_with_their_history(owner, ha, household, midnight):
    price = "sensor.spot_price"
    ha.entities = {"person.anna": entity("Work", title="Anna"), price: entity(250, "EUR/MWh")}
    ha.entities["binary_sensor.fp2"] = entity("on", None, "occupancy", device="FP2", area="Study")
    with_devices(ha, sources=[{"type": "grid", "stat_energy_from": "utility:energy", "entity_energy_price": price}])
    ha.record(price, midnight, [100, 200])
    ha.set(price, 300, midnight + 2 * HOUR + 2)
    ha.set(price, "unavailable", midnight + 3 * HOUR)
    ha.set("person.anna", "home", midnight - 90 * DAY)
    ha.set("person.anna", "Work", midnight)
    owner.start()

    anna, study = Sensor.objects.order_by("sense")
    assert (anna.name, anna.whole_home, study.speaks_for) == ("Anna", True, "Study")
    assert store.trace(anna.pk, midnight - 80 * DAY, midnight + 1).values.tolist() == [1, 0]
    assert (household.billing.currency, household.tariffs.get().follows_market) == ("EUR", True)
    quarters = np.array([*range(midnight, midnight + 4 * HOUR, HOUR), int(time.time() + 60) // 900 * 900])
    eventually(lambda: market_prices(household.pk, quarters)[-1] == 0.25, 20)
    np.testing.assert_equal(market_prices(household.pk, quarters), [0.1, 0.2, 0.3, np.nan, 0.25])


def test_history_tells_nobody_and_a_live_alert_reaches_the_phone_the_event_and_the_relay(
    owner, ha, household, monkeypatch
):
    def deliver():
        announce_alerts(now := timezone.now())
        for pk in sending.due(now):
            sending.send(pk, now)

    ha.entities, now_s = plug("iron"), time.time()
    for ago_s, value in ((900, 0), (400, 2500), (300, 0)):
        ha.set(POWER, value, now_s - ago_s)
    owner.connect()
    owner.accept()
    iron = Appliance.objects.get()
    save_appliance(iron, {"active_min_w": 100, "active_max_w": 1500}, by="test")
    household.subscriptions.create(user=owner.client.user, medium="ha_phone", address="mobile_app_pixel")
    owner.listen()
    deliver()
    assert (Alert.objects.get().kind, Delivery.objects.count()) == ("overload", 0)

    owner.stop()
    household.sources.filter(live=False).delete()
    iron.segments.all().delete()
    Gap.objects.update(start_s=now_s - 100)
    ha.set(POWER, 2500, now_s - 100)
    ha.entities[POWER]["state"] = "2500"
    owner.listen()
    hears(2500)
    totals(household)
    deliver()
    ((action, pushed),), ((event, told),) = ha.calls, ha.events
    assert (action, pushed["data"]["clickAction"]) == ("notify.mobile_app_pixel", told["url"])
    assert (event, told["event"], told["kind"], told["appliance"]) == ("wattward_alert", "alert", "overload", "Iron")

    relays.switch_off(household, Relay.objects.get(channel=iron).address)
    assert ha.calls[-1] == ("switch.turn_off", {"entity_id": ["switch.iron"]})
    monkeypatch.setattr(finding, "STALE_AFTER_MS", 100)
    ha.set("switch.iron", "off")  # and its power sensor stays as it was
    hears(0)


def test_an_alert_that_only_the_history_of_a_gap_shows_is_not_sent(household, admin):
    now_s = int(time.time())
    household.subscriptions.create(user=admin.user, medium="email")
    Subscription.objects.update(created_at=instant(now_s - HOUR))
    iron = Appliance.objects.create(household=household, name="iron", kind="iron", active_min_w=100, active_max_w=1500)
    changes = {900: 0, 800: 2500, 700: 0, 600: None, 5: 0}
    readings = [
        {"appliance": "iron", "time": now_s - ago, "power_w": w, "on_change": True} for ago, w in changes.items()
    ]
    write(household, read_json(readings, None, now_s * 1000))
    import_text(household, plain_file(now_s - 600, 1, iron=[(400, 0), (100, 2500), (90, 0)]))
    totals(household)
    announce_alerts(timezone.now())
    assert list(iron.alerts.values_list("start_s", flat=True)) == [now_s - 200, now_s - 800]
    assert [each.alert.start_s for each in Delivery.objects.all()] == [now_s - 800]


def test_changes_keep_their_lengths_when_the_clock_steps_back(owner, ha, monkeypatch):
    ha.entities = plug("iron", 1000)
    owner.start()
    hears(1000)
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() - 600)
    for value, seconds in ((500, 1.2), (0, 0)):
        ha.set(POWER, value)
        hears(value)
        time.sleep(seconds)
    (parts,) = store.readings(Appliance.objects.get().pk, int(real()) - 60, int(real()) + 60).values()
    stamps = {value: at_ms for part in parts for at_ms, value in zip(part.at_ms, part.values, strict=True)}
    assert stamps[1000] < stamps[500] <= stamps[0] - 900


def test_an_entity_that_line_protocol_first_sends_later_is_not_counted_again(owner, ha, household):
    units = {"p1_power": "W", "p1_in": "kWh", "p1_out": "kWh", "plug_7_watts": "W", "iron_total": "kWh"}
    ha.entities = {
        f"sensor.{name}": entity(100, unit, device="P1" if name.startswith("p1") else "Iron")
        for name, unit in units.items()
    }
    grid = {"type": "grid", "stat_energy_from": "sensor.p1_in", "stat_energy_to": "sensor.p1_out"}
    with_devices(ha, "sensor.iron_total", sources=[grid | {"stat_rate": "sensor.p1_power"}])
    owner.start()
    followed = set(Appliance.objects.values_list("name", flat=True))
    sent = units | {"lamp_power": "W"}
    lines(household, "\n".join(f"{unit},domain=sensor,entity_id={name} value=100" for name, unit in sent.items()))
    assert set(Appliance.objects.values_list("name", flat=True)) == followed | {"lamp"}


@pytest.mark.parametrize("change", ["address", "disconnect"])
def test_automatic_switching_waits_for_an_admin_once_the_hub_may_be_another(owner, ha, change):
    ha.entities = plug("iron")
    owner.start()
    rules.choose(Appliance.objects.get(), {"on_vacancy": True}, owner.client.user)
    owner.connect()
    owner.accept()
    assert not Rule.objects.get().paused
    if change == "disconnect":
        owner.client.post("/h/home/home-assistant/disconnect/")
    else:
        owner.stop()
        Hub.objects.update(address=f"{ha.address}/before")
    owner.connect()
    owner.accept()
    assert "Paused, as Home Assistant" in owner.client.get("/h/home/switching/").text


def test_leaving_out_disconnecting_and_connecting_again_lose_and_repeat_nothing(owner, ha, household, midnight):
    ha.entities = plug("iron") | plug("tv")
    ha.record(POWER, midnight, [1000])
    ha.record("sensor.tv_power", midnight, [100])
    owner.start()
    for word, wh in (("", 1000), ("appliance", 1100), ("", 1000)):
        owner.accept({"sensor.tv_power": word})
        owner.listen()
        assert (owner.proposed()["sensor.tv_power"], totals(household, midnight, 1)[0]) == (word, wh)

    ha.entities |= plug("lamp")
    assert "New" in owner.client.post("/h/home/home-assistant/look/", follow=True).text
    assert Appliance.objects.count() == 2

    owner.client.post("/h/home/home-assistant/disconnect/")
    work()
    assert not any(rows.exists() for rows in (Hub.objects, Relay.objects, household.subscriptions))
    assert not Feed.objects.exclude(last_value=None, fault_s=None).exists()
    owner.start()
    assert (Appliance.objects.count(), totals(household, midnight, 1)[0]) == (3, 1000)
