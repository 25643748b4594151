"""Noting what a change puts out of date. Call these in the transaction that makes the change."""

from collections.abc import Iterable

from energy.detection import presence
from energy.series.models import Stale
from energy.series.store import ALL_TIME
from households.models import Appliance


def mark_power(appliance_id: int, period: tuple[int, int] = ALL_TIME, cause: str = Stale.Cause.RELEARN) -> None:
    Stale.objects.create(appliance_id=appliance_id, start_s=period[0], end_s=period[1], cause=cause)


def mark_presence(household_id: int, period: tuple[int, int] = ALL_TIME, cause: str = Stale.Cause.RELABEL) -> None:
    start, end = period[0] - presence.CONTEXT_S, period[1] + presence.CONTEXT_S
    appliances = Appliance.objects.filter(household_id=household_id).values_list("pk", flat=True)
    Stale.objects.bulk_create(Stale(appliance_id=pk, start_s=start, end_s=end, cause=cause) for pk in appliances)


def mark_channels(household_id: int, periods: Iterable[tuple[int, int, int]]) -> None:
    """For readings added or removed: each channel's id, with the start and end of its period."""
    appliances = dict(Appliance.with_merged.filter(household_id=household_id).values_list("pk", "merged_into"))
    for channel_id, start, end in periods:
        if channel_id in appliances:
            mark_power(appliances[channel_id] or channel_id, (start, end))
        else:
            mark_presence(household_id, (start, end))
