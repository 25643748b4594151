import pytest

from tests.energy.readers.live.test_messages import event, read

RPC = '{"id":1,"src":"loft/pro/wattward","method":"Switch.Set","params":{"id":1,"on":false}}'


def power(watts):
    return {"ENERGY": {"Power": watts}}


@pytest.mark.parametrize(
    ("messages", "commands"),
    [
        ([("up/shellies/twin/relay/1/power", 7)], {"twin 2": "up/shellies/twin/relay/1/command off"}),
        ([("shellies/one_meter/relay/power", 7)], {}),
        ([("shellies/em/emeter/0/power", 7)], {}),
        ([("loft/pro/events/rpc", event(**{"switch:1": {"apower": 5}}))], {"pro 2": f"loft/pro/rpc {RPC}"}),
        ([("loft/pro/status/switch:1", {"apower": 5})], {"pro 2": f"loft/pro/rpc {RPC}"}),
        ([("mini/status/pm1:0", {"apower": 5})], {}),
        ([("blind/status/cover:0", {"apower": 5})], {}),
        ([("tele/cellar/tv/SENSOR", power(5))], {"tv": "cmnd/cellar/tv/POWER OFF"}),
        ([("up/tv/tele/STATE", {"POWER1": "ON"}), ("up/tv/tele/SENSOR", power(5))], {"tv": "up/tv/cmnd/POWER OFF"}),
        (
            [("tele/duo/STATE", {"POWER1": "ON", "POWER2": "ON"}), ("tele/duo/SENSOR", power([1, 2]))],
            {"duo": "cmnd/duo/POWER1 OFF", "duo 2": "cmnd/duo/POWER2 OFF"},
        ),
        ([("tele/desk/SENSOR", power(5)), ("tele/desk/STATE", {"POWER1": "ON", "POWER2": "ON"})], {}),
        ([("tele/desk/SENSOR", power(5)), ("stat/desk/POWER3", "ON")], {}),
        ([("stat/desk/POWER2", "OFF"), ("tele/desk/SENSOR", power(5))], {}),
        ([("tele/clamp/STATE", {"Uptime": "1"}), ("tele/clamp/SENSOR", power(5))], {}),
        ([("tele/phases/STATE", {"POWER": "ON"}), ("tele/phases/SENSOR", power([1, 2, 3]))], {}),
        ([("unknown_prefix/tv/SENSOR", power(5))], {}),
        ([("zigbee2mqtt/up/tv", {"state": "ON", "power": 5})], {"up/tv": 'zigbee2mqtt/up/tv/set {"state":"OFF"}'}),
        (
            [("zigbee2mqtt/duo", {"state_left": "ON", "power_left": 5, "state_right": "ON", "power_right": 5})],
            {"duo": 'zigbee2mqtt/duo/set {"state_left":"OFF"}', "duo 2": 'zigbee2mqtt/duo/set {"state_right":"OFF"}'},
        ),
        ([("zigbee2mqtt/desk", {"state_l1": "ON", "state_l2": "ON", "power": 5})], {}),
        ([("zigbee2mqtt/blind", {"state": "OPEN", "power": 5})], {}),
        ([("zigbee2mqtt/din", {"state": "ON", "power": 5, "power_phase_b": 1, "power_phase_c": 1})], {}),
    ],
)
def test_only_an_outlet_with_its_own_meter_and_relay_can_be_switched_off(messages, commands):
    found = read(*messages[-1], *messages[:-1]).off_commands
    assert {name: f"{each.topic} {each.payload}" for name, (each,) in found.items() if each.topic} == commands


@pytest.mark.parametrize(
    ("topic", "body"),
    [
        ("cmnd/cellar/tv/POWER", "OFF"),
        ("shellies/tv/relay/0/command", "off"),
        ("loft/pro/rpc", RPC),
        ("loft/pro/wattward/rpc", {"result": {"was_on": True}}),
        ("zigbee2mqtt/tv/set", {"state": "OFF"}),
    ],
)
def test_a_command_is_not_taken_for_a_reading(topic, body):
    batch = read(topic, body)
    assert (batch.arrivals, batch.unused) == ([], {})
