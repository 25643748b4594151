"""The arithmetic that splits the difference between two periods into causes that add up to it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np


class Cause(StrEnum):
    DAYS = "days"
    PRICE = "price"
    ALWAYS_ON = "always_on"
    ALERTS = "alerts"
    APPLIANCE = "appliance"
    REST = "rest"
    SOLAR = "solar"
    BATTERY = "battery"
    STANDING = "standing_charge"
    EXPORT = "export"
    MISSING = "missing"
    UNPRICED = "unpriced"


class Part(NamedTuple):
    cause: Cause
    name: str = ""  # of the appliance, or the time of day


@dataclass(frozen=True)
class Share:
    """What one part contributed to a period, over the time in which it was both read and priced."""

    cost: float
    energy_wh: float  # 0 for a part whose change of price is its own affair
    length_s: float  # of the period
    read_s: float
    priced_s: float


def split(before: Mapping[Part, Share], now: Mapping[Part, Share]) -> dict[Part, float]:
    """Each part's change, which together are the change in the shares' costs. Both periods have the same parts.

    The earlier cost is first brought to the later period's length, then to its time with readings, then to its time
    with a price, and then to its prices. Only what still differs is a change in use.
    """
    changes: dict[Part, float] = defaultdict(float)
    for part, then in before.items():
        later = now[part]
        if not then.priced_s:
            lacked = Cause.UNPRICED if then.read_s else Cause.MISSING if then.length_s else Cause.DAYS
            changes[Part(lacked)] += later.cost - then.cost
            continue
        if part.cause == Cause.ALERTS:  # a longer or better read period would not have had more of the same alert
            days, read, priced = np.array([later.length_s, later.read_s, later.priced_s]) / later.length_s
        else:
            unpriced_s, unread_s = then.read_s - then.priced_s, then.length_s - then.read_s
            spans_s = later.length_s - unread_s - unpriced_s, later.read_s - unpriced_s, later.priced_s
            days, read, priced = np.array(spans_s) / then.priced_s
        changes[Part(Cause.DAYS)] += then.cost * (days - 1)
        changes[Part(Cause.MISSING)] += then.cost * (read - days)
        changes[Part(Cause.UNPRICED)] += then.cost * (priced - read)
        alike = then.cost * priced
        repriced = (
            then.energy_wh * priced * later.cost / later.energy_wh if then.energy_wh and later.energy_wh else alike
        )
        changes[Part(Cause.PRICE)] += repriced - alike
        changes[part] += later.cost - repriced
    return changes


def rounded(changes: Mapping[Part, float], total: int) -> dict[Part, int]:
    """Whole numbers that add up to `total`. Those that rounding moved furthest make up for it, and 0 stays 0."""
    whole = {part: round(change) for part, change in changes.items()}
    movable = [part for part, change in changes.items() if abs(change) > 1e-3] or list(changes)
    while short := total - sum(whole.values()):
        step = 1 if short > 0 else -1
        whole[max(movable, key=lambda part: step * (changes[part] - whole[part]))] += step
    return whole
