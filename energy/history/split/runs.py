"""The times at which an appliance was running."""

from dataclasses import dataclass

import numpy as np

from energy.detection.outline import Flag
from energy.history import days
from energy.series.spans import DAY_S, Spans
from households.kinds import Kind
from households.models import Appliance

_PAUSES_S = {Kind.FRIDGE: 120, Kind.KETTLE: 60, Kind.MICROWAVE: 120, Kind.DISHWASHER: 1230, Kind.WASHING_MACHINE: 930}
_USUAL_PAUSE_S = 300


@dataclass(frozen=True)
class Run:
    start_s: int
    end_s: int
    energy_wh: float
    peak_w: float

    @property
    def duration_s(self) -> int:
        return self.end_s - self.start_s


def pause_s(kind: Kind) -> int:
    """A pause shorter than this is part of a run."""
    return _PAUSES_S.get(kind, _USUAL_PAUSE_S)


def runs_of(appliance: Appliance, start: int, end: int) -> list[Run]:
    """Those that overlap a period, oldest first, each followed for up to a day beyond it."""
    outline = days.outline(appliance.pk, start - DAY_S, end + DAY_S)
    spans = outline.where(Flag.ON).bridged(pause_s(Kind(appliance.kind)))
    spans = spans[(spans.end > start) & (spans.start < end)]
    places = Spans(np.searchsorted(outline.edges, spans.start), np.searchsorted(outline.edges, spans.end))
    energy_wh, peak_w = outline.stretches["energy_wh"], outline.stretches["peak_w"]
    return [
        Run(*times, float(energy_wh[first:after].sum()), float(np.nanmax(peak_w[first:after])))
        for times, (first, after) in zip(spans, places, strict=True)
    ]
