"""What a person can tell a reader about a file."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any

from households.kinds import Sense
from households.refusal import Refusal
from households.roles import Flow, Role

UNITS = ("W", "kW", "Wh", "kWh")
# What a person can say that a column is. With no flow, the evidence gives it.
ROLES: dict[str, tuple[Role, Flow | None]] = {
    "grid": (Role.GRID, None),
    "import": (Role.GRID, Flow.DRAWS),
    "export": (Role.GRID, Flow.FEEDS),
    "solar": (Role.SOLAR, None),
    "battery": (Role.BATTERY, None),
    "charge": (Role.BATTERY, Flow.DRAWS),
    "discharge": (Role.BATTERY, Flow.FEEDS),
    "home": (Role.HOME, None),
    "appliance": (Role.APPLIANCE, None),
    "ignored": (Role.IGNORED, None),
}


class Number(StrEnum):
    """What the numbers in a column are."""

    POWER = "power"  # at an instant
    MEAN = "mean"  # power, averaged over an interval
    ENERGY = "energy"  # used in an interval
    COUNTER = "counter"  # energy used so far
    PRESENCE = "presence"


_TYPES: dict[str, type] = {"counter": bool, "skip": bool, "columns": Mapping, "kinds": Mapping, "roles": Mapping}
_CHOICES: dict[str, Iterable[str]] = {
    "unit": UNITS,
    "role": ROLES,
    "day_order": ("dmy", "mdy"),
    "decimal": ("point", "comma"),
    "stamp": ("start", "end"),
    "number": Number,
    "sense": Sense,
}


@dataclass(frozen=True)
class Correction:
    """Overrides what the file says of one column."""

    appliance: str | None = None
    unit: str | None = None
    number: str | None = None
    sense: str | None = None
    room: str | None = None
    skip: bool = False
    role: str | None = None  # one of ROLES


@dataclass(frozen=True)
class Options:
    timezone: str | None = None  # of stamps that carry no offset
    appliance: str | None = None  # for a file of one appliance
    unit: str | None = None  # of columns that state none
    counter: bool = False
    room: str | None = None  # of occupancy that names none
    day_order: str | None = None
    decimal: str | None = None
    stamp: str | None = None  # which end of its interval a row's time marks
    columns: Mapping[str, Correction] = field(default_factory=dict)  # by the column's name in the file
    kinds: Mapping[str, str] = field(default_factory=dict)  # of the household's appliances, by name
    roles: Mapping[str, str] = field(default_factory=dict)  # likewise, each one of ROLES

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> "Options":
        """Unknown keys and empty values are left out. A key may be spelt as its flag."""
        settings = _settings(cls, given)
        columns = settings.get("columns", {})
        settings["columns"] = {name: Correction(**_settings(Correction, each)) for name, each in columns.items()}
        return cls(**settings)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def role_word(role: Role, flow: Flow) -> str:
    """The one of `ROLES` that says the most."""
    return next((word for word, meant in ROLES.items() if meant == (role, flow)), role.value)


def column_correction(text: str) -> tuple[str, dict[str, Any]]:
    """The title and the settings in `TITLE=ROLE[:UNIT]`. A title may itself hold either mark."""
    title, _, meaning = text.rpartition("=")
    role, _, unit = meaning.partition(":")
    if not title.strip() or not role.strip():
        raise Refusal(f"“{text}” is not TITLE=ROLE or TITLE=ROLE:UNIT, such as 'Usage=grid:kWh'.")
    return title.strip(), _settings(Correction, {"role": role.strip(), "unit": unit.strip()})


def _settings(record: type, given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise Refusal("Import options must be names, each with a value.")
    settings = {}
    for name in (each.name for each in fields(record)):
        value = given.get(name) or given.get(name.replace("_", "-"))
        if not value:
            continue
        if not isinstance(value, _TYPES.get(name, str)):
            raise Refusal(f"{value!r} cannot be the value of {name}.")
        if name in _CHOICES and isinstance(value, str):
            choices = {choice.lower(): str(choice) for choice in _CHOICES[name]}
            if value.lower() not in choices:
                raise Refusal(f"The {name.replace('_', ' ')} must be one of {', '.join(choices.values())}.")
            value = choices[value.lower()]
        settings[name] = value
    return settings
