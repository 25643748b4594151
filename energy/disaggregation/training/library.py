"""Real runs of appliances, cut out of plug recordings, to be added to other homes' mains."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from energy.disaggregation.features import Watts
from energy.disaggregation.targets import SAMPLE_S
from energy.disaggregation.training.recordings import target_named
from energy.series.spans import Spans
from households.kinds import Kind

# A run is over this many watts, with pauses under these seconds, and has a peak and a length in seconds within these.
_RUNS: dict[Kind | None, tuple[float, int, float, tuple[int, int]]] = {
    Kind.KETTLE: (300, 5, 1000, (15, 600)),
    Kind.MICROWAVE: (60, 90, 700, (10, 1800)),
    Kind.DISHWASHER: (10, 1500, 1200, (1500, 14_400)),
    Kind.WASHING_MACHINE: (20, 600, 250, (1200, 14_400)),
    None: (25, 300, 30, (15, 20_000)),
}
_MOST_RUNS = 80
_MIXED = ("kitchen", "food")  # plugs that may have a kettle or a microwave on them


@dataclass(frozen=True, eq=False)
class Library:
    fridges: list[Watts]  # each a whole recording
    runs: dict[Kind | None, list[list[Watts]]]  # by kind, or None for every other load, and then by device


def library_of(recordings: Iterable[tuple[str, Watts]]) -> Library:
    fridges = []
    runs: dict[Kind | None, list[list[Watts]]] = defaultdict(list)
    for name, watts in recordings:
        kind, watts = target_named(name), watts[~np.isnan(watts)].clip(min=0)
        if kind is Kind.FRIDGE:
            # One that never rests cannot be told from the base load.
            if len(watts) and 0.1 < (watts > 30).mean() < 0.8:
                fridges.append(watts)
        elif not any(word in name for word in _MIXED) and (found := _runs(watts, *_RUNS[kind])):
            runs[kind].append(found[:: len(found) // _MOST_RUNS + 1])
    return Library(fridges, dict(runs))


def _runs(watts: Watts, on_w: float, pause_s: int, peak_w: float, lengths_s: tuple[int, int]) -> list[Watts]:
    spans = Spans.where(np.arange(len(watts) + 1), watts > on_w).bridged(pause_s // SAMPLE_S)
    spans = spans[(spans.lengths_s * SAMPLE_S >= lengths_s[0]) & (spans.lengths_s * SAMPLE_S <= lengths_s[1])]
    runs = (watts[max(start - 1, 0) : end + 1] for start, end in spans)
    return [run.copy() for run in runs if run.max() >= peak_w]
