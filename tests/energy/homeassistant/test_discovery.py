"""What is proposed from a home's entities and energy settings."""

import pytest

from energy.homeassistant.client import session_with
from energy.homeassistant.discovery import discover
from energy.homeassistant.inventory import take_inventory
from tests.home_assistant import TOKEN, entity, plug

IMPORTS, EXPORT = ["sensor.meter_import_t1", "sensor.meter_import_t2"], "sensor.meter_export"
METER = {name: entity(1, "kWh", device="Meter") for name in (*IMPORTS, EXPORT)}
NEWER = [
    {"type": "grid", "stat_energy_from": IMPORTS[0], "stat_energy_to": EXPORT},
    {"type": "grid", "stat_energy_from": IMPORTS[1], "stat_energy_to": None},
]
OLDER = [
    {
        "type": "grid",
        "flow_from": [{"stat_energy_from": each} for each in IMPORTS],
        "flow_to": [{"stat_energy_to": EXPORT}],
    }
]


def proposed(ha, entities, sources=(), devices=()):
    ha.entities |= entities
    ha.settings = {"energy_sources": list(sources), "device_consumption": list(devices)}
    with session_with(ha.address, TOKEN, by_site_admin=True) as session:
        return [each for each in discover(take_inventory(session)) if each.wanted]


@pytest.mark.parametrize("sources", [NEWER, OLDER])
def test_tariffs_are_registers_or_add_up_beside_the_meters_power(ha, sources):
    found = proposed(ha, METER, sources)
    assert [(each.role, each.register) for each in found] == [("import", "T1"), ("import", "T2"), ("export", "")]

    power = {f"sensor.meter_power{part}": entity(1, "W", device="Meter") for part in ("", "_l1", "_l2", "_l3")}
    assert [(each.role, each.counters, each.signs) for each in proposed(ha, power, sources)] == [
        ("import", IMPORTS, {"sensor.meter_power": 1}),
        ("export", [EXPORT], {"sensor.meter_power": -1}),
    ]


@pytest.mark.parametrize(
    ("told", "charging"),
    [
        ({"stat_rate": "sensor.a"}, {"sensor.a": -1}),
        ({"stat_rate": "sensor.derived", "power_config": {"stat_rate_inverted": "sensor.a"}}, {"sensor.a": 1}),
        ({"power_config": {"stat_rate_from": "sensor.a", "stat_rate_to": "sensor.b"}}, {"sensor.a": -1, "sensor.b": 1}),
        ({}, {}),
    ],
)
def test_a_batterys_power_is_used_only_with_the_sign_that_the_settings_give(ha, told, charging):
    units = {"a": "W", "b": "kW", "in": "kWh", "out": "kWh"}
    entities = {f"sensor.{name}": entity(0, unit, device="Battery") for name, unit in units.items()}
    source = {"type": "battery", "stat_energy_to": "sensor.in", "stat_energy_from": "sensor.out", **told}
    charge, discharge = proposed(ha, entities, [source])
    assert (charge.role, charge.counters, charge.signs) == ("charge", ["sensor.in"], charging)
    assert (discharge.role, discharge.signs) == ("discharge", {name: -sign for name, sign in charging.items()})


@pytest.mark.parametrize("devices", [[], [{"stat_consumption": "sensor.iron_energy"}]])
def test_a_plugs_power_and_counters_are_one_channel_with_its_relay_and_area(ha, devices):
    today = {"sensor.iron_energy_today": entity(1, "kWh", device="Iron")}
    (iron,) = proposed(ha, plug("iron", area="Utility") | today, devices=devices)
    assert (iron.title, iron.name, iron.area, iron.switch) == ("Iron", "iron", "Utility", "switch.iron")
    assert iron.signs == {"sensor.iron_power": 1}


def test_each_outlet_of_a_strip_has_its_own_power_and_relay(ha):
    strip = {}
    for n in (0, 1):
        strip |= {
            f"sensor.strip_switch_{n}_{what}": entity(0, unit, device="Strip")
            for what, unit in (("power", "W"), ("energy", "Wh"))
        }
        strip[f"switch.strip_switch_{n}"] = entity("on", device="Strip")
    found = proposed(ha, strip, devices=[{"stat_consumption": "sensor.strip_switch_1_energy"}])
    assert [(*each.signs, each.switch) for each in found] == [
        (f"sensor.strip_switch_{n}_power", f"switch.strip_switch_{n}") for n in (1, 0)
    ]


@pytest.mark.parametrize(
    ("sensors", "switches", "relays"),
    [
        (["shed_power"], ["shed_eco"], {""}),
        (["shed_power"], ["shed", "shed_2", "shed_3"], {""}),
        (["shed_channel_1_power", "shed_channel_2_power"], ["shed"], {""}),
        (["shed_em0_power", "shed_em1_power"], ["shed_switch_0"], {""}),
        (["shed_phase_a_power", "shed_phase_b_power"], ["shed"], {""}),
        (["shed_power", "shed_active_power"], ["shed"], {"switch.shed"}),
        (["shed_current_consumption"], ["shed_socket_1"], {"switch.shed_socket_1"}),
    ],
)
def test_a_switch_is_a_relay_only_if_it_cuts_all_that_its_sensor_measures(ha, sensors, switches, relays):
    entities = {f"sensor.{name}": entity(0, "W", device="Shed") for name in sensors}
    entities |= {f"switch.{name}": entity("on", device="Shed") for name in switches}
    assert {each.switch for each in proposed(ha, entities)} == relays


def test_a_power_sensor_that_contradicts_the_counter_is_not_used(ha, midnight):
    ha.record("sensor.iron_energy", midnight, [100] * 24)
    ha.record("sensor.iron_power", midnight, [300] * 24)
    (iron,) = proposed(ha, plug("iron"), devices=[{"stat_consumption": "sensor.iron_energy"}])
    assert (iron.signs, iron.week_kwh) == ({}, 2.4)


def test_sums_forecasts_and_second_descriptions_of_the_grid_are_not_proposed(ha):
    names = ("all_plugs_power", "power_production_now", "pixel_battery_power", "grid_power", "tv_power")
    found = proposed(ha, METER | {f"sensor.{name}": entity(0, "W") for name in names}, OLDER)
    assert [each.key for each in found if not each.stated] == ["sensor.tv_power"]


@pytest.mark.parametrize("lists_actions", [True, False])
def test_phones_are_found_even_where_actions_cannot_be_listed(ha, lists_actions):
    ha.lists_actions = lists_actions
    with session_with(ha.address, TOKEN, by_site_admin=True) as session:
        assert take_inventory(session).phones == {"mobile_app_pixel": "Pixel"}
