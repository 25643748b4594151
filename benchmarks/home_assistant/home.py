"""A simulated home with a year behind it: two tariffs, export, solar, ten plugs, a person and a price."""

import numpy as np

from tests.home_assistant import HOUR, entity, plug

DAY = 86_400
RECORDED_DAYS = 10
# Each plug's power and minutes of use a day, which begin at 18:00.
PLUGS = {"iron": (1000, 20), "tv": (90, 180), "heater": (1500, 60), "kettle": (2000, 4), "lamp": (12, 240)}
PLUGS |= {"laptop": (45, 120), "microwave": (900, 5), "dishwasher": (1200, 50), "fan": (40, 90), "dryer": (2200, 45)}
LEFT_ON_DAYS_AGO = 200  # when the TV was on all day while Anna was out
SETTINGS = {
    "energy_sources": [
        {
            "type": "grid",
            "stat_energy_from": "sensor.meter_import_t1",
            "stat_energy_to": "sensor.meter_export",
            "entity_energy_price": "sensor.spot_price",
            "power_config": {"stat_rate": "sensor.meter_power"},
        },
        {"type": "grid", "stat_energy_from": "sensor.meter_import_t2", "entity_energy_price": "sensor.spot_price"},
        {"type": "solar", "stat_energy_from": "sensor.roof_energy"},
    ],
    "device_consumption": [{"stat_consumption": f"sensor.{name}_energy"} for name in PLUGS],
}


def entities() -> dict:
    found = {name: each for plug_name in PLUGS for name, each in plug(plug_name, area="Living room").items()}
    for name in ("meter_import_t1", "meter_import_t2", "meter_export", "roof_energy"):
        found[f"sensor.{name}"] = entity(5, "kWh", "energy", device=name.partition("_")[0].capitalize())
    found["sensor.meter_power"] = entity(200, "W", "power", device="Meter")
    return found | {"sensor.spot_price": entity(250, "EUR/MWh"), "person.anna": entity("home", title="Anna")}


def hourly_wh(start_s: int, end_s: int) -> dict[str, np.ndarray]:
    """Each counter's energy in each hour."""
    at_s = np.arange(start_s, end_s, HOUR)
    hour = at_s % DAY // HOUR
    wh = {
        f"sensor.{name}_energy": watts * np.clip(minutes / 60 - (hour - 18), 0, 1) * (hour >= 18)
        for name, (watts, minutes) in PLUGS.items()
    }
    wh["sensor.tv_energy"][at_s // DAY == end_s // DAY - LEFT_ON_DAYS_AGO] = PLUGS["tv"][0]
    sun = 2000 * np.clip(np.sin((hour - 6) * np.pi / 12), 0, 1)
    net = 200 + sum(wh.values()) - sun
    drawn = np.maximum(net, 0)
    wh |= {"sensor.meter_import_t1": drawn * (hour < 7), "sensor.meter_import_t2": drawn * (hour >= 7)}
    return wh | {"sensor.meter_export": np.maximum(-net, 0), "sensor.roof_energy": sun}


def past_states(start_s: int, now_s: int) -> list[tuple[int, str, str]]:
    """What the recorder still has: the meter every 2 min, the plugs each minute while on, and Anna's one day out."""
    out_s = (start_s // DAY - LEFT_ON_DAYS_AGO) * DAY + 8 * HOUR
    rows = [(out_s - 30 * DAY, "person.anna", "home"), (out_s, "person.anna", "not_home")]
    rows += [(out_s + 9 * HOUR, "person.anna", "home"), (start_s, "sensor.spot_price", "250")]
    rows += [(at_s, "sensor.meter_power", str(200 + at_s // 120 % 7)) for at_s in range(start_s, now_s, 120)]
    for name, (watts, minutes) in PLUGS.items():
        rows.append((start_s, f"sensor.{name}_power", "0"))
        for on_s in range(start_s + 18 * HOUR, now_s - 5 * HOUR, DAY):
            running = range(on_s, on_s + 60 * minutes, 60)
            rows += [(at_s, f"sensor.{name}_power", str(watts + at_s // 60 % 2)) for at_s in running]
            rows.append((running.stop, f"sensor.{name}_power", "0"))
    return sorted(rows)
