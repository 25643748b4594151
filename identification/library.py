"""Changing a household's library of named examples."""

import hashlib
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Avg, Count, Q, QuerySet

from households.models import Appliance, Household
from households.names import tidy
from identification.models import LONGEST_FILE_NAME, Capture, Example, Label
from identification.waveform import stored

if TYPE_CHECKING:
    from identification.waveform.survey import Survey

_SAME_POWER_WITHIN = 0.25
_OWN = Q(examples__source=Example.Source.OWN)


def labels_of(household: Household) -> QuerySet[Any]:
    counted = household.labels.select_related("appliance").annotate(
        own_examples=Count("examples", filter=_OWN),
        public_examples=Count("examples", filter=~_OWN),
        power_w=Avg("examples__power_w", filter=_OWN),
    )
    return counted.order_by("key")


def label_named(household: Household, name: str, appliance: Appliance | None = None) -> Label:
    """A new label is linked to the appliance of the same name, if there is one."""
    name = tidy(name)
    new = {"name": name, "appliance": lambda: Appliance.named(household, name)}
    label, _ = household.labels.get_or_create(key=Label.key_for(name), defaults=new)
    if appliance:
        label.appliance = appliance
        label.save(update_fields=["appliance"])
    return label


@transaction.atomic
def teach(label: Label, file: str, found: "Survey", *, source: str = Example.Source.OWN, group: str = "") -> Example:
    """Teaching a capture again, under any name, leaves one example of it."""
    load = stored.pack(found.load)
    digest = hashlib.sha256(load).hexdigest()
    fields = {"label": label, "file": file[-LONGEST_FILE_NAME:], "source": source, "power_w": found.load.power_w}
    fields |= {"group": group[-LONGEST_FILE_NAME:] or digest, "load": load, "counterpart": _counterpart(found)}
    before = Example.objects.filter(household=label.household_id, digest=digest).values_list("label", flat=True).first()
    example, _ = Example.objects.update_or_create(household_id=label.household_id, digest=digest, defaults=fields)
    if before:
        Label.objects.filter(pk=before, examples=None).delete()
    return example


def _counterpart(found: "Survey") -> bytes | None:
    """A capture of an appliance going on and off again teaches both switches to the method that learns each apart."""
    load = found.load
    for event in found.events:
        other_way = load.transient and event.direction != load.transient.direction
        if other_way and abs(event.load.power_w - load.power_w) <= _SAME_POWER_WITHIN * abs(load.power_w):
            return stored.pack(event.load)
    return None


@transaction.atomic
def rename(label: Label, name: str, appliance: Appliance | None) -> Label:
    """Taking another label's name joins the two."""
    name = tidy(name)
    if namesake := label.household.labels.filter(key=Label.key_for(name)).exclude(pk=label.pk).first():
        label.examples.update(label=namesake)
        Capture.objects.filter(recognised=label).update(recognised=namesake)
        label.delete()
        label, appliance = namesake, appliance or namesake.appliance
    label.name, label.key, label.appliance = name, Label.key_for(name), appliance
    label.save()
    return label


@transaction.atomic
def forget(household: Household, **which: Any) -> int:
    """Remove the examples that match, and the labels that are left with none."""
    removed = household.examples.filter(**which).only("pk").delete()[1].get(Example._meta.label, 0)
    household.labels.filter(examples=None).delete()
    return removed
