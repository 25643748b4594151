"""Writing a source's spooled readings, with the summary of what they were."""

from collections.abc import Iterable
from itertools import islice

from django.db.models import Max, Min

from energy.history.staleness import mark_channels
from energy.imports.spool import Spooled
from energy.readers.files.reading import Account
from energy.series.models import Segment, Source
from energy.series.store import segment
from households.models import Appliance, Sensor
from households.times import instant

_SEGMENTS_AT_ONCE = 100


def store(source: Source, account: Account, parts: Iterable[tuple[Appliance | Sensor, bool, Spooled]]) -> None:
    """Store each channel's readings. With each channel comes whether this import created it."""
    channels, periods, zone = [], [], source.household.zone
    for channel, created, part in parts:
        rows = (segment(channel.pk, source.pk, packed) for packed in part.packed())
        while batch := list(islice(rows, _SEGMENTS_AT_ONCE)):
            Segment.objects.bulk_create(batch)
        bare = part.segments
        periods.append((channel.pk, min(p.influence[0] for p in bare), max(p.influence[1] for p in bare)))
        channels.append(
            {
                "id": channel.pk,
                "name": channel.name,
                "kind": channel.kind if isinstance(channel, Appliance) else None,
                "role": channel.role if isinstance(channel, Appliance) else None,
                "feeding": part.read_as_feeding or (isinstance(channel, Appliance) and channel.only_feeds),
                "created": created,
                "readings": part.readings,
                "first": instant(min(p.first_ms for p in bare) // 1000, zone).isoformat(),
                "last": instant(max(p.last_ms for p in bare) // 1000, zone).isoformat(),
            }
        )
    mark_channels(source.household_id, periods)
    source.summary = account.as_dict() | {"channels": channels}
    source.save(update_fields=["summary"])


def remove(source: Source) -> list[int]:
    """Delete a source with its readings, and give the ids of the channels that they were on."""
    periods = list(source.segments.values_list("channel").annotate(Min("from_s"), Max("until_s")))
    mark_channels(source.household_id, periods)
    source.delete()
    return [channel_id for channel_id, _, _ in periods]


def renewed(source: Source) -> Source:
    """An empty source in place of this one. It is the newest, so what is stored in it covers the others."""
    remove(source)
    return Source.objects.create(household=source.household, name=source.name, digest=source.digest)
