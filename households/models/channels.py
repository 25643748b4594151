"""What is measured in a household: appliances and presence sensors, perhaps in rooms."""

import math
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse

from households.kinds import Kind, Sense
from households.models.people import Household
from households.names import LONGEST_NAME, key_of, tidy

THRESHOLD_FIELDS = ("standby_max_w", "active_min_w", "active_max_w", "max_run_minutes")
_GREATEST_THRESHOLD = 10_000_000


class Room(models.Model):
    household = models.ForeignKey(Household, models.CASCADE, related_name="rooms")
    name = models.CharField(max_length=LONGEST_NAME)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["household", "name"], name="one_room_a_name")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def named(cls, household: Household, name: str) -> "Room":
        known = (room for room in household.rooms.all() if key_of(room.name) == key_of(name))
        return next(known, None) or cls.objects.get_or_create(household=household, name=tidy(name))[0]


class Channel(models.Model):
    """Whatever has readings. `key` is the name that they arrive under, which outlives a change of `name`."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="channels")
    name = models.CharField(max_length=LONGEST_NAME)
    key = models.CharField(max_length=2 * LONGEST_NAME + 20, editable=False)
    room = models.ForeignKey(Room, models.SET_NULL, null=True, blank=True, related_name="channels")

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["household", "key"], name="one_channel_a_key")]

    def __str__(self) -> str:
        return self.name


class Appliance(Channel):
    """A threshold that is set here is an admin's; one that is null is learned."""

    class AlertSource(models.TextChoices):
        RULES = "rules"
        CNN = "cnn", "CNN"

    kind = models.CharField(max_length=20, choices=[(kind.value, kind.label) for kind in Kind], default="other")
    kind_guessed = models.BooleanField(default=True, editable=False)
    needs_presence = models.BooleanField("needs someone present", null=True, blank=True)
    alert_source = models.CharField(max_length=5, choices=AlertSource, default=AlertSource.RULES)
    standby_max_w = models.FloatField("standby ceiling (W)", null=True, blank=True)
    active_min_w = models.FloatField("least active power (W)", null=True, blank=True)
    active_max_w = models.FloatField("greatest active power (W)", null=True, blank=True)
    max_run_minutes = models.FloatField("longest run (minutes)", null=True, blank=True)

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name = tidy(self.name)
        self.key = self.key or self.key_for(self.name)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("appliance", args=[self.household.slug, self.pk])

    @staticmethod
    def key_for(name: str) -> str:
        return f"power:{key_of(name)}"

    @classmethod
    def named(cls, household: Household, name: str) -> "Appliance | None":
        """By the name shown, or else a name that its readings came under."""
        appliances = list(cls.objects.filter(household=household))
        shown = (appliance for appliance in appliances if key_of(appliance.name) == key_of(name))
        first = (appliance for appliance in appliances if appliance.key == cls.key_for(name))
        merged = cls.objects.filter(household=household, aliases__key=cls.key_for(name))
        return next(shown, None) or next(first, None) or merged.first()

    @property
    def attended(self) -> bool:
        """Whether being on in an empty home is waste."""
        return Kind(self.kind).needs_presence if self.needs_presence is None else self.needs_presence

    @property
    def chosen_thresholds(self) -> dict[str, float]:
        return {name: value for name in THRESHOLD_FIELDS if (value := getattr(self, name)) is not None}

    def clean(self) -> None:
        chosen = self.chosen_thresholds
        for name, value in chosen.items():
            if not (math.isfinite(value) and 0 <= value <= _GREATEST_THRESHOLD):
                raise ValidationError({name: f"Give a number from 0 to {_GREATEST_THRESHOLD:,}."})
            if value == 0 and name != "standby_max_w":
                raise ValidationError({name: "Give a number above 0."})
        standby, least, greatest = (chosen.get(name) for name in THRESHOLD_FIELDS[:3])
        if standby is not None and least is not None and standby >= least:
            raise ValidationError("The standby ceiling must be below the least active power.")
        if greatest is not None and greatest <= max(standby or 0, least or 0):
            raise ValidationError("The greatest active power must be above the standby and least active powers.")
        if self.name.strip() and self.household_id:
            namesake = Appliance.named(self.household, self.name)
            if namesake and namesake.pk != self.pk:
                raise ValidationError({"name": f"“{namesake}” already goes by this name."})


class Sensor(Channel):
    """A source of presence for its room, or for the whole home if it has none."""

    sense = models.CharField(max_length=10, choices=[(sense.value, sense.capitalize()) for sense in Sense])

    @staticmethod
    def key_for(name: str, room: str | None) -> str:
        return f"presence:{key_of(room) if room else ''}:{key_of(name)}"


class Alias(models.Model):
    """The key of an appliance that was merged into another, so that its later readings follow."""

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="aliases")
    key = models.CharField(max_length=2 * LONGEST_NAME + 20)

    def __str__(self) -> str:
        return self.key


class Repair(models.Model):
    """Applied whenever a channel is read. The stored readings are untouched, so deleting the row undoes it."""

    class Action(models.TextChoices):
        EXCLUDE = "exclude"
        FLIP = "flip"

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="repairs")
    action = models.CharField(max_length=10, choices=Action)
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField()

    class Meta:
        ordering = ["start_s", "pk"]

    def __str__(self) -> str:
        return f"{self.action} of {self.channel}"
