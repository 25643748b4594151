import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from energy.readers.live.batch import Batch
from energy.readers.live.messages import MessageReader

NOW_MS = 1_800_000_000_000


def read(topic, body, *earlier):
    """What the message says, after earlier pairs of topic and body."""
    reader = MessageReader()
    for each, payload in (*earlier, (topic, body)):
        batch = Batch(NOW_MS)
        reader.read(batch, each, (payload if isinstance(payload, str) else json.dumps(payload)).encode(), NOW_MS)
    return batch


def watts(batch):
    return {each.sender.origin.name: each.values[0] for each in batch.arrivals}


def event(**changes):
    return {"method": "NotifyStatus", "params": {"ts": NOW_MS / 1000 - 1.5, **changes}}


@pytest.mark.parametrize(
    ("topic", "body", "readings"),
    [
        ("shellies/iron/relay/0/power", "912.5", {"iron": 912.5}),
        ("shellies/iron/relay/0/energy", "60000", {}),
        ("flat/shellies/twin/relay/1/power", "7", {"twin 2": 7}),
        ("flat/tv/events/rpc", event(**{"switch:0": {"apower": 61.5}}), {"tv": 61.5}),
        ("tv/events/rpc", event(**{"switch:0": {"aenergy": {"total": 7}}}), {}),
        ("tv/status/switch:0", {"output": True, "apower": 2.5}, {"tv": 2.5}),
        ("meter/status/em1:1", {"act_power": -300}, {"meter 2": -300}),
        ("tele/oven/SENSOR", {"Time": "1970-01-01T00:00:09", "ENERGY": {"Power": 2635, "Total": 6}}, {"oven": 2635}),
        ("strip/tele/SENSOR", {"ENERGY": {"Power": [1, 2]}}, {"strip": 1, "strip 2": 2}),
        ("stat/oven/STATUS8", {"StatusSNS": {"ENERGY": {"Power": 5}}}, {"oven": 5}),
        ("stat/oven/POWER", "OFF", {"oven": 0}),
        ("stat/oven/POWER", "ON", {}),
        ("cmnd/oven/POWER", "OFF", {}),
        ("zigbee2mqtt/Big TV", {"power": 33, "state": "OFF"}, {"Big TV": 0}),
        ("zigbee2mqtt/den/lamp", {"power": 33, "state": "ON"}, {"den/lamp": 33}),
        ("zigbee2mqtt/lamp", {"power": None}, {}),
        ("zigbee2mqtt/meter", {"power": 60, "power_l1": 10, "power_l2": 50}, {"meter": 60}),
        ("zigbee2mqtt/twin", {"power_1": 8, "power_2": 5, "state_2": "OFF"}, {"twin": 8, "twin 2": 0}),
        ("zigbee2mqtt/ct", {"power_a": 80, "energy_flow_a": "producing", "power_b": 5}, {"ct": -80, "ct 2": 5}),
        ("shellies/iron/relay/0", "on", {}),
        ("shellies/twin/relay/power", "40", {"twin": 40}),
        ("zigbee2mqtt/lamp/set", {"power": 1}, {}),
        ("zigbee2mqtt/bridge/info", {"power": 1}, {}),
        ("zigbee2mqtt/lamp", "not json", {}),
        ("tv/events/rpc", [1], {}),
        ("zigbee2mqtt/meter", {"total_power": 1500, "power": 1000, "state": "OFF"}, {"meter": 1500}),
        ("zigbee2mqtt/meter", {"total_power": None, "power": 1000}, {}),
        ("zigbee2mqtt/meter", {"power": 1000, "power_phase_b": 200, "power_phase_c": 300}, {"meter": 1500}),
        ("zigbee2mqtt/meter", {"power": 6, "power_a": 1, "power_b": 2, "power_c": 3, "state": "OFF"}, {"meter": 6}),
        ("zigbee2mqtt/strip", {"power": 40, "state": "OFF", "state_l1": "OFF", "state_l2": "ON"}, {"strip": 40}),
        ("zigbee2mqtt/strip", {"power": 40, "state_l1": "OFF", "state_l2": "OFF"}, {"strip": 0}),
        ("z2m/kettle", {"power": 2000, "linkquality": 90}, {"kettle": 2000}),
        ("kettle-plug/sensor/power/state", "2000.5", {"kettle_plug": 2000.5}),
        ("kettle/sensor/kettle_power/state", "7", {"kettle": 7}),
        ("kettle/sensor/voltage/state", "230", {}),
        ("kettle/sensor/power_factor/state", "0.9", {}),
        ("kettle/sensor/apparent_power/state", "2100", {}),
        ("hall/binary_sensor/presence/state", "ON", {"hall_presence": 1}),
        ("hall/binary_sensor/button/state", "ON", {}),
        ("weather/now", {"power": 1}, {}),
    ],
)
def test_each_device_gives_its_watts(topic, body, readings):
    assert watts(read(topic, body)) == readings


