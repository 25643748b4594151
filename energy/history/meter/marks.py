"""Noting that a household's meter alerts are out of date. Call these in the transaction that makes the change."""

from django.db.models import F, Q, Value
from django.db.models.functions import Coalesce, Least

from energy.detection.meter.load import QUARTER_S
from energy.history.models import MeterState
from energy.series.store import ALL_TIME


def mark_from(household_id: int, start: int = ALL_TIME[0]) -> None:
    _mark(Q(pk=household_id), start)


def mark_live(household_id: int, start: int, end: int) -> None:
    """Readings within a quarter hour that is not over change nothing yet, so a fast meter is judged once in each."""
    _mark(Q(pk=household_id, judged_until_s__lte=end - QUARTER_S), start)


def _mark(chosen: Q, start: int) -> None:
    since = Least(Coalesce("stale_from_s", Value(start)), Value(start))
    MeterState.objects.filter(chosen).update(stale_from_s=since, revision=F("revision") + 1)
