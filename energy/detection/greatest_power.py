"""An appliance's greatest power, learned from whole days of readings on the grid. Unknown readings are given as 0."""

from dataclasses import replace

import numpy as np

from energy.detection.evidence import (
    BLOCK_S,
    ENOUGH_DAYS,
    FINE_STEPS,
    GRID_S,
    METER_NOISE_W,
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

SETTING_S = 150
LASTING_S = 900  # a level that recurs and is held this long is a defrost or a way of working
FIRST_HEADROOM = 2.5  # over a level whose range has not yet been seen
LONG_MEANS_HEADROOM = 1.5


def active_max_w(watts: Watts, active_w: float, surge_s: int, profile: Profile) -> float | None:
    """Above every level that the appliance holds on several days, by more the less alike those days are."""
    blocks = np.sort(watts.reshape(-1, BLOCK_S // GRID_S))
    # An inrush fills one reading. A compressor's can reach a second, and it has no short bursts to overlook.
    held = blocks[:, -(3 if profile.cools else 2) - surge_s // GRID_S]
    peaks = _highest(held, DAY_S, active_w)
    lasting = np.partition(watts.reshape(-1, DAY_S // GRID_S), -LASTING_S // GRID_S)[:, -LASTING_S // GRID_S]
    # A television's one level is well known, so it takes a third day to show that something else shares its plug.
    recurring_w = float(np.sort(lasting)[: -1 if profile.has_settings or profile.cools else -2].max(initial=0))
    # No level is a fault that makes up a quarter of all use, and half an hour at least.
    working = np.sort(watts[watts >= active_w])[::-1]
    common_w = float(working[max(len(working) // 4, 1800 // GRID_S) :].max(initial=0))
    if len(peaks) < ENOUGH_DAYS:
        limit_w = _first_limit_w(held, working, active_w, max(common_w, recurring_w), profile)
        return limit_w and rounded(limit_w / OVERLOAD_SHARE, FINE_STEPS)

    faulty = days_apart(peaks, profile.jump, 0.4) if profile.jump else 0
    if recurring_w > profile.headroom * peaks[faulty]:
        faulty = 0
    rank = max(trusted_rank(len(peaks)), faulty)
    headroom = 2 if profile.varies and len(peaks) < SETTLED_DAYS else profile.headroom
    top_w = float(peaks[rank])
    limit_w = max(headroom * max(top_w, common_w), top_w + METER_NOISE_W)
    if profile.has_settings:
        scatter = top_w / float(peaks[min(2 * rank + 1, len(peaks) - 1)])
        # A setting is held for minutes, and may be chosen only twice in a month.
        settings = _highest(blocks[:, -SETTING_S // GRID_S], DAY_S, active_w)[max(1 + len(peaks) // 60, faulty) :]
        limit_w = max(limit_w, top_w * min(scatter**2, 1.5), headroom * float(settings.max(initial=0)))
    return rounded(limit_w / OVERLOAD_SHARE, FINE_STEPS)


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


def _first_limit_w(held: Watts, working: Watts, active_w: float, normal_w: float, profile: Profile) -> float | None:
    """Before there are days to compare, hours or single uses vote. A fault can lie across two of them."""
    if profile.jump is None or len(working) * GRID_S < 2 * SETTING_S:
        return None
    peaks = _highest(held, 3600, active_w)
    if len(peaks) <= 3 and not profile.cools:
        peaks = _highest(held, BLOCK_S, active_w)
    usual_w, top_w = float(working[len(working) // 2]), float(peaks[2:].max(initial=0))
    top_w = max(min(top_w, FIRST_HEADROOM * usual_w) if profile.steady else top_w, normal_w)
    if len(peaks) > 3 and not profile.has_settings:
        return max(max(profile.headroom, 1.25) * top_w, top_w + METER_NOISE_W)
    return max(FIRST_HEADROOM, profile.jump) * max(top_w, usual_w)


def _highest(blocks: Watts, period_s: int, active_w: float) -> Watts:
    """The greatest level of each period of use, greatest first."""
    peaks = blocks.reshape(-1, period_s // BLOCK_S).max(axis=1)
    return np.sort(peaks[peaks >= active_w])[::-1]