STRIP = "tele/strip/SENSOR", {"ENERGY": {"Power": 90}}
STRIP_STATE = "tele/strip/STATE", {"POWER1": "ON", "POWER2": "ON"}
OFF = event(**{"switch:0": {"output": False}})


@pytest.mark.parametrize(
    ("earlier", "topic", "body", "readings"),
    [
        ([("shellies/iron/relay/0/power", "900")], "shellies/iron/relay/0", "off", {"iron": 0}),
        ([("tv/status/switch:0", {"apower": 60})], "tv/events/rpc", OFF, {"tv": 0}),
        ([("shellies/twin/relay/power", "40")], "shellies/twin/relay/0", "off", {}),
        ([("shellies/shellyem3-0A/emeter/0/power", "900")], "shellies/shellyem3-0A/relay/0", "off", {}),
        ([("proem/status/em1:0", {"act_power": 900})], "proem/events/rpc", OFF, {}),
        ([STRIP], "stat/strip/POWER1", "OFF", {}),
        ([STRIP, STRIP_STATE], "stat/strip/POWER1", "OFF", {}),
        ([STRIP, STRIP_STATE, ("stat/strip/POWER1", "OFF")], "stat/strip/POWER2", "OFF", {"strip": 0}),
        ([STRIP, ("tele/strip/STATE", {"POWER1": "ON"})], "stat/strip/POWER1", "OFF", {"strip": 0}),
        ([("tele/twin/SENSOR", {"ENERGY": {"Power": [1, 2]}})], "stat/twin/POWER1", "OFF", {"twin": 0}),
        ([("tele/clamps/SENSOR", {"ENERGY": {"Power": [1, 2]}})], "stat/clamps/POWER", "OFF", {}),
    ],
)
def test_a_relay_zeroes_only_what_it_cuts_off_wholly(earlier, topic, body, readings):
    assert watts(read(topic, body, *earlier)) == readings


def test_zigbee2mqtts_base_topic_is_where_its_bridge_speaks_and_its_devices_go_with_it():
    online, lamp = ("home/zb/bridge/state", {"state": "online"}), ("home/zb/den/lamp", {"power": 9})
    assert watts(read(*lamp, online)) == {"den/lamp": 9}
    assert watts(read("home/zb/den/lamp/set", {"power": 9, "state": "ON"}, online)) == {}
    assert math.isnan(watts(read(online[0], {"state": "offline"}, online, lamp))["den/lamp"])


def test_esphomes_discovery_gives_the_unit_without_which_a_counter_is_not_used():
    def config(topic, unit):
        return "homeassistant/sensor/oven/x/config", {"stat_t": topic, "unit_of_meas": unit}

    power, energy = "oven/sensor/power/state", "oven/sensor/energy/state"
    assert watts(read(power, "2.5", config(power, "kW"))) == {"oven": 2500}
    assert read(energy, "2.5", config(energy, "kWh")).counters[0].total_wh == [2500]
    assert read(energy, "2.5").unused == {"oven_energy": "nothing says whether it counts Wh or kWh"}
    assert math.isnan(watts(read("oven/status", "offline", (power, "5")))["oven"])


