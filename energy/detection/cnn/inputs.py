"""The picture that the network sees of each second: a row for each input, a column for each second around it.

A picture is first a short key. Most seconds share their key with many others, and each is judged once.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from energy.detection.cnn.glitches import FLAKY_MEMORY_S, LONGEST_DIP_S, STEADY_SHARE, flaky, steady_dips
from energy.detection.cnn.signal import Signal, mask_of, spans_of
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Spans

BEHIND_S = 6
AHEAD_S = 5
COLUMNS = BEHIND_S + 1 + AHEAD_S
LEVELS = 16
LONGEST_TIMED_RUN_S = 31 * DAY_S
# The distant past is summed up over look-backs from a second to a day, which fill a few rows column by column.
HORIZON_ROWS = 3
HORIZONS_S = np.append([1, 2, 3, 4], np.geomspace(6, DAY_S, HORIZON_ROWS * COLUMNS - 4).round()).astype(int)

_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)

Keys = NDArray[np.uint16]


class Zone(IntEnum):
    """Where a reading lies among the thresholds."""

    UNKNOWN = 0
    ZERO = 1
    STANDBY = 2
    BETWEEN = 3
    ACTIVE = 4
    HIGH = 5


@dataclass(frozen=True)
class Scale:
    """The terms of normalised power, (P - mean) / (max - min), which is kept to `LEVELS` steps."""

    min_w: float
    mean_w: float
    max_w: float

    @classmethod
    def of(cls, power_w: NDArray[np.float32], limits: Thresholds) -> "Scale":
        known = power_w[~np.isnan(power_w)]
        # One spike must not squeeze every other reading into a single step.
        least, most = float(known.min()), float(np.quantile(known, 0.9999))
        return cls(least, float(known.mean()), max(most, 2 * limits.active_min_w, least + 1))

    def levels(self, power_w: NDArray[np.float32]) -> NDArray[np.uint8]:
        steps = (power_w - np.float32(self.min_w)) * np.float32(LEVELS / (self.max_w - self.min_w))
        return np.fmin(np.fmax(steps, 0), LEVELS - 1).astype(np.uint8)

    @property
    def centre(self) -> float:
        """Where the mean lies between the least and the most, from 0 to 1."""
        return (self.mean_w - self.min_w) / (self.max_w - self.min_w)


# For a network that serves any appliance: every reading is on one step, so only the thresholds place it.
UNSCALED = Scale(0, 0, np.inf)


@dataclass(frozen=True, eq=False)
class Windows:
    """Distinct `keys`, and for each second the index of its own."""

    keys: Keys
    index: NDArray[np.intp]


def memory_s(limits: Thresholds) -> int:
    """How much of the past a second's picture is made from."""
    run_s = round((limits.max_run_minutes or 0) * 60)
    return FLAKY_MEMORY_S + min(max(int(HORIZONS_S[-1]), run_s), LONGEST_TIMED_RUN_S) + COLUMNS


def windows(
    signal: Signal, limits: Thresholds, scale: Scale, unreliable: NDArray[np.bool_] | None = None, *, skip_s: int = 0
) -> Windows:
    """The first `skip_s` seconds get none, and are only the past of the others."""
    power_w, size = signal.power_w, len(signal) - skip_s
    zones = _zones(power_w, limits)
    if unreliable is None:
        unreliable = flaky(power_w, limits)
    near = slice(max(skip_s - BEHIND_S - 1, 0), None)
    codes = _quantised(power_w[near], zones[near]) << 8
    codes |= scale.levels(power_w[near]) << 4 | zones[near] << 1 | signal.empty[near]
    codes = np.pad(codes, (BEHIND_S, AHEAD_S))[skip_s - near.start :]

    since_standby_s = _time_since(_standby(zones, steady_dips(power_w, limits), unreliable), skip_s, at_start=0)
    since_peak_s = _time_since(zones >= np.uint8(Zone.ACTIVE), skip_s, at_start=int(HORIZONS_S[-1]) + 1)
    longest_s = np.inf if limits.max_run_minutes is None else int(round(limits.max_run_minutes * 60, 6))
    past = [_horizon(since_standby_s), _horizon(since_peak_s), since_standby_s >= longest_s + 1, unreliable[skip_s:]]

    # A key is built only where it can differ from that of the second before.
    turns = codes[1:] != codes[:-1]
    fresh = np.zeros(size, bool)
    for column in range(COLUMNS):
        fresh[1:] |= turns[column : column + size - 1]
    for row in past:
        fresh[1:] |= row[1:] != row[:-1]
    fresh[0] = True
    at = np.flatnonzero(fresh)
    keys, index = distinct(np.column_stack([sliding_window_view(codes, COLUMNS)[at], *(row[at] for row in past)]))
    return Windows(keys, np.repeat(index, np.diff(at, append=size)))


def distinct(keys: Keys) -> tuple[Keys, NDArray[np.intp]]:
    """The distinct rows, and the index of each row among them."""
    # Sorting rows as a few 64-bit words is several times faster than numpy's unique over an axis. Sorting their hashes
    # is faster again, and leaves few to be put in order.
    words = np.pad(keys, ((0, 0), (0, -keys.shape[1] % 4))).view(np.uint64)
    hashes = np.zeros(len(words), np.uint64)
    for column in words.T:
        hashes = (hashes ^ hashes >> 29 ^ column) * _HASH_FACTOR
    most, among_most = _one_of_each(words, np.argsort(hashes))
    chosen, among_chosen = _one_of_each(words[most], np.lexsort(words[most].T))
    return keys[most[chosen]], among_chosen[among_most]


