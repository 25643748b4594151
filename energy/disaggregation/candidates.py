"""What the network finds in one day of mains: each appliance's power, and its runs with how sure it is of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d
from scipy.special import expit

from energy.disaggregation import runtime
from energy.disaggregation.arrays import Arrays
from energy.disaggregation.features import Watts, features, slot_means
from energy.disaggregation.targets import (
    COARSEST_STEP_S,
    DAY_SLOTS,
    MARGIN_SLOTS,
    ON_ABOVE_W,
    SAMPLE_S,
    SAMPLES_A_SLOT,
    SLOT_S,
    TARGETS,
)
from energy.series.spans import Spans
from households.kinds import Kind

# Slots count from the day's start, and a run may begin before it or end after it.
RUN = np.dtype(
    [
        ("target", "u1"),
        ("start", "<i2"),
        ("end", "<i2"),
        ("on_slots", "<i2"),
        ("sureness", "<f4"),
        ("steps_w", "<f4", 2),  # how far the mains rose as it came to its full power, and fell as it left it
    ]
)


class _Shape(NamedTuple):
    pause_s: int  # the longest within a run
    faintest: float  # the least chance of a slot that is in a run
    share: float  # of its run's sureness, which a slot needs to count as on


_SHAPES = {
    Kind.FRIDGE: _Shape(60, 0.3, 0),
    Kind.KETTLE: _Shape(30, 0.2, 0.5),
    Kind.MICROWAVE: _Shape(90, 0.2, 0.5),
    Kind.DISHWASHER: _Shape(1200, 0.15, 0.45),
    Kind.WASHING_MACHINE: _Shape(900, 0.15, 0.45),
}
_FULL_SHARE = 0.5  # of its peak, from which a run is at its full power
_LONGEST_DROPOUT_S = 120
_SWITCH_SAMPLES = COARSEST_STEP_S // SAMPLE_S + 3  # the slowest meter spreads one switch over two readings


@dataclass(frozen=True, eq=False)
class Candidates(Arrays):
    runs: NDArray[np.void]
    watts: NDArray[np.float16]  # a row for each target and a column for each slot; NaN where the mains is unknown

    @property
    def known_s(self) -> int:
        return SLOT_S * int((~np.isnan(self.watts[0])).sum())

    def power_w(self, chosen: NDArray[np.bool_]) -> Watts:
        """Like `watts`, but of the chosen runs alone."""
        running = np.zeros(self.watts.shape, bool)
        for run in self.runs[chosen]:
            running[run["target"], max(run["start"], 0) : run["end"]] = True
        return self.watts.astype(np.float32) * running


def candidates(window_w: Watts, network: runtime.Network = runtime.shipped) -> Candidates:
    """`window_w` has the samples of a UTC day and of `MARGIN_SLOTS` on each side, NaN where unknown."""
    mains_w, bridged_w = slot_means(window_w), bridged(window_w)
    odds, watts = np.split(network(features(bridged_w)).T, 2)
    chances = expit(odds) * ~np.isnan(slot_means(bridged_w))
    rises_w, falls_w = _steps_w(bridged_w)
    watts = np.maximum(watts, 1.05 * np.array([*ON_ABOVE_W.values()])[:, None])
    drawn_w, runs = np.zeros_like(watts), []
    for row, kind in enumerate(TARGETS):
        for slots, sureness in _runs(chances[row], _SHAPES[kind]):
            drawn_w[row, slots] = watts[row, slots]
            first, last = slots[watts[row, slots] >= _FULL_SHARE * watts[row, slots].max()][[0, -1]]
            own_w = rises_w[first : first + 2].max(), falls_w[max(last - 1, 0) : last + 1].max()
            runs.append((row, slots[0] - MARGIN_SLOTS, slots[-1] + 1 - MARGIN_SLOTS, len(slots), sureness, own_w))
    watts = np.minimum(drawn_w, np.maximum(mains_w, 0))
    return Candidates(np.array(runs, RUN), watts[:, MARGIN_SLOTS:-MARGIN_SLOTS].astype(np.float16))


def _runs(chance: Watts, shape: _Shape) -> Iterator[tuple[NDArray[np.intp], float]]:
    """The slots in which each run that touches the day is on, and its sureness."""
    spans = Spans.where(np.arange(len(chance) + 1), chance > shape.faintest).bridged(shape.pause_s // SLOT_S + 1)
    for start, end in spans[(spans.end > MARGIN_SLOTS) & (spans.start < MARGIN_SLOTS + DAY_SLOTS)]:
        slots = start + np.flatnonzero(chance[start:end] > shape.faintest)
        # The quiet parts of a wash are seldom clear by themselves, so a run is judged by its clearer half.
        sureness = float(np.sort(chance[slots])[len(slots) // 2 :].mean())
        yield slots[chance[slots] > shape.share * sureness], sureness


def _steps_w(samples_w: Watts) -> Watts:
    """How far the mains has just risen in each slot, and how far it is about to fall."""
    known_w, half = np.nan_to_num(samples_w, nan=np.inf), _SWITCH_SAMPLES // 2
    lows_w = [minimum_filter1d(known_w, _SWITCH_SAMPLES, mode="nearest", origin=shift) for shift in (half, -half)]
    return np.nan_to_num(samples_w - lows_w).reshape(2, -1, SAMPLES_A_SLOT).max(axis=2)


def bridged(samples_w: Watts) -> Watts:
    """A brief dropout holds the reading before it, so that it does not look like the end of everything."""
    places = np.arange(len(samples_w))
    last_known = np.maximum.accumulate(np.where(np.isnan(samples_w), 0, places))
    return np.where(places - last_known <= _LONGEST_DROPOUT_S // SAMPLE_S, samples_w[last_known], samples_w)