@pytest.mark.parametrize(
    ("topic", "body", "total_wh"),
    [
        ("shellies/iron/relay/0/energy", "60000", 1000),
        ("tv/events/rpc", event(**{"switch:0": {"aenergy": {"total": 7}}}), 7),
        ("tele/oven/SENSOR", {"ENERGY": {"Total": 6.5}}, 6500),
        ("zigbee2mqtt/oven", {"energy": 1.5, "power": None}, 1500),
    ],
)
def test_each_makes_counter_is_read_in_its_own_unit(topic, body, total_wh):
    assert [totals.total_wh[0] for totals in read(topic, body).counters] == [pytest.approx(total_wh)]


@pytest.mark.parametrize(
    ("topic", "body", "roles"),
    [
        ("shellies/shellyem3-0A/emeter/1/power", "300", [("grid", 2)]),
        ("shellypro3em-0a/status/em:0", {"total_act_power": 5}, [("grid", None)]),
        ("heat pump/status/em:0", {"total_act_power": 5}, [("appliance", None)]),
        ("pv/status/em:0", {"total_act_power": -5}, [("solar", None)]),
        ("shellyproem50-0a/status/em1:0", {"act_power": 5}, [(None, None)]),
        ("mains/status/em1:0", {"act_power": 5}, [("grid", None)]),
        ("mains/status/em1:1", {"act_power": 5}, [(None, None)]),
        ("tele/balcony_solar/SENSOR", {"ENERGY": {"Power": 600}}, [("solar", None)]),
        ("zigbee2mqtt/0x00124b", {"power": 5}, [("appliance", None)]),
        ("zigbee2mqtt/strip", {"power_1": 1, "power_2": 2, "power_3": 3}, [("appliance", None)] * 3),
        ("zigbee2mqtt/0x00124b", {"power_a": 1, "power_b": 2, "power_c": 3}, [("grid", 1), ("grid", 2), ("grid", 3)]),
    ],
)
def test_a_devices_name_gives_its_role_and_else_its_wiring_does(topic, body, roles):
    assert [(each.sender.origin.role, each.sender.origin.phase) for each in read(topic, body).arrivals] == roles


def test_radar_outranks_the_motion_sensor_beside_it():
    (motion,) = read("zigbee2mqtt/hall", {"occupancy": False}).arrivals
    (radar,) = read("zigbee2mqtt/hall", {"occupancy": False, "presence": True}).arrivals
    assert [(each.sender.origin.sense, each.values[0]) for each in (motion, radar)] == [("motion", 0), ("presence", 1)]


@pytest.mark.parametrize(
    ("seen", "age_ms"), [("2027-01-15T07:59:58.000Z", 2000), (NOW_MS - 7, 7), ("2027-01-15T07:00:00", 0), (5, 0)]
)
def test_a_devices_own_time_is_used_only_if_it_is_sure(seen, age_ms):
    assert NOW_MS - read("zigbee2mqtt/tv", {"power": 1, "last_seen": seen}).arrivals[0].at_ms[0] == age_ms


def test_a_partial_message_is_a_sign_of_life():
    batch = read("tv/events/rpc", event(**{"switch:0": {"aenergy": {}}}))
    assert [(sender.origin.name, NOW_MS - at_ms) for sender, at_ms in batch.alive.items()] == [("tv", 1500)]


KEYS = "power total_power power_a power_phase_b energy produced_energy state energy_flow last_seen ENERGY Power Total"
KEYS += " POWER1 params method ts switch:0 em:0 apower output aenergy total stat_t unit_of_meas ~ presence linkquality"
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 5, 1e300, 10**30, "", "OFF", "NotifyStatus", "producing", "x/sensor/y/state"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=6),
)
TOPICS = "zigbee2mqtt/x z/x z/bridge/state tele/x/SENSOR tele/x/STATE stat/x/POWER1 x/events/rpc x/status/em:0 x/status"
TOPICS += " shellies/x/relay/0 shellies/x/emeter/0/total x/sensor/y/state x/binary_sensor/motion/state h/x/config /"


@given(VALUES)
def test_any_message_gives_only_plausible_readings(body):
    earlier = [(topic, body) for topic in TOPICS.split()]
    assert all(
        not abs(value) > 1e5 for topic in TOPICS.split()[:3] for value in watts(read(topic, body, *earlier)).values()
    )
