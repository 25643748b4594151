"""An admin's repairs and merges, applied to traces as they are read."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from energy.series import rows
from energy.series.trace import Trace
from households.models import Repair


class Member(NamedTuple):
    """A channel whose readings are stored apart, and the one that shows them if that is another."""

    pk: int
    merged_into: int | None
    merged_at: datetime | None


def repaired(traces: dict[int, Trace], members: Sequence[Member], start: int, end: int) -> dict[int, Trace]:
    """The trace of each member that is shown. A repair applies to the readings that were shown when it was made."""
    ids = [pk for (pk,) in rows.select_among(_repairs, traces, start, end)]
    repairs = list(Repair.objects.filter(pk__in=ids)) if ids else []
    shown: dict[int, Trace] = {}
    for pk, merged_into, merged_at in members:
        trace = traces[pk]
        for repair in repairs:
            if repair.channel_id == pk or (repair.channel_id == merged_into and merged_at <= repair.created_at):  # type: ignore[operator]
                trace = _with_repair(trace, repair)
        shown[pk] = trace
    for pk, merged_into, _ in members:
        if merged_into in shown:
            shown[merged_into] = _finer(shown[merged_into], shown[pk])
    return shown


def _repairs(start: int, end: int, *channel_ids: int) -> QuerySet[Repair, tuple[int]]:
    during = Repair.objects.filter(channel__in=channel_ids, start_s__lt=end, end_s__gt=start)
    return during.order_by().values_list("pk")


def _with_repair(trace: Trace, repair: Repair) -> Trace:
    first, last = max(repair.start_s, trace.start), min(repair.end_s, trace.end)
    trace = trace.cut(np.union1d(trace.edges, [first, last]))
    inside = (trace.edges[:-1] >= first) & (trace.edges[:-1] < last)
    changed = np.float32(np.nan) if repair.action == Repair.Action.EXCLUDE else 0 - trace.values
    return replace(trace, values=np.where(inside, changed, trace.values)).merged()


def _finer(own: Trace, other: Trace) -> Trace:
    """Where both are known, the finer wins, and then the channel's own."""
    edges = np.union1d(own.edges, other.edges)
    own, other = own.cut(edges), other.cut(edges)
    coarser = other.known & (other.step_s < own.step_s)
    return replace(own, values=np.where(coarser, np.float32(np.nan), own.values)).over(other)
