"""Sensor glitches taken out of an outline before alerts are read off it. Energy and overloads are untouched."""

import numpy as np

from energy.detection.cnn.glitches import LONGEST_DIP_S, LONGEST_FLIP_S
from energy.detection.habits import LONGEST_HABIT_S, between, covered_s
from energy.detection.outline import Flag, Outline
from energy.detection.thresholds import Thresholds
from energy.series.spans import Spans, all_edges

# A flip is at most this share of the absences on its two sides. Presence that comes and goes more is real.
_FLIP_SHARE = 0.1


def mended(outline: Outline, limits: Thresholds) -> Outline:
    """The outline with each run carried across brief readings of zero, and each absence across brief presence."""
    on, vacant = outline.where(Flag.ON), outline.where(Flag.VACANT)
    dips, flips = _dips(outline, on), _flips(outline.where(Flag.EMPTY)) if len(vacant) else Spans.of()
    if not len(dips) and not len(flips):
        return outline
    on, empty, pauses = on | dips, outline.where(Flag.EMPTY) | flips, between(vacant)
    conditions = {
        Flag.ON: on,
        Flag.SWITCH_OFF: outline.where(Flag.SWITCH_OFF) - dips,
        Flag.SWITCH_ON: outline.where(Flag.SWITCH_ON) - Spans(dips.end, dips.end + 1),
        Flag.EMPTY: empty,
        Flag.OCCUPIED: outline.where(Flag.OCCUPIED) - flips,
        Flag.VACANT: vacant | pauses[covered_s(pauses, dips | flips) == pauses.lengths_s],
    }
    # A longer run may have begun before the outline does.
    if limits.max_run_minutes is not None and (longest_s := round(60 * limits.max_run_minutes)) <= LONGEST_HABIT_S:
        long = on[on.lengths_s > longest_s]
        late = Spans(long.start + longest_s, long.end) - outline.where(Flag.COARSE)
        conditions[Flag.LONG] = outline.where(Flag.LONG) | late
    return reflagged(outline, conditions)


def reflagged(outline: Outline, conditions: dict[int, Spans]) -> Outline:
    """The outline with these flags set anew. A stretch that is cut shares out its energy by time."""
    before = outline.edges
    turns = [bound for spans in conditions.values() for bound in (spans.start, spans.end)]
    edges = all_edges(np.concatenate([before, *turns]).clip(before[0], before[-1]))
    stretches = outline.stretches[np.searchsorted(before, edges[:-1], "right") - 1]
    shares = np.diff(edges) / stretches["length_s"]
    stretches["length_s"] = np.diff(edges)
    stretches["filled_s"] = np.rint(shares * stretches["filled_s"])
    stretches["energy_wh"] *= shares
    kept = stretches["flags"] & ~np.uint16(sum(conditions))
    stretches["flags"] = kept + sum(flag * spans.contain(edges[:-1]) for flag, spans in conditions.items())
    return Outline(outline.start, stretches)


def _dips(outline: Outline, on: Spans) -> Spans:
    breaks = between(on)
    breaks = breaks[breaks.lengths_s <= LONGEST_DIP_S]
    if not len(breaks):
        return breaks
    zero = Spans.where(outline.edges, outline.stretches["peak_w"] == 0)
    return breaks[covered_s(breaks, zero) == breaks.lengths_s]


def _flips(empty: Spans) -> Spans:
    returns, around_s = between(empty), empty.lengths_s[:-1] + empty.lengths_s[1:]
    return returns[returns.lengths_s <= np.minimum(2 * LONGEST_FLIP_S, _FLIP_SHARE * around_s)]
