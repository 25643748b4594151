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
        wanted = _to_invert(appliance, channel)
        if wanted != set(channel.inversions.values_list("source", flat=True)):
            with transaction.atomic():
                channel.inversions.exclude(source__in=wanted).delete()
                rows = [Inversion(channel=channel, source_id=pk) for pk in wanted]
                Inversion.objects.bulk_create(rows, ignore_conflicts=True)
                Stale.objects.create(appliance=appliance, start_s=ALL_TIME[0], end_s=ALL_TIME[1], cause=cause)
            changed = True
    return changed


def live_sign_is_unsettled(appliance: Appliance) -> bool:
    """Whether its live readings are read with the wrong sign until `orient` has run. It stores nothing."""
    turning = _to_invert(appliance, appliance) ^ set(appliance.inversions.values_list("source", flat=True))
    return Source.objects.filter(pk__in=turning, live=True).exists()


def _to_invert(appliance: Appliance, channel: Appliance) -> set[int]:
    sources = list(Source.objects.filter(pk__in=channel.segments.values("source")))
    if appliance.only_feeds:
        return {source.pk for source in sources if _feeds_as_positive(channel, source)}
    return {source.pk for source in sources if source.live and channel.inverted} | _taken_for_feeding(channel, sources)


def _taken_for_feeding(channel: Appliance, sources: list[Source]) -> set[int]:
    """The imports that are negative only because they were read in another role than the channel has.

    Where its other sources are negative too, as release 0.1.0 stored solar, they all stay so.
    """
    taken = [
        source
        for source in sources
        if any(each["id"] == channel.pk and each.get("feeding") for each in source.summary.get("channels", ()))
    ]
    others = [source for source in sources if source not in taken]
    if not taken or (others and sum(_sum_and_peak_w(channel, source)[0] for source in others) <= 0):
        return set()
    return {source.pk for source in taken if _sum_and_peak_w(channel, source)[0] < 0}


def _feeds_as_positive(channel: Appliance, source: Source) -> bool:
    total_w, peak_w = _sum_and_peak_w(channel, source)
    return total_w > 0 or (source.live and peak_w < _CLEAR_W)


def _sum_and_peak_w(channel: Appliance, source: Source) -> tuple[float, float]:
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
    return total_w, peak_w
