"""Changing a household's library of named examples."""

import hashlib
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db import transaction
from django.db.models import Avg, Count, Q, QuerySet

from households.models import Appliance, Household
from households.names import tidy
from identification import following
from identification.models import LONGEST_FILE_NAME, Capture, Example, Label
from identification.waveform import stored
from identification.waveform.load import Load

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
def teach(
    label: Label,
    file: str,
    found: "Survey",
    *,
    source: str = Example.Source.OWN,
    group: str = "",
    replacing: Example | None = None,
) -> Example:
    """Add a capture to the library. Teaching it again, under any name or multipliers, leaves one example of it.

    Call `following.follow` once all are taught.
    """
    load, origin, file = stored.pack(found.load), found.capture.origin, file[-LONGEST_FILE_NAME:]
    digest, examples = hashlib.sha256(load).hexdigest(), Example.objects.filter(household=label.household_id)
    same = Q(digest=digest) | Q(pk__in=_unmarked_copies(examples, file, found) + ([replacing.pk] if replacing else []))
    copies = list(examples.filter(same | Q(origin=origin) if origin else same))
    before = [each.label_id for each in copies]
    example, *spare = copies or [Example(household_id=label.household_id)]
    if spare:
        Capture.objects.filter(example__in=spare).update(example=example)
        examples.filter(pk__in=[each.pk for each in spare]).delete()
    example.label, example.file, example.source, example.power_w = label, file, source, found.load.power_w
    example.digest, example.origin, example.group = (
        digest,
        origin or example.origin,
        group[-LONGEST_FILE_NAME:] or digest,
    )
    example.load, example.counterpart = load, _counterpart(found)
    example.set_scales(found.capture.scales)
    example.save()
    _drop_empty(Label.objects.filter(pk__in=before))
    return example


def _unmarked_copies(examples: QuerySet[Example], file: str, found: "Survey") -> list[int]:
    """Find the same recording where 0.1.0 kept no `origin`: its file has that name, and only its scale differs."""
    namesakes = examples.filter(file__endswith=PurePosixPath(file).name)
    unmarked = namesakes.filter(origin="") if found.capture.origin else namesakes
    return [pk for pk, load in unmarked.values_list("pk", "load") if _in_proportion(stored.unpack(load), found.load)]


def _in_proportion(one: Load, other: Load) -> bool:
    pairs = ((one.voltage_v, other.voltage_v), (one.current_a, other.current_a))
    return all(
        a.shape == b.shape and abs(np.vdot(a, b)) >= (1 - 1e-8) * np.linalg.norm(a) * np.linalg.norm(b)
        for a, b in pairs
    )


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
    name, household = tidy(name), label.household
    following.lock(household)
    _redirect_batches(label, name)
    if namesake := household.labels.filter(key=Label.key_for(name)).exclude(pk=label.pk).first():
        label.examples.update(label=namesake)
        Capture.objects.filter(recognised=label).update(recognised=namesake)
        label.delete()
        label, appliance = namesake, appliance or namesake.appliance
    label.name, label.key, label.appliance = name, Label.key_for(name), appliance
    label.save()
    following.follow(household)
    return label


@transaction.atomic
def move(household: Household, examples: Sequence[Example], name: str, appliance: Appliance | None = None) -> Label:
    """Put examples under another name."""
    following.lock(household)
    label = label_named(household, name, appliance)
    household.examples.filter(pk__in=[each.pk for each in examples]).update(label=label)
    _drop_empty(household.labels.all())
    following.follow(household)
    return label


@transaction.atomic
def forget(household: Household, **which: Any) -> int:
    """Remove the examples that match, and the labels that are left with none."""
    following.lock(household)
    if removed := household.examples.filter(**which).only("pk").delete()[1].get(Example._meta.label, 0):
        _drop_empty(household.labels.all())
        following.follow(household)
    return removed


def _drop_empty(labels: QuerySet[Label]) -> None:
    for label in labels.filter(examples=None):
        _redirect_batches(label, "")
        label.delete()


def _redirect_batches(label: Label, name: str) -> None:
    """An upload's files that are still unread must not bring back a name that has gone."""
    teaching = label.household.batches.exclude(label="").values_list("pk", "label")
    same = [pk for pk, taught in teaching if Label.key_for(taught) == label.key]
    label.household.batches.filter(pk__in=same).update(label=name)
