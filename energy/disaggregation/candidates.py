"""What the network finds in one day of mains: each appliance's power, and its runs with how sure it is of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from energy.disaggregation import runtime
from energy.disaggregation.arrays import Arrays
from energy.disaggregation.features import Watts, features, slot_means
from energy.disaggregation.targets import DAY_SLOTS, MARGIN_SLOTS, ON_ABOVE_W, SAMPLE_S, SLOT_S, TARGETS
from energy.series.spans import Spans
from households.kinds import Kind

# Slots count from the day's start, and a run may begin before it or end after it.
RUN = np.dtype(
    [("target", "u1"), ("start", "<i2"), ("end", "<i2"), ("on_slots", "<i2"), ("sureness", "<f4"), ("peak_w", "<f4")]
)

_PAUSES_S = {Kind.FRIDGE: 60, Kind.KETTLE: 30, Kind.MICROWAVE: 90, Kind.DISHWASHER: 1200, Kind.WASHING_MACHINE: 900}
# The quiet parts of a wash are seldom clear by themselves. Its run is judged by its clearer half.
_LEAST_ODDS = np.array([-0.7, 0, 0, -1, -1])
_LONGEST_DROPOUT_S = 120


@dataclass(frozen=True, eq=False)
class Candidates(Arrays):
    runs: NDArray[np.void]
    watts: NDArray[np.float16]  # a row for each target and a column for each slot; NaN where the mains is unknown

    @property
    def known_s(self) -> int:
        return SLOT_S * int((~np.isnan(self.watts[0])).sum())


def candidates(window_w: Watts, network: runtime.Network = runtime.shipped) -> Candidates:
    """`window_w` has the samples of a UTC day and of `MARGIN_SLOTS` on each side, NaN where unknown."""
    mains_w, bridged_w = slot_means(window_w), bridged(window_w)
    odds, watts = np.split(network(features(bridged_w)).T, 2)
    on = (odds > _LEAST_ODDS[:, None]) & ~np.isnan(slot_means(bridged_w))
    watts = np.where(on, np.maximum(watts, 1.05 * np.array([*ON_ABOVE_W.values()])[:, None]), 0)
    runs = [run for row in range(len(TARGETS)) for run in _runs(row, on[row], expit(odds[row]), watts[row])]
    # Together they cannot draw more than the mains did.
    watts = watts * np.minimum(np.maximum(mains_w, 0) / np.maximum(watts.sum(axis=0), 1), 1)
    return Candidates(np.array(runs, RUN), watts[:, MARGIN_SLOTS:-MARGIN_SLOTS].astype(np.float16))


def _runs(row: int, on: NDArray[np.bool_], chance: Watts, watts: Watts) -> list[tuple[float, ...]]:
    spans = Spans.where(np.arange(len(on) + 1), on).bridged(_PAUSES_S[TARGETS[row]] // SLOT_S + 1)
    runs: list[tuple[float, ...]] = []
    for start, end in spans[(spans.end > MARGIN_SLOTS) & (spans.start < MARGIN_SLOTS + DAY_SLOTS)]:
        inside = start + np.flatnonzero(on[start:end])
        place = start - MARGIN_SLOTS, end - MARGIN_SLOTS
        runs.append((row, *place, len(inside), np.sort(chance[inside])[len(inside) // 2 :].mean(), watts[inside].max()))
    return runs


def bridged(samples_w: Watts) -> Watts:
    """A brief dropout holds the reading before it, so that it does not look like the end of everything."""
    places = np.arange(len(samples_w))
    last_known = np.maximum.accumulate(np.where(np.isnan(samples_w), 0, places))
    return np.where(places - last_known <= _LONGEST_DROPOUT_S // SAMPLE_S, samples_w[last_known], samples_w)
