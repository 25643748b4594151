"""A stretch of extra load: where it began and ended, and the episode that it makes."""

from enum import StrEnum

import numpy as np

from energy.detection.episodes import Episode
from energy.detection.meter.load import HOUR_S, QUARTER_S, Load
from energy.detection.meter.windows import Watts

_PAUSE_S = HOUR_S
_UNKNOWN_VOTE = -0.1  # so that a load outlasts a sunny day or a dropout, but not days without readings


class Cause(StrEnum):
    """Why a meter's episode fired. These are stored, so their values never change."""

    STAYED_ON = "stayed_on"
    ABOVE_REST = "above_rest"
    STEP = "step"
    CREEP = "creep"
    CONTRACTED_POWER = "contracted_power"


def lasted(extra_w: Watts, level_w: float, patience: int) -> int:
    """For how many of these values, from the first, an extra load of `level_w` was on.

    Each value votes for or against, and the load ends where its lead is greatest, once `patience` values without it
    have followed. Other use can only add to a value, so being above the level counts for no more than being at it.
    """
    lead = np.append(0, np.cumsum(np.nan_to_num(2 * (extra_w / level_w).clip(0, 1) - 1, nan=_UNKNOWN_VOTE)))
    over = np.flatnonzero(np.maximum.accumulate(lead) - lead >= patience)
    return int(lead[: over[0] if len(over) else None].argmax())


def episode(load: Load, kind: str, cause: Cause, quarters: tuple[int, int], due: int, extra_w: float) -> Episode:
    """Its energy is the excess over the quarter hours with readings, and its limit the power expected without it."""
    seen_w = load.mean_w[slice(*quarters)]
    seen_w = seen_w[~np.isnan(seen_w)]
    start, end = load.edges[list(quarters)].tolist()
    duration_s, mean_w = len(seen_w) * QUARTER_S, float(seen_w.mean())
    return Episode(
        kind=kind,
        cause=cause.value,
        start=start,
        end=end,
        due=min(max(due, start), end),
        duration_s=duration_s,
        peak_w=float(seen_w.max()),
        energy_wh=extra_w * duration_s / HOUR_S,
        limit=round(max(mean_w - extra_w, 0), 1),
        urgent=False,
        pause_s=_PAUSE_S,
    )
