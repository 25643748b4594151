"""An appliance's runs: each wash, dry, charge or other use, with its pauses."""

from dataclasses import dataclass

import numpy as np

from energy.detection import rules
from energy.detection.habits import LONGEST_DROPOUT_S, PAUSE_S, between, covered_s, joined
from energy.detection.outline import Flag, Outline
from energy.detection.profiles import PROFILES
from energy.detection.thresholds import Thresholds
from energy.series.spans import Spans
from energy.series.trace import Trace
from households.kinds import Kind

# For each kind that follows a programme, the longest that its drum or pump stands still while it is working.
PROGRAMMES = {Kind.WASHING_MACHINE: 45, Kind.DISHWASHER: 45, Kind.DRYER: 12}
SOAK_S = 2100  # a programme that has run for less than `_EARLY_S` may pause for this long
_EARLY_S = 1800
_PAUSES_S = {
    **{Kind.FRIDGE: 120, Kind.FREEZER: 120, Kind.KETTLE: 60, Kind.MICROWAVE: 120},
    **{Kind.DISHWASHER: 1230, Kind.WASHING_MACHINE: 930, Kind.CAR_CHARGER: 930},
}
_DISPLAY_W = 12  # a programme's display and door lock draw less
_SHORTEST_WORK_S = 90  # a tumble against creases is briefer
_LEAD_IN_S = 300  # a programme starts with brief draining and filling
_LEAST_PROGRAMME_WH = 15


@dataclass(frozen=True)
class Run:
    start_s: int
    end_s: int
    energy_wh: float  # of its known seconds
    peak_w: float
    known_s: int
    finished: bool  # later readings show that it is over, and not only pausing

    @property
    def duration_s(self) -> int:
        return self.end_s - self.start_s

    @property
    def coverage(self) -> float:
        return self.known_s / self.duration_s

    @property
    def incomplete(self) -> bool:
        return self.coverage < 0.98


def pause_s(kind: Kind) -> int:
    """Give the length of the pause that ends a run."""
    return _PAUSES_S.get(kind) or max(PROFILES[kind].thermostat_rest_s, PAUSE_S)


def outline_for_runs(power: Trace, limits: Thresholds, kind: Kind) -> Outline:
    """Outline readings so that a programme's lit display counts as off, which the stored outline cannot show."""
    on = rules.runs(power, limits, was_on=False)
    if kind in PROGRAMMES:
        on &= power.where(power.values >= _DISPLAY_W)
    return rules.outline_of(power, {Flag.KNOWN: power.where(power.known), Flag.ON: on}, np.array([power.end]))


def find_runs(outline: Outline, kind: Kind) -> list[Run]:
    """Find the runs, oldest first. A programme's ends with its last sustained work, whatever tumbling follows."""
    on, known = outline.where(Flag.ON), outline.where(Flag.KNOWN)
    work = on
    if kind in PROGRAMMES:
        work = on.bridged(PROGRAMMES[kind])
        work = work[work.lengths_s >= _SHORTEST_WORK_S]
    if not len(work):
        return []
    spans, over = _across_pauses(work, known, kind)
    if kind in PROGRAMMES:
        earliest = np.maximum(spans.start - _LEAD_IN_S, np.append(0, spans.end[:-1]))
        spans = Spans(on.start[np.searchsorted(on.start, earliest)], spans.end)
    first, after = np.searchsorted(outline.edges, [spans.start, spans.end])
    energy_wh, peak_w = outline.stretches["energy_wh"], outline.stretches["peak_w"]
    runs = [
        Run(*times, float(energy_wh[a:b].sum(dtype=float)), float(np.fmax.reduce(peak_w[a:b])), known_s, finished)
        for times, a, b, known_s, finished in zip(
            spans, first, after, covered_s(spans, known).tolist(), over, strict=True
        )
    ]
    return [run for run in runs if kind not in PROGRAMMES or run.energy_wh >= _LEAST_PROGRAMME_WH]


def _across_pauses(work: Spans, known: Spans, kind: Kind) -> tuple[Spans, list[bool]]:
    """Join work into runs, and tell of each whether it was seen to end. A dropout is no evidence that it did."""
    gaps = between(work)
    pauses = Spans(work.end, np.append(gaps.end, known.end[-1]))
    seen_s = covered_s(Spans(pauses.start, np.minimum(pauses.end, pauses.start + LONGEST_DROPOUT_S + SOAK_S)), known)
    ends, over, began = np.zeros(len(work), bool), [], work.start[0]
    for index in [*np.flatnonzero(gaps.lengths_s >= pause_s(kind)), len(work) - 1]:
        early = kind in PROGRAMMES and kind is not Kind.DRYER and work.end[index] - began < _EARLY_S
        finished = bool(seen_s[index] >= (SOAK_S if early else pause_s(kind)))
        if finished or index == len(work) - 1 or gaps.lengths_s[index] > LONGEST_DROPOUT_S:
            ends[index], began = True, pauses.end[index]
            over.append(finished)
    return joined(work, ~ends[:-1]), over
