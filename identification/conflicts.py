"""Finding the examples that contradict a name: the same load, as far as can be told, taught under another."""

from collections.abc import Iterable

import numpy as np

from households.models import Household
from identification.methods.likeness import SAME_WITHIN, Fingerprints, unlikeness
from identification.models import Capture, Example
from identification.waveform import stored

# A heater with a lamp is meant to be like the heater, so names that share a part conflict only if all but identical.
_RELATED_WITHIN = 0.5


def conflicts_with(household: Household, taught: Iterable[Example]) -> list[Example]:
    """The household's own examples that look like one of `taught` and have none of their labels, closest first."""
    taught = list(taught)
    rest = household.examples.filter(source=Example.Source.OWN).exclude(label__in={each.label_id for each in taught})
    others = list(rest.select_related("label").defer("counterpart")) if taught else []
    if not others:
        return []
    fingerprints = Fingerprints.of([stored.unpack(each.load) for each in others])
    apart = np.min([unlikeness(fingerprints, stored.unpack(each.load)) for each in taught], axis=0)
    parts = {part for each in taught for part in each.label.key.split("+")}
    within = [SAME_WITHIN if parts.isdisjoint(each.label.key.split("+")) else _RELATED_WITHIN for each in others]
    return [others[at] for at in np.argsort(apart, kind="stable") if apart[at] < within[at]]


def conflicts_of(capture: Capture) -> list[Example]:
    return conflicts_with(capture.batch.household, [capture.example] if capture.example else [])
