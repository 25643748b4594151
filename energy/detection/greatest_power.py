"""An appliance's greatest power, learned from whole days of readings on the grid. Unknown readings are given as 0."""

from dataclasses import replace

import numpy as np

from energy.detection.evidence import (
    BLOCK_S,
    ENOUGH_DAYS,
    FINE_STEPS,
    GRID_S,
    METER_NOISE_W,
    MOST_FAULTY_DAYS,
    SETTLED_DAYS,
    Watts,
    days_apart,
    rounded,
    trusted_rank,
)
from energy.detection.profiles import Profile
from energy.detection.rules import COARSEST_UNBROKEN_S
from energy.detection.thresholds import OVERLOAD_SHARE
from energy.series.spans import DAY_S
from energy.series.tracing import COARSEST_SAMPLE_S

FIRST_USE_S = 300
FIRST_HEADROOM = 2.5  # over a level whose range has not yet been seen
LONG_MEANS_HEADROOM = 1.5


def active_max_w(watts: Watts, active_w: float, surge_s: int, profile: Profile) -> float | None:
    """A margin above the level that the appliance holds on a busy day."""
    # An inrush fills one reading. A compressor's can reach a second, and it has no short bursts to overlook.
    held = np.sort(watts.reshape(-1, BLOCK_S // GRID_S))[:, -(3 if profile.cools else 2) - surge_s // GRID_S]
    peaks = _highest(held, DAY_S, active_w)
    if len(peaks) < ENOUGH_DAYS:
        limit_w = _first_limit_w(held, watts[watts >= active_w], active_w, profile)
    else:
        most = min(int(0.4 * len(peaks)), max(MOST_FAULTY_DAYS, len(peaks) // 4 if profile.one_power else 0))
        faulty = days_apart(peaks, profile.jump, most)
        top_w = float(peaks[max(trusted_rank(len(peaks)), faulty)])
        headroom = 2 if profile.varies and len(peaks) < SETTLED_DAYS else profile.headroom
        limit_w = max(headroom * top_w, top_w + METER_NOISE_W)
    return limit_w and rounded(limit_w / OVERLOAD_SHARE, FINE_STEPS)


def active_max_of_means_w(means: Watts, active_w: float, step_s: int, surge_s: int, profile: Profile) -> float | None:
    """A mean shows an appliance's power only if that held for the whole interval, as a burst of work seldom does."""
    if not (profile.steady or (profile.cools and step_s <= COARSEST_UNBROKEN_S)):
        return None
    if step_s > COARSEST_UNBROKEN_S:
        # The first and the last mean of a run cover some idle time too.
        on, step = means >= active_w, step_s // GRID_S
        means = np.where(np.roll(on, step) & np.roll(on, -step), means, np.float32(0))
        profile = replace(profile, headroom=LONG_MEANS_HEADROOM)
    if step_s > COARSEST_SAMPLE_S and (means >= active_w).reshape(-1, DAY_S // GRID_S).any(axis=1).sum() < ENOUGH_DAYS:
        return None
    return active_max_w(means, active_w, surge_s, profile)


def _first_limit_w(held: Watts, working: Watts, active_w: float, profile: Profile) -> float | None:
    """Before there are days to compare, single uses vote. A fault can lie across two of them."""
    if profile.first_max_w:
        return max(OVERLOAD_SHARE * profile.first_max_w, profile.headroom * float(held.max()))
    if not profile.one_range or len(working) * GRID_S < FIRST_USE_S:
        return None
    peaks = _highest(held, 3600, active_w)
    if len(peaks) <= 3 and not profile.cools:
        peaks = _highest(held, BLOCK_S, active_w)
    usual_w, top_w = float(np.median(working)), float(peaks[2:].max(initial=0))
    if profile.steady:  # so that a gross overload which lasts for several uses does not pass for its range
        top_w = min(top_w, FIRST_HEADROOM * usual_w)
    if len(peaks) > 3 and not profile.has_settings:
        return max(max(profile.headroom, 1.25) * top_w, top_w + METER_NOISE_W)
    return FIRST_HEADROOM * max(top_w, usual_w)


def _highest(blocks: Watts, period_s: int, active_w: float) -> Watts:
    """The greatest level of each period of use, greatest first."""
    peaks = blocks.reshape(-1, period_s // BLOCK_S).max(axis=1)
    return np.sort(peaks[peaks >= active_w])[::-1]
