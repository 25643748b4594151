"""What the whole household drew, with each watt counted once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.history.buckets import Buckets, buckets
from energy.history.days import THREE_HOURS_S
from energy.series.spans import Seconds
from households.kinds import Kind
from households.models import Appliance

_PHASE = re.compile(r"[\W_]+(phase[\W_]*)?([abc]|l?[123])\W*$")


@dataclass(frozen=True, eq=False)
class Whole:
    """Between consecutive edges. `known_s` is the mean over the channels that were counted."""

    energy_wh: NDArray[np.float64]
    known_s: NDArray[np.float64]
    unexplained_wh: float | None  # what a meter read beyond its appliances; None unless both were read
    metered: bool
    counted: list[int]  # the phases of the meter that read most, or with no meter the appliances


def whole(appliances: Sequence[Appliance], edges: Seconds, found: dict[int, Buckets] | None = None) -> Whole:
    """From a whole-house meter while it was reading, and from the appliances at other times.

    A meter's phases are added, but two meters are not. `found` spares reading these buckets again.
    """
    found = found or buckets([appliance.pk for appliance in appliances], edges)
    known = [appliance for appliance in appliances if found[appliance.pk].known_s.any()]
    circuits = [appliance.pk for appliance in known if appliance.kind != Kind.MAINS]
    meters: dict[str, list[int]] = defaultdict(list)
    for meter in known:
        # A channel for export alone says nothing of what the home drew.
        if meter.kind == Kind.MAINS and (found[meter.pk].energy_wh.any() or not found[meter.pk].export_wh.any()):
            meters[_PHASE.sub(" phases", meter.name.casefold())].append(meter.pk)
    if not meters:
        return Whole(*_together(found, circuits, len(edges) - 1), None, False, circuits)

    # Which source had readings when is settled three hours at a time.
    fine = np.union1d(edges, np.arange(-(-edges[0] // THREE_HOURS_S) * THREE_HOURS_S, edges[-1], THREE_HOURS_S))
    found, size = buckets([appliance.pk for appliance in known], fine), len(fine) - 1
    energies, knowns = np.array([_together(found, phases, size) for phases in meters.values()]).swapaxes(0, 1)
    best = knowns.argmax(axis=0), np.arange(size)
    metered_wh, metered_s = energies[best], knowns[best]
    explained_wh, beyond_wh = np.zeros((2, size))
    for pk in circuits:
        share = np.minimum(metered_s / np.maximum(found[pk].known_s, 1), 1)
        explained_wh += found[pk].energy_wh * share
        beyond_wh += found[pk].energy_wh * (1 - share)
    firsts = np.searchsorted(fine, edges[:-1])
    return Whole(
        np.add.reduceat(metered_wh + beyond_wh, firsts),
        np.add.reduceat(np.maximum(metered_s, _together(found, circuits, size)[1]), firsts),
        float(metered_wh.sum() - explained_wh.sum()) if circuits else None,
        True,
        list(meters.values())[knowns.sum(axis=1).argmax()],
    )


def _together(found: dict[int, Buckets], ids: list[int], size: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    energy_wh, known_s = np.zeros((2, size))
    for pk in ids:
        energy_wh += found[pk].energy_wh
        known_s += found[pk].known_s / len(ids)
    return energy_wh, known_s
