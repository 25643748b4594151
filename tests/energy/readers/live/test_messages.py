import json

import pytest

from energy.readers.live.batch import Batch
from energy.readers.live.messages import read_message

NOW_MS = 1_800_000_000_000


def read(topic, body):
    batch = Batch(NOW_MS)
    read_message(batch, topic, (body if isinstance(body, str) else json.dumps(body)).encode(), NOW_MS)
    return batch


def event(**changes):
    return {"method": "NotifyStatus", "params": {"ts": NOW_MS / 1000 - 1.5, **changes}}


@pytest.mark.parametrize(
    ("topic", "body", "readings"),
    [
        ("shellies/iron/relay/0/power", "912.5", {"iron": 912.5}),
        ("shellies/iron/relay/0/energy", "60000", {}),
        ("flat/shellies/twin/relay/1/power", "7", {"twin 2": 7}),
        ("flat/tv/events/rpc", event(**{"switch:0": {"apower": 61.5}}), {"tv": 61.5}),
        ("tv/events/rpc", event(**{"switch:0": {"output": False}}), {"tv": 0}),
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
        ("shellies/iron/relay/0", "off", {"iron": 0}),
        ("shellies/iron/relay/0", "on", {}),
        ("shellies/twin/relay/power", "40", {"twin": 40}),
        ("zigbee2mqtt/lamp/set", {"power": 1}, {}),
        ("zigbee2mqtt/bridge/info", {"power": 1}, {}),
        ("zigbee2mqtt/lamp", "not json", {}),
        ("tv/events/rpc", [1], {}),
        ("weather/now", {"power": 1}, {}),
    ],
)
def test_each_device_gives_its_watts(topic, body, readings):
    assert {each.sender.origin.name: each.values[0] for each in read(topic, body).arrivals} == readings


def test_the_phases_of_a_shelly_3em_are_the_mains():
    assert read("shellies/shellyem3-0A/emeter/1/power", "300").arrivals[0].sender.origin.kind == "mains"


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
