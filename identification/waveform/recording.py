"""A file's channels as its instrument wrote them, before anything is worked out or corrected."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from households.refusal import Refusal

MAX_FILE_BYTES = 256 * 2**20
MAX_VALUES = 40_000_000
_MAX_HEADING = 80

Role = Literal["time", "index", "voltage", "current", "other"]

_UNITS: dict[Role, str] = {
    "voltage": r"v|volts?",
    "current": r"a|amps?|amp[eè]res?",
    "time": r"s|secs?|seconds?",
    "other": r"w|watts?|va|var|wh|hz|°c|%",
}
_PREFIXES = {"": 1.0, "k": 1e3, "kilo": 1e3, "m": 1e-3, "milli": 1e-3, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "n": 1e-9}
_PHASE = r"[ _-]?(l?[123]|[abc])?n?"
_NAMES: dict[Role, str] = {
    "other": r"rms|power(?!.*(volt|curr))|^p$|math|energy|freq|(?<!line.)(?<!to.)neutral|temp\b|temperature",
    "voltage": rf"volt|spann|tensi|电压|^[uv]{_PHASE}$",
    "current": rf"curr|amp(s|[eè]re)|strom|stroom|courant|corr[ie]e?nte|电流|^i{_PHASE}$",
    "time": r"time|zeit|temps|tiempo|时间|^t$",
    "index": r"^(index|samples?|sequence|n|no\.?|#)$",
}


@dataclass(frozen=True, eq=False)
class Channel:
    """`unit` is the kind of unit that the heading names, and `factor` turns it into volts, amperes or seconds."""

    values: np.ndarray
    name: str = ""
    role: Role | None = None
    unit: Role | None = None
    factor: float = 1.0


@dataclass(frozen=True, eq=False)
class Recording:
    """`scales` are the voltage's and the current's, where the file's kind settles them. Audio has a `full_scale`."""

    channels: tuple[Channel, ...]
    rate_hz: float | None = None
    scales: tuple[float, float] | None = None
    full_scale: int | None = None


def unit_of(text: str) -> tuple[Role, float] | None:
    for role, pattern in _UNITS.items():
        if match := re.fullmatch(rf"({'|'.join(_PREFIXES)})({pattern})", text.strip(" ()[]").lower()):
            return role, _PREFIXES[match[1]]
    return None


def channel(values: np.ndarray, heading: str = "") -> Channel:
    """Read a heading such as `Current (mA)`, `u_kV`, `AVValue[Volts]`, `CH2A` or `CH1`."""
    name, unit = heading.strip().lower()[:_MAX_HEADING], None
    name = re.sub(r"^(ch\d|voltage|current)([mk]?[va])$", r"\1 \2", name)
    if (match := re.fullmatch(r"(.*?)\s*([(\[_/ ])\s*([^\s(\[_/)\]]+)\s*[)\]]?", name)) and (unit := unit_of(match[3])):
        name = match[1]
    role = next((role for role, pattern in _NAMES.items() if re.search(pattern, name)), None)
    unit = unit or (unit_of(name) if role or name != "a" else None)
    if role == "voltage" and unit == ("current", 1.0):  # `Voltage A` is phase A.
        unit = None
    kind, factor = unit or (None, 1.0)
    return Channel(values, heading.strip(), role or kind, kind, factor)


def check_size(values: int) -> None:
    if values > MAX_VALUES:
        raise Refusal(f"This capture holds more than {MAX_VALUES:,} values. Save a shorter part of it.")
