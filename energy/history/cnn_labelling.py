"""Running an appliance's CNN over its stored readings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from numpy.typing import NDArray

from energy.detection.cnn.detector import Detector, shipped
from energy.detection.cnn.inputs import AHEAD_S, memory_s
from energy.detection.cnn.labelling import label
from energy.detection.cnn.signal import COARSEST_STEP_S, Signal
from energy.detection.thresholds import Thresholds
from energy.history.models import Day, LabelledDay
from energy.history.occupancy import Occupancy
from energy.series import store
from energy.series.spans import DAY_S
from households.models import Appliance
from households.roles import Role

SHIPPED_VERSION = 0


def fine_days() -> QuerySet[Day]:
    """The days that the CNN labels: those of single appliances, with readings close enough together."""
    return Day.objects.filter(appliance__in=Appliance.objects.filter(role=Role.APPLIANCE), step_s__lte=COARSEST_STEP_S)


def labels_of_day() -> QuerySet[LabelledDay]:
    """For a query on days: each one's stored labels, if they were made from its present readings and settings."""
    return LabelledDay.objects.filter(
        appliance=OuterRef("appliance"), day=OuterRef("day"), revision=OuterRef("revision")
    )


def unlabelled_days(appliance: Appliance) -> QuerySet[Day]:
    current = labels_of_day().filter(version=version_in_use(appliance))
    return fine_days().filter(appliance=appliance).exclude(Exists(current))


def version_in_use(appliance: Appliance) -> int:
    return appliance.cnn_versions.adopted().values_list("number", flat=True).first() or SHIPPED_VERSION


def detector_of(appliance: Appliance, version: int) -> Detector:
    if version == SHIPPED_VERSION:
        return shipped()
    return Detector.from_bytes(bytes(appliance.cnn_versions.get(number=version).weights))


def days_affected(first: int, last: int, limits: Thresholds) -> range:
    """The days whose labels can depend on the readings of these."""
    return range(first - 1, last + 2 + memory_s(limits) // DAY_S)


def signal_of(appliance: Appliance, start: int, end: int) -> Signal:
    occupancy = Occupancy(appliance.household)
    step_s = store.WINDOW_DAYS * DAY_S
    periods = [(at, min(at + step_s, end)) for at in range(start, end, step_s)]
    return Signal.joined(
        [
            Signal.of(
                store.trace(appliance.pk, *period),
                occupancy.empty(appliance, *period),
                needs_presence=appliance.attended,
            )
            for period in periods
        ]
    )


@dataclass(frozen=True, eq=False)
class Labelled:
    """Whole days. `signal` begins `past_s` before them."""

    start: int
    end: int
    labels: NDArray[np.int8]
    signal: Signal
    past_s: int

    def days(self) -> Iterator[tuple[int, slice]]:
        """Each day, and its place among the labels."""
        return (((self.start + at) // DAY_S, slice(at, at + DAY_S)) for at in range(0, len(self.labels), DAY_S))


def label_days(appliance: Appliance, detector: Detector, limits: Thresholds, days: Iterable[int]) -> Iterator[Labelled]:
    """Label these days, a few at a time. A day's labels do not depend on which others are asked for."""
    past_s = memory_s(limits)
    for start, end in store.windows(sorted(days)):
        signal = signal_of(appliance, start - past_s, end + AHEAD_S)
        yield Labelled(start, end, label(detector, signal, limits, skip_s=past_s)[: end - start], signal, past_s)
