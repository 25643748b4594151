"""What a load is called until a resident names it."""

from collections.abc import Mapping, Sequence
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from energy.disaggregation.loads.recurring import Load, all_uses, owners
from energy.disaggregation.targets import SLOT_S
from energy.series.spans import DAY_S
from households.times import instant

_HOURS = {
    "at night": [22, 23, *range(6)],
    "in the morning": range(5, 12),
    "in the afternoon": range(12, 18),
    "in the evening": range(17, 24),
}
_MOSTLY = 0.6


def descriptions(days: Mapping[int, NDArray[np.void]], loads: Sequence[Load], zone: ZoneInfo) -> list[str]:
    """Such as "Unnamed 7.2 kW load, mostly at night". Those that would be the same also say how they run."""
    uses, day = all_uses(days)
    middles_s = day * DAY_S + (uses["start"].astype(np.int64) + uses["end"]) * SLOT_S // 2
    owner = owners(uses, loads)
    plain = [
        f"Unnamed {load.watts / 1000:.1f} kW load{_when(middles_s[owner == index].tolist(), zone)}"
        for index, load in enumerate(loads)
    ]
    return [text + _how(load) * (plain.count(text) > 1) for text, load in zip(plain, loads, strict=True)]


def _when(middles_s: list[int], zone: ZoneInfo) -> str:
    hours = [instant(second, zone).hour for second in middles_s]
    counts = {when: sum(hour in within for hour in hours) for when, within in _HOURS.items()}
    when = max(counts, key=counts.__getitem__)
    return f", mostly {when}" if counts[when] > _MOSTLY * len(hours) else ""


def _how(load: Load) -> str:
    length = f"{load.on_s / 3600:.0f} h" if load.on_s > 3600 else f"{load.on_s // 60} min"
    return f", on {'and off ' * load.cycling}for about {length}"
