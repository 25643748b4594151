"""What the energy dashboard's settings say is measured, in any of the layouts that Home Assistant has had."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from energy.homeassistant.inventory import label_of
from households.roles import Role

# The sign of each power sensor in what the grid or a battery gives to the home.
_GIVING = {"stat_rate": 1, "stat_rate_inverted": -1, "stat_rate_from": 1, "stat_rate_to": -1}
_GIVING |= {"stat_rate_to_home": 1, "stat_rate_to_grid": 1, "stat_rate_from_grid": -1, "stat_rate_from_solar": -1}
_CHARGED = ("stat_energy_to", "stat_energy_from_grid", "stat_energy_from_solar")
_DISCHARGED = ("stat_energy_from", "stat_energy_to_home", "stat_energy_to_grid")

Row = Mapping[str, Any]


@dataclass
class Measured:
    """The grid, an inverter, a battery, the home or a device."""

    role: Role
    counters: list[str]  # of import, generation, charge or use
    signs: dict[str, int]  # the power sensors that add up to the same, less what goes the other way
    back_counters: list[str] = field(default_factory=list)  # of export or discharge
    title: str = ""
    inside: str = ""  # the counter of the device that includes it


def measured_in(settings: Row) -> list[Measured]:
    found = []
    if grids := _sources(settings, "grid"):
        # Each tariff or connection is a source of its own now, and used to be a row of a single source's lists.
        imports, exports, powers = (_rows(grids, name) for name in ("flow_from", "flow_to", "power"))
        signs = {entity: sign for row in powers for entity, sign in _signs(row).items()}
        found.append(Measured(Role.GRID, _ids(imports, "stat_energy_from"), signs, _ids(exports, "stat_energy_to")))
    for row in _sources(settings, "battery"):
        signs = {entity: -sign for entity, sign in _signs(row).items()}
        found.append(Measured(Role.BATTERY, _ids([row], *_CHARGED), signs, _ids([row], *_DISCHARGED), _title(row)))
    for role, rows, counter in (
        (Role.SOLAR, _sources(settings, "solar"), "stat_energy_from"),
        (Role.HOME, _sources(settings, "home"), "stat_energy_to"),
        (Role.APPLIANCE, settings.get("device_consumption") or [], "stat_consumption"),
    ):
        for row in rows:
            inside = row.get("included_in_stat") or ""
            found.append(Measured(role, _ids([row], counter), _signs(row), title=_title(row), inside=inside))
    return found


def import_price(settings: Row) -> str | float | None:
    """The sensor or the fixed price of a kWh from the grid, where all that is imported has the same one."""
    imports = (row for row in _rows(_sources(settings, "grid"), "flow_from") if row.get("stat_energy_from"))
    prices = {row.get("entity_energy_price") or row.get("number_energy_price") for row in imports}
    return prices.pop() if len(prices) == 1 else None


def _sources(settings: Row, kind: str) -> list[Row]:
    return [row for row in settings.get("energy_sources") or () if row.get("type") == kind]


def _rows(grids: Iterable[Row], older_list: str) -> list[Row]:
    return [row for grid in grids for row in grid.get(older_list, [grid])]


def _ids(rows: Iterable[Row], *names: str) -> list[str]:
    return list(dict.fromkeys(row[name] for row in rows for name in names if row.get(name)))


def _signs(row: Row) -> dict[str, int]:
    # Beside `power_config`, `stat_rate` is a sensor that Home Assistant derives, which has a shorter history.
    told = row.get("power_config") or row
    return {told[name]: sign for name, sign in _GIVING.items() if told.get(name)}


def _title(row: Row) -> str:
    return label_of(row.get("name"))
