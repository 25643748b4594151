"""Made-up recordings, dense with the turns that a real appliance takes once a month or never."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from energy.detection.cnn.glitches import answerable, corrupted, repaired, steady_dips
from energy.detection.cnn.inputs import Scale, Zone
from energy.detection.cnn.signal import Signal, mask_of
from energy.detection.outline import UNLABELLED, Label
from energy.detection.thresholds import Thresholds

STRETCHES = 400
_ZONE_SHARES = {
    Zone.UNKNOWN: 0.04,
    Zone.ZERO: 0.16,
    Zone.STANDBY: 0.12,
    Zone.BETWEEN: 0.2,
    Zone.ACTIVE: 0.38,
    Zone.HIGH: 0.1,
}
_DRILL_GLITCH_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Drill:
    signal: Signal
    labels: NDArray[np.int8]
    limits: Thresholds
    scale: Scale
    unreliable: NDArray[np.bool_]


def drill(rng: np.random.Generator) -> Drill:
    """Each has thresholds of its own, so that a model stays sound when its appliance's are changed."""
    standby_w = _log_uniform(rng, 1, 20)
    active_w = standby_w + _log_uniform(rng, 1, 30)
    most_w = active_w * _log_uniform(rng, 2, 30)
    limits = Thresholds(float(standby_w), float(active_w), float(most_w), float(_log_uniform(rng, 1, 15)))
    power_w = _power(rng, limits)
    signal = Signal(power_w, _absences(rng, len(power_w)))
    unreliable = np.full(len(signal), rng.random() < 0.4)
    signal = repaired(signal, limits, unreliable)
    labels = signal.rule_labels(limits)
    faulty = corrupted(signal, limits, rng, _DRILL_GLITCH_SHARE)
    dropouts = unreliable | mask_of(steady_dips(faulty.power_w, limits), 0, len(signal))
    seen = Signal(np.where(dropouts, faulty.power_w, signal.power_w), (signal, faulty)[rng.integers(2)].empty)
    labels = np.where(_early_overrun(signal, labels, limits), UNLABELLED, answerable(labels, seen, limits, unreliable))
    max_w = float(most_w * _log_uniform(rng, 0.4, 3))
    return Drill(seen, labels, limits, Scale(0, max_w * rng.uniform(0, 0.8) ** 2, max_w), unreliable)


def _early_overrun(signal: Signal, labels: NDArray[np.int8], limits: Thresholds) -> NDArray[np.bool_]:
    """Seconds of a run that is too long if timed from standby, as the network must, but not yet by the rules."""
    from_standby = signal.rule_labels(replace(limits, active_min_w=limits.standby_max_w * 1.0001))
    return signal.on(limits) & (from_standby == Label.OVERLOAD) & np.isin(labels, (Label.GOOD, Label.VACANCY))


def _power(rng: np.random.Generator, limits: Thresholds) -> NDArray[np.float32]:
    assert limits.overload_w is not None
    bounds = np.array([np.nan, 0, 0, limits.standby_max_w, limits.active_min_w, limits.overload_w, 0])
    bounds[-1] = 1.5 * limits.overload_w
    shares = np.array(list(_ZONE_SHARES.values()))
    if rng.random() < 0.4:  # long runs
        shares[: Zone.BETWEEN] /= 4
    zones = rng.choice(len(Zone), STRETCHES, p=shares / shares.sum())
    zones[1:][(zones[1:] == Zone.BETWEEN) & (zones[:-1] == Zone.BETWEEN)] = Zone.ACTIVE
    lasting = rng.random(STRETCHES) < rng.uniform(0.2, 0.7)
    lengths_s = np.where(lasting, _log_uniform(rng, 5, 150, STRETCHES), _log_uniform(rng, 1, 5, STRETCHES))
    between = np.flatnonzero(zones == Zone.BETWEEN)
    lengths_s[[*rng.choice(between, 2), *rng.choice(STRETCHES, 2)]] = _log_uniform(rng, 100, 2000, 4)
    # The look-backs cannot order a brief run and a brief standby long ago. Such an appliance is mostly still on.
    rising = between[zones[between - 1] < Zone.BETWEEN]
    lengths_s[rising - 1] = np.maximum(lengths_s[rising - 1], lengths_s[rising] / 2)
    zone, height, noise = (
        np.repeat(values, lengths_s.astype(int))
        for values in (zones, rng.random(STRETCHES), rng.choice([0, 0, 0.05, 0.2, 0.5], STRETCHES))
    )
    height = (height + noise * rng.standard_normal(len(zone))).clip(0.01, 0.99)
    return (bounds[zone] + height * (bounds[zone + 1] - bounds[zone])).astype(np.float32)


def _absences(rng: np.random.Generator, size: int) -> NDArray[np.bool_]:
    turns = np.cumsum(_log_uniform(rng, 8, 2000, size // 8 + 1))
    return np.searchsorted(turns, np.arange(size)) % 2 == rng.integers(2)


def _log_uniform(rng: np.random.Generator, least: float, most: float, size: int | None = None) -> NDArray[np.float64]:
    return np.exp(rng.uniform(np.log(least), np.log(most), size))
