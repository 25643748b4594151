"""Which sources count a channel's power the other way round, as an inverter does when it calls generation positive."""

import numpy as np
from django.db import transaction
from django.db.models.functions import Length

from energy.series.codec import Packed, unpack
from energy.series.models import Inversion, Segment, Source, Stale
from energy.series.store import ALL_TIME
from households.models import Appliance, Repair

_SEGMENTS_READ = 50
_CLEAR_W = 50  # less can be an inverter's own use at night


def orient(appliance: Appliance, cause: str) -> bool:
    """Settle the sign of each source of an appliance and of those merged into it. True if that marked it stale."""
    changed = False
    for channel in [appliance, *Appliance.with_merged.filter(merged_into=appliance)]:
        sources = Source.objects.filter(pk__in=channel.segments.values("source"))
        if appliance.only_feeds:
            wanted = {source.pk for source in sources if _feeds_as_positive(channel, source)}
        else:
            wanted = set(sources.filter(live=True).values_list("pk", flat=True)) if channel.inverted else set()
        if wanted != set(channel.inversions.values_list("source", flat=True)):
            with transaction.atomic():
                channel.inversions.exclude(source__in=wanted).delete()
                rows = [Inversion(channel=channel, source_id=pk) for pk in wanted]
                Inversion.objects.bulk_create(rows, ignore_conflicts=True)
                Stale.objects.create(appliance=appliance, start_s=ALL_TIME[0], end_s=ALL_TIME[1], cause=cause)
            changed = True
    return changed


def _feeds_as_positive(channel: Appliance, source: Source) -> bool:
    # Days with generation compress worst, so the largest segments are the evidence.
    largest = Segment.objects.filter(channel=channel, source=source).order_by(Length("data").desc(), "-pk")
    flips = list(channel.repairs.filter(action=Repair.Action.FLIP).values_list("start_s", "end_s"))
    total_w = peak_w = 0.0
    for row in largest.values_list(*Packed._fields)[:_SEGMENTS_READ]:
        points = unpack(Packed(*row))
        watts = np.nan_to_num(points.values).astype(float)
        for start_s, end_s in flips:
            watts[(points.at_ms >= start_s * 1000) & (points.at_ms < end_s * 1000)] *= -1
        total_w, peak_w = total_w + watts.sum(), max(peak_w, np.abs(watts).max())
    return total_w > 0 or (source.live and peak_w < _CLEAR_W)
