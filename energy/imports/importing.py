"""The stages of an import: read every file, store them together, label, and sum up."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Max, Min

from energy.alerts.models import Alert
from energy.history import days
from energy.history.refresh import refresh_household
from energy.history.staleness import mark_channels
from energy.history.stuck import review_history
from energy.imports.spool import Spool, drop_unfinished, spool
from energy.readers.files.reading import Options
from energy.series import store
from energy.series.channels import channel_for
from energy.series.codec import Packed, unpack
from energy.series.models import Segment, Source
from energy.series.tracing import trace_of
from households import jobs
from households.jobs import Progress, no_progress
from households.models import Appliance, Household, Job
from households.refusal import Question, Refusal
from households.times import instant, zone_named

_SEGMENTS_AT_ONCE = 100
_MOST_DISAGREEMENT = 0.2  # a utility's later export corrects a few estimates, but not most of the energy


def settled(options: Options, household: Household | None) -> Options:
    """With what the household already knows: its zone, and its appliances' kinds."""
    zone = options.timezone or (household.timezone if household else None)
    kinds = dict(Appliance.objects.filter(household=household).values_list("name", "kind")) if household else {}
    return replace(options, timezone=zone_named(zone).key if zone else None, kinds=kinds)


@contextmanager
def reading(files: Sequence[tuple[BinaryIO, str, Options]], progress: Progress) -> Iterator[list[Spool]]:
    """The first half of an import's progress."""
    with TemporaryFile(dir=settings.DATA_DIR) as scratch:
        spools = [
            spool(file, name, options, scratch, _part(progress, index / len(files) / 2, 1 / len(files) / 2))
            for index, (file, name, options) in enumerate(files)
        ]
        drop_unfinished(spools)
        yield spools


@transaction.atomic
def keep(household: Household, spools: Sequence[Spool]) -> list[tuple[Source, bool]]:
    """Each file's source, and whether it is new."""
    if not household.timezone and (zone := next(filter(None, (each.timezone for each in spools)), None)):
        household.timezone = zone
        household.save(update_fields=["timezone"])
    # Imports into one household queue up here, so that two cannot both create a channel or a source.
    Household.objects.select_for_update(no_key=True).get(pk=household.pk)
    return [_keep(household, each) for each in spools]


def finish(household: Household, kept: Sequence[tuple[Source, bool]], progress: Progress = no_progress) -> list[Any]:
    """Label what was stored, and give each file's summary."""
    refresh_household(household, _part(progress, 0.5, 0.5))
    review_history(household)
    for source, _ in kept:
        if "alerts" not in source.summary:
            _sum_up(source)
    return [{"id": source.pk, "name": source.name, "repeated": not new, **source.summary} for source, new in kept]


def undo(source: Source) -> Job:
    """Remove an import's readings, and any channel that it alone brought. The job then relabels those days."""
    if source.live:
        raise Refusal("Live readings are not an import. Exclude a stretch of them on the appliance's page.")
    with transaction.atomic():
        periods = source.segments.values_list("channel").annotate(Min("from_s"), Max("until_s"))
        touched = [channel_id for channel_id, _, _ in periods]
        mark_channels(source.household_id, periods)
        source.delete()
        for channel in source.household.channels.filter(pk__in=touched, segments=None).select_related("appliance"):
            if not (hasattr(channel, "appliance") and channel.appliance.setting_changes.exists()):
                channel.delete()
        return jobs.submit(source.household, "refresh")


def _keep(household: Household, spooled: Spool) -> tuple[Source, bool]:
    source, new = Source.objects.get_or_create(
        household=household, digest=spooled.digest, defaults={"name": spooled.name[-255:]}
    )
    if not new:
        return source, False
    channels, periods = [], []
    for origin, part in spooled.channels.items():
        channel, created = channel_for(household, origin)
        if origin.assumed and not created and _contradicts(channel.pk, part.packed(spooled.scratch)):
            text = (
                f"{spooled.name} does not say whose readings it holds, and {channel} already has others for that time."
            )
            raise Question(f"{text} Which appliance is it?", "appliance")
        rows = (store.segment(channel.pk, source.pk, packed) for packed in part.packed(spooled.scratch))
        while batch := list(islice(rows, _SEGMENTS_AT_ONCE)):
            Segment.objects.bulk_create(batch)
        bare = [packed for packed, _, _ in part.segments]
        periods.append((channel.pk, min(p.influence[0] for p in bare), max(p.influence[1] for p in bare)))
        channels.append(
            {
                "id": channel.pk,
                "name": channel.name,
                "kind": channel.kind if isinstance(channel, Appliance) else None,
                "created": created,
                "readings": part.readings,
                "first": instant(min(p.first_ms for p in bare) // 1000, household.zone).isoformat(),
                "last": instant(max(p.last_ms for p in bare) // 1000, household.zone).isoformat(),
            }
        )
    mark_channels(household.pk, periods)
    source.summary = spooled.account.as_dict() | {"channels": channels}
    source.save(update_fields=["summary"])
    return source, True


def _contradicts(channel_id: int, segments: Iterable[Packed]) -> bool:
    """Whether, at the same step, the stored readings mostly differ from these: the sign of a second device."""
    apart = together = 0.0
    for packed in segments:
        start, end = packed.first_ms // 1000, packed.last_ms // 1000 + 1
        if store.affecting([channel_id], start, end).filter(step_s=packed.step_s).exists():
            new, old = trace_of([[unpack(packed)]], start, end), store.trace(channel_id, start, end)
            edges = np.union1d(new.edges, old.edges)
            new, old = new.cut(edges), old.cut(edges)
            seconds = np.diff(edges) * (old.step_s == packed.step_s)
            apart += np.nansum(np.abs(new.values - old.values) * seconds)
            together += np.nansum(np.maximum(np.abs(new.values), np.abs(old.values)) * seconds)
    return apart > _MOST_DISAGREEMENT * together


def _sum_up(source: Source) -> None:
    """Add what only the labelling can tell: the seconds filled, and the alerts in the file's period."""
    periods = list(source.segments.values_list("channel").annotate(Min("first_ms"), Max("last_ms")))
    if not periods:
        return
    start, end = min(period[1] for period in periods) // 1000, max(period[2] for period in periods) // 1000 + 1
    source.summary["alerts"] = Alert.objects.filter(household_id=source.household_id).during(start, end).count()
    filled_s = {}
    for pk, first_ms, last_ms in periods:
        start, end = first_ms // 1000, last_ms // 1000 + 1
        outline = days.outline(pk, start, end)
        filled_s[pk] = int(np.minimum(outline.stretches["filled_s"], outline.lengths_within(start, end)).sum())
    for channel in source.summary["channels"]:
        channel["filled_s"] = filled_s.get(channel["id"], 0)
    Source.objects.filter(pk=source.pk).update(summary=source.summary)


def _part(progress: Progress, offset: float, size: float) -> Progress:
    return lambda share, stage: progress(offset + share * size, stage)
