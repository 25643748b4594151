"""What a name and its classes say, with no numbers to go by, as for a live sender."""

import pytest

from energy.readers.meaning.decision import propose
from energy.readers.meaning.evidence import Evidence
from energy.readers.options import Number


def live(title, unit="W", **evidence):
    (meaning,) = propose([Evidence(title, unit, live=True, **evidence)])
    return meaning


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("grid", "mains p1_meter_active_power Netzbezug GRID-EXPORT gridImport shelly_3em_phase_a_power 1-0:1.7.0"),
        ("solar", "solaredge_ac_power envoy_12_current_power_production PV-Leistung Balkonkraftwerk zonnepanelen"),
        ("battery", "battery_power Batterieentladung inverter_battery_charge_power"),
        ("home", "house_load inverter_load_power Hausverbrauch envoy_12_current_power_consumption"),
        ("appliance", "kettle_power home_office max_pc solar_pump battery_charger gas_boiler ev_charging power xyzzy"),
        ("ignored", "power_production_now peak_power washer_power_limit pixel_7_battery_power tv_apparent_power"),
        (None, "xyzzy_battery_power xyzzy_phase_b_power"),
    ],
)
def test_a_name_suggests_a_role_in_any_spelling(role, names):
    assert {name: live(name).role for name in names.split()} == dict.fromkeys(names.split(), role)


def test_what_is_ignored_says_why():
    assert live("solar_forecast_power").skipped == "it is a forecast"
    assert live("tv_power", "VA").skipped == "not power, energy or presence"


def test_a_meters_name_gives_its_flow_phase_and_register():
    origin = live("p1_meter_energy_export_tariff_2", "kWh").origin()
    assert (origin.flow, origin.register, origin.kind) == ("feeds", "T2", "mains")
    assert [live(name).phase for name in ("mains A", "grid_power_l2", "Netz Phase 3", "mains")] == [1, 2, 3, None]


def test_home_assistants_classes_give_the_kind_of_number():
    assert live("tv", "Wh", device_class="energy", state_class="total_increasing").number is Number.COUNTER
    assert live("tv", "", device_class="voltage").role == "ignored"