def _one_of_each(words: NDArray[np.uint64], order: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Taken in this order, the rows that differ from the one before, and each row's index among those."""
    ordered = words.take(order, axis=0)
    first = np.append(True, np.logical_or.reduce([column[1:] != column[:-1] for column in ordered.T]))
    index = np.empty(len(words), np.intp)
    index[order] = np.cumsum(first) - 1
    return order[first], index


def aged(keys: Keys, rng: np.random.Generator) -> Keys:
    """With what lies before each window moved further back at random, in the same order: hours, from minutes."""
    keys = keys.copy()
    horizons = keys[:, COLUMNS : COLUMNS + 2]
    old = horizons > np.searchsorted(HORIZONS_S, 2 * BEHIND_S)
    oldest = horizons > horizons[:, ::-1]
    for moved in (old, old & oldest):
        room = len(HORIZONS_S) - horizons.max(1, keepdims=True)
        horizons += (moved * rng.integers(room + 1) * rng.integers(2, size=room.shape)).astype(np.uint16)
    return keys


def pictures(keys: Keys, centre: float | NDArray[np.float32]) -> NDArray[np.float32]:
    """An array of (key, column, row). `centre` is that of the keys' scale, or a column with each one's."""
    codes = keys[:, :COLUMNS]
    levels, zones = codes >> 4 & 15, codes >> 1 & 7
    standby_horizon, peak_horizon, too_long, unreliable = keys[:, COLUMNS:].T[:, :, None]
    horizons = np.arange(len(HORIZONS_S)).reshape(HORIZON_ROWS, COLUMNS)
    rows = [
        (levels + np.float32(0.5)) / LEVELS - centre,  # normalised power
        np.array([0, 1, -1], np.float32)[codes >> 8],  # quantised power
        zones == Zone.UNKNOWN,
        zones == Zone.ZERO,
        zones >= Zone.BETWEEN,
        zones >= Zone.ACTIVE,
        zones >= Zone.HIGH,
        codes & 1,  # nobody is there
        *(horizon >= peak_horizon for horizon in horizons),  # the peak over that look-back was an active power
        *(horizon >= standby_horizon for horizon in horizons),  # the time since standby is within it
        too_long,
        unreliable,
        np.arange(COLUMNS) == BEHIND_S,  # pooling would otherwise blur which second is being judged
    ]
    picture = np.empty((len(keys), COLUMNS, len(rows)), np.float32)
    for number, row in enumerate(rows):
        picture[:, :, number] = row
    return picture


def _zones(power_w: NDArray[np.float32], limits: Thresholds) -> NDArray[np.uint8]:
    zones = np.full(len(power_w), Zone.STANDBY, np.uint8)
    zones[power_w == 0] = Zone.ZERO
    zones[power_w > np.float32(limits.standby_max_w)] = Zone.BETWEEN
    zones[power_w >= np.float32(limits.active_min_w)] = Zone.ACTIVE
    if limits.overload_w is not None:
        zones[power_w >= np.float32(limits.overload_w)] = Zone.HIGH
    zones[np.isnan(power_w)] = Zone.UNKNOWN
    return zones


def _quantised(power_w: NDArray[np.float32], zones: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """The sign of the change: 1 for a rise, 2 for a fall, and 0 for noise, which would make every picture distinct."""
    before, after = power_w[:-1], power_w[1:]
    above_standby = np.maximum(zones[:-1], zones[1:]) > np.uint8(Zone.STANDBY)
    signs = np.zeros(len(power_w), np.uint16)
    signs[1:][above_standby & (before < (1 - STEADY_SHARE) * after)] = 1
    signs[1:][above_standby & (after < (1 - STEADY_SHARE) * before)] = 2
    return signs


def _standby(zones: NDArray[np.uint8], dropouts: Spans, unreliable: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Readings of standby, and gaps. From a flaky meter, a drop to zero counts only once it has lasted."""
    zeros = spans_of(zones == np.uint8(Zone.ZERO))
    zeros = zeros[unreliable[zeros.start] & (zones[np.maximum(zeros.start - 1, 0)] > Zone.STANDBY)]
    doubted = Spans(zeros.start, np.minimum(zeros.end, zeros.start + LONGEST_DIP_S))
    return (zones <= np.uint8(Zone.STANDBY)) & ~mask_of(doubted | dropouts, 0, len(zones))


def _time_since(happened: NDArray[np.bool_], skip_s: int, *, at_start: int) -> NDArray[np.int32]:
    """For each second from `skip_s` on, how long ago it last happened, leaving that second itself out."""
    ends, first = spans_of(happened).end, max(skip_s, 1)
    lasted_s = np.diff(np.concatenate(([0], ends, [len(happened)])).clip(skip_s))
    since_s = np.arange(skip_s, len(happened), dtype=np.int32)
    since_s -= (np.append(-at_start, ends) - 1).astype(np.int32).repeat(lasted_s)
    since_s[first - skip_s :][happened[first - 1 : -1]] = 1
    return since_s


_HORIZON_OF = np.searchsorted(HORIZONS_S, np.arange(HORIZONS_S[-1] + 2)).astype(np.uint8)


def _horizon(since_s: NDArray[np.int32]) -> NDArray[np.uint8]:
    """The shortest of `HORIZONS_S` that reaches so far back."""
    return _HORIZON_OF.take(since_s, mode="clip")
