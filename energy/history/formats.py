"""Derived rows that another version of Wattward wrote are rebuilt, never read."""

from dataclasses import fields

from django.db import transaction
from django.db.models import Q

from energy.detection.habits import Habits
from energy.detection.thresholds import Thresholds
from energy.history.models import DAY_FORMAT, RUNS_FORMAT, Day, LabelledDay, Profile
from energy.history.staleness import mark_power
from households.models import Appliance


def discard_other_formats() -> None:
    """Deletes them and marks their appliances stale. The next refresh derives them again."""
    days, labelled = Day.objects.filter(_other_than(DAY_FORMAT)), LabelledDay.objects.filter(_other_than(RUNS_FORMAT))
    profiles = Profile.objects.exclude(learned_at=None).exclude(
        thresholds__has_keys=[field.name for field in fields(Thresholds)],
        habits__has_keys=[field.name for field in fields(Habits)],
    )
    outdated = {pk for rows in (days, labelled, profiles) for pk in rows.values_list("appliance", flat=True).distinct()}
    if not outdated:
        return
    with transaction.atomic():
        days.delete()
        labelled.delete()
        profiles.update(thresholds={}, habits={}, learned_at=None)
        # Estimates are made again by the split, whose version includes these formats.
        for appliance_id in Appliance.with_merged.filter(pk__in=outdated).values_list("pk", flat=True):
            mark_power(appliance_id)


def _other_than(version: int) -> Q:
    """Unlike "not equal", this uses the index."""
    return Q(format__lt=version) | Q(format__gt=version)
