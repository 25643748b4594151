"""An appliance's settings in a resident's words."""

from dataclasses import dataclass
from typing import Any

from django.utils.text import capfirst

from energy.alerts import wording
from energy.detection.thresholds import Thresholds
from energy.history.models import SettingChange
from households.kinds import Kind
from households.models import THRESHOLD_FIELDS, Appliance
from households.roles import Role

NAMES = {
    "standby_max_w": "Standby up to",
    "active_min_w": "On from",
    "active_max_w": "Greatest power",
    "max_run_minutes": "Longest run",
    "needs_presence": "Needs someone there",
    "alert_source": "Alerts come from",
}

_CONSEQUENCES = {
    "standby_max_w": "At or below this it will count as off, and raise no alert.",
    "active_max_w": "Only power near this or above will be an alert.",
    "max_run_minutes": "Only a longer run will be an alert.",
    "needs_presence": "It will never raise an alert for being left on in an empty home.",
}


@dataclass(frozen=True)
class Limit:
    field: str
    name: str
    text: str
    chosen: bool  # by an admin, and not learned


def limits_of(appliance: Appliance, in_force: Thresholds) -> list[Limit]:
    chosen = appliance.chosen_thresholds
    return [
        Limit(field, NAMES[field], value_text(field, getattr(in_force, field)), field in chosen)
        for field in THRESHOLD_FIELDS
        if appliance.role == Role.APPLIANCE or field in chosen
    ]


def offered(changes: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each setting's name, its new value, and what that means from now on."""
    return [(NAMES[field], value_text(field, value), _CONSEQUENCES.get(field, "")) for field, value in changes.items()]


def value_text(field: str, value: Any) -> str:
    if field in THRESHOLD_FIELDS:
        if value is None:
            return "No limit"
        return wording.duration(60 * float(value)) if field == "max_run_minutes" else f"{float(value):,g} W"
    if field == "kind":
        return Kind(value).label
    if field == "alert_source":
        return Appliance.AlertSource(value).label
    if field == "needs_presence":
        return "Yes" if str(value) == "True" else "No"
    return str(value)


def described(change: SettingChange) -> str:
    field = change.field
    unset = "Learned" if field in THRESHOLD_FIELDS else "As for its kind" if field == "needs_presence" else "None"
    before, after = (value_text(field, value) if value else unset for value in (change.before, change.after))
    return f"{NAMES.get(field, capfirst(field.replace('_', ' ')))}: {before} → {after}"
