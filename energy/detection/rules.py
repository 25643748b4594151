"""The five-category rules, applied to a whole trace at once."""

from dataclasses import dataclass

import numpy as np

from energy.detection.outline import STRETCH, Flag, Outline
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Seconds, Spans, all_edges
from energy.series.trace import Quality, Trace

COARSEST_UNBROKEN_S = 300


@dataclass(frozen=True)
class RuleState:
    """All that the rules need to know of the second before a trace."""

    seen: bool = False  # it had a reading of an instant, so a switch can follow
    on_since: int | None = None


UNSEEN = RuleState()


def runs(power: Trace, limits: Thresholds, *, was_on: bool = False) -> Spans:
    """When the appliance is on: from the least active power until standby, or until a second with no reading."""
    # Limits are rounded as readings are, so that a reading equal to a limit compares as equal.
    rises = power.values >= np.float32(limits.active_min_w)
    deciding = np.flatnonzero(rises | ~(power.values > np.float32(limits.standby_max_w)))
    edges = np.concatenate(([power.start], power.edges[deciding], [power.end]))
    spans = Spans.where(edges, np.append(was_on, rises[deciding]))
    return spans[spans.lengths_s > 0]


def apply_rules(
    power: Trace,
    empty: Spans,
    limits: Thresholds,
    *,
    needs_presence: bool,
    before: RuleState = UNSEEN,
    occupied: Spans | None = None,
) -> tuple[Outline, list[RuleState]]:
    """The outline of a trace, and the state at each midnight UTC within it and at its end."""
    midnights = np.arange(power.start // DAY_S + 1, (power.end - 1) // DAY_S + 1) * DAY_S
    day_ends = np.append(midnights, power.end)

    known = power.where(power.known)
    averaged = power.where(power.known & (power.quality == np.uint8(Quality.AVERAGED)))
    coarse = averaged & power.where(power.step_s > COARSEST_UNBROKEN_S) if len(averaged) else averaged
    seen = known - averaged
    on = runs(power, limits, was_on=before.on_since is not None)
    on_since = on.start.copy()
    turned_on, turned_off = on.start, on.end[on.end < power.end]
    if before.on_since is not None and len(on) and on.start[0] == power.start:
        on_since[0], turned_on = before.on_since, on.start[1:]
    elif before.on_since is not None:
        turned_off = np.append(power.start, turned_off)

    def switches(at: Seconds) -> Spans:
        at = at[seen.contain(at) & np.where(at == power.start, before.seen, seen.contain(at - 1))]
        return Spans(at, at + 1)

    conditions = {
        Flag.KNOWN: known,
        Flag.ON: on,
        Flag.EMPTY: empty,
        Flag.SWITCH_ON: switches(turned_on),
        Flag.SWITCH_OFF: switches(turned_off),
        Flag.AVERAGED: averaged,
        Flag.COARSE: coarse,
    }
    if occupied:
        conditions[Flag.OCCUPIED] = occupied
    if limits.overload_w is not None:
        conditions[Flag.HIGH] = power.where(power.values >= np.float32(limits.overload_w))
    if limits.max_run_minutes is not None:
        late = Spans(np.maximum(on_since + int(round(limits.max_run_minutes * 60, 6)), on.start), on.end)
        conditions[Flag.LONG] = late[late.lengths_s > 0] - coarse
    if needs_presence:
        conditions[Flag.VACANT] = (on & empty) - _partly_attended(power, empty, averaged, day_ends)

    run = np.searchsorted(on.start, day_ends - 1, "right") - 1
    states = [
        RuleState(bool(was_seen), int(on_since[index]) if was_on else None)
        for was_seen, was_on, index in zip(seen.contain(day_ends - 1), on.contain(day_ends - 1), run, strict=True)
    ]
    return outline_of(power, conditions, day_ends), states


def outline_of(power: Trace, conditions: dict[int, Spans], day_ends: Seconds) -> Outline:
    """Cut a trace wherever a condition starts or ends, and measure each stretch."""
    turns = [bound for spans in conditions.values() for bound in (spans.start, spans.end)]
    edges = all_edges(np.concatenate([[power.start], day_ends, *turns]).clip(power.start, power.end))
    stretches = np.zeros(len(edges) - 1, STRETCH)
    stretches["length_s"] = np.diff(edges)
    stretches["flags"] = sum(flag * spans.contain(edges[:-1]) for flag, spans in conditions.items())
    stretches["filled_s"] = power.integral(power.quality == np.uint8(Quality.FILLED), edges)
    stretches["energy_wh"] = power.energy_wh(edges)
    stretches["peak_w"] = power.extreme(np.fmax, edges)
    return Outline(power.start, stretches)


def _partly_attended(power: Trace, empty: Spans, averaged: Spans, day_ends: Seconds) -> Spans:
    """Intervals of a mean with someone perhaps there for a part: all their energy may have been used then."""
    if not len(averaged):
        return averaged
    edges = all_edges(power.edges, day_ends)
    leaving, returning = np.append(empty.start, power.end), np.append(empty.end, power.end)
    absence = np.searchsorted(returning, edges[:-1], "right").clip(max=len(empty))
    return averaged & Spans.where(edges, (leaving[absence] > edges[:-1]) | (returning[absence] < edges[1:]))
