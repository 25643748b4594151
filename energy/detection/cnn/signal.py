"""What the detector reads: power and presence for every second of a period."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.detection.rules import apply_rules, runs
from energy.detection.thresholds import Thresholds
from energy.series.spans import Spans
from energy.series.trace import Quality, Trace

COARSEST_STEP_S = 10
_MARGIN_S = 60  # wider than a picture, and than the flips of presence that are repaired


def fine(power: Trace) -> NDArray[np.bool_]:
    """For each piece, whether it was read often enough for the detector."""
    return power.known & (power.quality != np.uint8(Quality.AVERAGED)) & (power.step_s <= COARSEST_STEP_S)


@dataclass(frozen=True, eq=False)
class Signal:
    """NaN is unknown. `empty` holds where nobody is there, and never for an appliance that may run alone."""

    power_w: NDArray[np.float32]
    empty: NDArray[np.bool_]

    @classmethod
    def of(cls, power: Trace, empty: Spans, *, needs_presence: bool) -> "Signal":
        power_w = np.repeat(np.where(fine(power), power.values, np.float32(np.nan)), power.lengths_s)
        absences = empty if needs_presence else Spans.of()
        return cls(power_w, mask_of(absences, power.start, power.end))

    @classmethod
    def joined(cls, parts: "list[Signal]") -> "Signal":
        return cls(np.concatenate([part.power_w for part in parts]), np.concatenate([part.empty for part in parts]))

    def __len__(self) -> int:
        return len(self.power_w)

    def __getitem__(self, seconds: slice) -> "Signal":
        return Signal(self.power_w[seconds], self.empty[seconds])

    @property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.power_w)

    @property
    def extent(self) -> slice:
        """From a little before the first reading to a little after the last. No label depends on what lies outside."""
        known = self.known
        return slice(max(int(known.argmax()) - _MARGIN_S, 0), len(self) - int(known[::-1].argmax()) + _MARGIN_S)

    def on(self, limits: Thresholds) -> NDArray[np.bool_]:
        return mask_of(runs(Trace.from_seconds(0, self.power_w), limits), 0, len(self))

    def rule_labels(self, limits: Thresholds) -> NDArray[np.int8]:
        outline, _ = apply_rules(Trace.from_seconds(0, self.power_w), spans_of(self.empty), limits, needs_presence=True)
        return outline.second_labels(0, len(self))


def spans_of(mask: NDArray[np.bool_]) -> Spans:
    turns = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return Spans(turns[::2], turns[1::2])


def mask_of(spans: Spans, start: int, end: int) -> NDArray[np.bool_]:
    edges = np.concatenate(([start], np.column_stack((spans.start, spans.end)).ravel().clip(start, end), [end]))
    return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))
