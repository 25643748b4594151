"""What the network is taught: distinct pictures with clean labels, and how often to show each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.detection.cnn.drills import Drill, drill
from energy.detection.cnn.glitches import answerable, corrupted, repaired
from energy.detection.cnn.injection import injected
from energy.detection.cnn.inputs import Scale, Windows, aged, pictures, windows
from energy.detection.cnn.signal import Signal
from energy.detection.outline import Label
from energy.detection.thresholds import Thresholds

DRILLS = 300
# A picture is shown more the commoner it is, but far from in proportion: it is the rare ones that go wrong.
FREQUENCY_POWER = 0.5
LABEL_SHARES = (0.5, 0.06, 0.06, 0.18, 0.2)


@dataclass(frozen=True, eq=False)
class Examples:
    pictures: NDArray[np.float32]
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
        return cls(pictures(seen.keys[key], scale), label, counts[key, label].clip(max=100) ** FREQUENCY_POWER)

    @classmethod
    def joined(cls, parts: "list[Examples]") -> "Examples":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__dataclass_fields__))

    def rebalanced(self, total: float = 1) -> "Examples":
        now = np.bincount(self.labels, self.shares, len(Label))
        return Examples(
            self.pictures, self.labels, total * self.shares * np.take(LABEL_SHARES, self.labels) / now[self.labels]
        )


def versions(
    signal: Signal, limits: Thresholds, rng: np.random.Generator, skip_s: int = 0
) -> Iterator[tuple[Signal, NDArray[np.int8]]]:
    """A recording as it is, then with absences, overloads and faults added, each with its clean labels."""
    clean = repaired(signal, limits)
    yield signal, clean.rule_labels(limits)
    eventful = injected(clean, limits, rng, skip_s)
    yield corrupted(eventful, limits, rng), eventful.rule_labels(limits)


def examples(signal: Signal, limits: Thresholds, scale: Scale, rng: np.random.Generator) -> Examples:
    recorded = [
        Examples.of(windows(seen, limits, scale), answerable(labels, seen, limits), scale, rng, 10_000)
        for seen, labels in versions(signal, limits, rng)
    ]
    drilled = [_drilled(drill(rng), rng) for _ in range(DRILLS)]
    return Examples.joined(recorded + drilled).rebalanced()


def _drilled(one: Drill, rng: np.random.Generator) -> Examples:
    seen = windows(one.signal, one.limits, one.scale, one.unreliable)
    return Examples.of(Windows(aged(seen.keys, rng), seen.index), one.labels, one.scale, rng, 350)


def _commonest(counts: NDArray[np.int64], rng: np.random.Generator, most: int) -> NDArray[np.intp]:
    """A sample of the keys that occur, which favours the common."""
    present = np.flatnonzero(counts)
    return present[np.argsort(rng.exponential(size=len(present)) / counts[present])[:most]]
