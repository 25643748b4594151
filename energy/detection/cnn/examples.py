"""What the network is taught: distinct pictures with clean labels, and how often to show each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from energy.detection.cnn.drills import Drill, drill
from energy.detection.cnn.glitches import answerable, corrupted, repaired
from energy.detection.cnn.injection import injected
from energy.detection.cnn.inputs import UNSCALED, Keys, Scale, Windows, aged, pictures, windows
from energy.detection.cnn.signal import Signal
from energy.detection.outline import Label
from energy.detection.thresholds import Thresholds

# A picture is shown more the commoner it is, but far from in proportion: it is the rare ones that go wrong.
FREQUENCY_POWER = 0.5
LABEL_SHARES = (0.5, 0.06, 0.06, 0.18, 0.2)


@dataclass(frozen=True, eq=False)
class Pictures:
    """Each is drawn only when asked for, as it takes over twenty times the room of its key."""

    keys: Keys
    centres: NDArray[np.float32]

    def __getitem__(self, chosen: NDArray[np.intp]) -> NDArray[np.float32]:
        return pictures(self.keys[chosen], self.centres[chosen, None])


@dataclass(frozen=True, eq=False)
class Examples:
    keys: Keys
    centres: NDArray[np.float32]
    labels: NDArray[np.int8]
    shares: NDArray[np.float64]

    @classmethod
    def of(
        cls, seen: Windows, labels: NDArray[np.int8], scale: Scale, rng: np.random.Generator, most: int
    ) -> "Examples":
        """At most `most` distinct pictures of each label."""
        counts = np.bincount(seen.index * (len(Label) + 1) + labels + 1, minlength=len(seen.keys) * (len(Label) + 1))
        counts = counts.reshape(len(seen.keys), -1)[:, 1:]
        chosen = [_commonest(counts[:, label], rng, most) for label in Label]
        key, label = np.concatenate(chosen), np.repeat(np.arange(len(Label), dtype=np.int8), list(map(len, chosen)))
        centres = np.full(len(key), scale.centre, np.float32)
        return cls(seen.keys[key], centres, label, counts[key, label].clip(max=100) ** FREQUENCY_POWER)

    @classmethod
    def joined(cls, parts: "list[Examples]") -> "Examples":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__dataclass_fields__))

    @property
    def pictures(self) -> Pictures:
        return Pictures(self.keys, self.centres)

    def rebalanced(self) -> "Examples":
        now = np.bincount(self.labels, self.shares, len(Label))
        return replace(self, shares=self.shares * np.take(LABEL_SHARES, self.labels) / now[self.labels])


def versions(
    signal: Signal, limits: Thresholds, rng: np.random.Generator, skip_s: int = 0
) -> Iterator[tuple[Signal, NDArray[np.int8]]]:
    """A recording as it is, then with absences, overloads and faults added, each with its clean labels."""
    clean = repaired(signal, limits)
    yield signal, clean.rule_labels(limits)
    eventful = injected(clean, limits, rng, skip_s)
    yield corrupted(eventful, limits, rng), eventful.rule_labels(limits)


def examples(
    recordings: Sequence[tuple[Signal, Thresholds]], scale: Scale, drills: int, rng: np.random.Generator
) -> Examples:
    recorded = [
        Examples.of(windows(seen, limits, scale), answerable(labels, seen, limits), scale, rng, 10_000)
        for signal, limits in recordings
        for seen, labels in versions(signal, limits, rng)
    ]
    made_up = (drill(rng) for _ in range(drills))
    drilled = [_drilled(one, scale if scale == UNSCALED else one.scale, rng) for one in made_up]
    return Examples.joined(recorded + drilled).rebalanced()


def _drilled(one: Drill, scale: Scale, rng: np.random.Generator) -> Examples:
    seen = windows(one.signal, one.limits, scale, one.unreliable)
    return Examples.of(Windows(aged(seen.keys, rng), seen.index), one.labels, scale, rng, 350)


def _commonest(counts: NDArray[np.int64], rng: np.random.Generator, most: int) -> NDArray[np.intp]:
    """A sample of the keys that occur, which favours the common."""
    present = np.flatnonzero(counts)
    return present[np.argsort(rng.exponential(size=len(present)) / counts[present])[:most]]
