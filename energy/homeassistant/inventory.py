"""What a Home Assistant has: its entities with their devices and areas, its energy settings and its phones."""

import re
import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.text import slugify

from energy.homeassistant import statistics
from energy.homeassistant.client import Session
from energy.readers.live.entities import entity_sender
from energy.readers.live.senders import Sender
from energy.readers.meaning.units import ENERGY_UNITS, POWER_UNITS, SCALES
from energy.series.spans import DAY_S
from households.names import LONGEST_NAME
from households.refusal import Refusal

_PHONE = "mobile_app_"


@dataclass(frozen=True)
class Entity:
    id: str
    title: str
    unit: str = ""
    device_class: str = ""
    state_class: str = ""
    device: str = ""
    device_title: str = ""
    area: str = ""
    platform: str = ""
    is_setting: bool = False  # configuration or diagnostics, such as a plug's child lock

    @property
    def domain(self) -> str:
        return self.id.partition(".")[0]

    @property
    def name(self) -> str:
        return short_id(self.id)

    @property
    def is_power(self) -> bool:
        return self.domain == "sensor" and self.unit in POWER_UNITS

    @property
    def is_counter(self) -> bool:
        return self.domain == "sensor" and self.unit in ENERGY_UNITS

    @cached_property
    def sender(self) -> Sender:
        """What its id says of it, as when it comes by line protocol."""
        return entity_sender(
            self.name, self.unit if self.unit in SCALES else "kWh", self.device_class, self.state_class
        )


@dataclass
class Inventory:
    entities: dict[str, Entity]
    settings: dict[str, Any] = field(default_factory=dict)  # the energy dashboard's
    week: dict[str, dict[int, float]] = field(default_factory=dict)  # each statistic's watt-hours, by the hour's start
    phones: dict[str, str] = field(default_factory=dict)  # the name of each one's action, and its label
    currency: str = ""
    may_fire_events: bool = True

    def entity(self, statistic_id: str) -> Entity:
        """A statistic need not have an entity, and then only its id describes it."""
        return self.entities.get(statistic_id) or Entity(statistic_id, _spelt_out(short_id(statistic_id)))


def short_id(statistic_id: str) -> str:
    return statistic_id.replace(":", ".").partition(".")[2][:LONGEST_NAME]


def take_inventory(session: Session) -> Inventory:
    entities = _entities(session)
    settings = session.ask_if_there("energy/get_prefs") or {}
    measuring = [each.id for each in entities.values() if each.is_power or each.is_counter]
    now_s = int(time.time())
    week = statistics.hourly_wh(session, sorted({*measuring, *_statistics_in(settings)}), now_s - 7 * DAY_S, now_s)
    currency = session.ask("get_config").get("currency") or ""
    user = session.ask_if_there("auth/current_user") or {}
    return Inventory(entities, settings, week, _phones(session), currency, user.get("is_admin", True))


def _phones(session: Session) -> dict[str, str]:
    try:
        actions = list(session.ask("get_services").get("notify", {}))
    except Refusal:
        # It lists no actions if it cannot describe them all. The app names its own after its device.
        devices = session.ask_if_there("config/device_registry/list") or ()
        names = (each["name"] for each in devices if any(key[0] == "mobile_app" for key in each["identifiers"]))
        actions = [_PHONE + slugify(re.sub(r"[\W_]+", " ", name)).replace("-", "_") for name in names]
    return {name: _spelt_out(name.removeprefix(_PHONE)) for name in actions if name.startswith(_PHONE)}


def _entities(session: Session) -> dict[str, Entity]:
    entries, devices, areas = (
        {row[key]: row for row in session.ask_if_there(f"config/{kind}_registry/list") or ()}
        for kind, key in (("entity", "entity_id"), ("device", "id"), ("area", "area_id"))
    )
    entities = {}
    for state in sorted(session.ask("get_states"), key=lambda state: state["entity_id"]):
        entity_id, told = state["entity_id"], state["attributes"]
        entry = entries.get(entity_id, {})
        device = devices.get(entry.get("device_id"), {})
        parent = devices.get(device.get("parent_device_id"), {})  # as a strip is of its outlets
        area = areas.get(entry.get("area_id") or device.get("area_id") or parent.get("area_id"), {})
        entities[entity_id] = Entity(
            entity_id,
            label_of(told.get("friendly_name")) or _spelt_out(short_id(entity_id)),
            unit=label_of(told.get("unit_of_measurement")),
            device_class=label_of(told.get("device_class")),
            state_class=label_of(told.get("state_class")),
            device=device.get("id", ""),
            device_title=label_of(device.get("name_by_user") or device.get("name")),
            area=label_of(area.get("name")),
            platform=entry.get("platform", ""),
            is_setting=bool(entry.get("entity_category")),
        )
    return entities


def _statistics_in(settings: Any) -> list[str]:
    if isinstance(settings, list):
        return [found for each in settings for found in _statistics_in(each)]
    if not isinstance(settings, dict):
        return []
    own = [value for key, value in settings.items() if key.startswith(("stat_energy", "stat_consumption")) and value]
    return own + _statistics_in(list(settings.values()))


def label_of(text: object) -> str:
    """Make any text fit to be a name, or empty."""
    return " ".join("".join(filter(str.isprintable, str(text or ""))).split())[:LONGEST_NAME]


def _spelt_out(name: str) -> str:
    return label_of(name.replace("_", " ").capitalize())
