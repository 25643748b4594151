"""What is measured in a household: appliances and presence sensors, perhaps in rooms."""

import math
from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse
from django.utils import timezone

from households.kinds import Kind, Sense
from households.models.people import Household
from households.names import LONGEST_NAME, key_of, shown, tidy
from households.roles import Flow, Placement, Role, only_feeds

THRESHOLD_FIELDS = ("standby_max_w", "active_min_w", "active_max_w", "max_run_minutes")
_GREATEST_THRESHOLD = 10_000_000
MARK = " (estimated)"


class Room(models.Model):
    household = models.ForeignKey(Household, models.CASCADE, related_name="rooms")
    name = models.CharField(max_length=LONGEST_NAME)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["household", "name"], name="one_room_a_name")]

    def __str__(self) -> str:
        return shown(self.name)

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
    # A duplicate keeps storing its own readings, so that its repairs stay its own and the merge can be undone.
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, editable=False, related_name="merged")
    merged_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["household", "key"], name="one_channel_a_key")]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        """Its name for a sentence."""
        return shown(self.name)


class MeasuredAppliances(models.Manager["Appliance"]):
    def get_queryset(self) -> models.QuerySet["Appliance"]:
        return super().get_queryset().filter(estimate="")


class ShownAppliances(MeasuredAppliances):
    def get_queryset(self) -> models.QuerySet["Appliance"]:
        return super().get_queryset().filter(merged_into=None)


class Estimates(models.Manager["Appliance"]):
    def get_queryset(self) -> models.QuerySet["Appliance"]:
        return super().get_queryset().exclude(estimate="")


class ShownWithEstimates(models.Manager["Appliance"]):
    def get_queryset(self) -> models.QuerySet["Appliance"]:
        return super().get_queryset().filter(merged_into=None, estimate__in=("", Appliance.Estimate.SHOWN))


class Appliance(Channel):
    """A channel of power, in any role. A threshold that is set here is an admin's; one that is null is learned."""

    class AlertSource(models.TextChoices):
        RULES = "rules"
        CNN = "cnn", "CNN"

    class Estimate(models.TextChoices):
        SHOWN = "shown"
        UNSEEN = "unseen", "The readings show none"
        DENIED = "denied", "A resident said that there is none"

    kind = models.CharField(max_length=20, choices=[(kind.value, kind.label) for kind in Kind], default="other")
    kind_guessed = models.BooleanField(default=True, editable=False)
    needs_presence = models.BooleanField("needs someone present", null=True, blank=True)
    alert_source = models.CharField(max_length=5, choices=AlertSource, default=AlertSource.RULES)
    standby_max_w = models.FloatField("standby ceiling (W)", null=True, blank=True)
    active_min_w = models.FloatField("least active power (W)", null=True, blank=True)
    active_max_w = models.FloatField("greatest active power (W)", null=True, blank=True)
    max_run_minutes = models.FloatField("longest run (minutes)", null=True, blank=True)

    role = models.CharField(  # noqa: DJ001
        max_length=10,
        choices=[(role.value, role.label) for role in Role],
        default=Role.APPLIANCE.value,
        null=True,
        blank=True,
        help_text="Null while it waits for a choice, and is not counted.",
    )
    flow = models.CharField(max_length=5, choices=[(flow.value, flow.value) for flow in Flow], default=Flow.BOTH.value)
    phase = models.PositiveSmallIntegerField(null=True, blank=True)
    register = models.CharField("tariff register", max_length=LONGEST_NAME, blank=True)
    supply = models.CharField(max_length=LONGEST_NAME, blank=True, help_text="Channels of separate supplies add up.")
    part_of = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="parts")
    inverted = models.BooleanField(default=False, help_text="Its live sender calls drawing negative.")
    placement = models.CharField(max_length=7, default=Placement.GUESSED.value, editable=False)
    proposal = models.JSONField(null=True, editable=False, help_text="Fields that look more right. Null if unchecked.")
    replaced = models.JSONField(null=True, editable=False, help_text="The fields that the latest choice changed.")
    estimate = models.CharField(
        max_length=6, choices=Estimate, blank=True, default="", editable=False, help_text="Empty if it is measured."
    )

    # Estimates have to be asked for, so that no total, rule or model takes one for a measurement.
    objects: ClassVar[ShownAppliances] = ShownAppliances()
    with_merged = MeasuredAppliances()
    with_estimates = ShownWithEstimates()
    estimates = Estimates()

    def __str__(self) -> str:
        return self.label + (MARK if self.estimated and not self.name.endswith(MARK) else "")

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name = tidy(self.name)
        self.key = self.key or self.key_for(self.name)
        if (self.kind == Kind.MAINS) != (self.role == Role.GRID):
            self._match_kind_and_role()
            if kwargs.get("update_fields") is not None:
                kwargs["update_fields"] = {*kwargs["update_fields"], "kind", "role"}
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("appliance", args=[self.household.slug, self.pk])

    @staticmethod
    def key_for(name: str) -> str:
        return f"power:{key_of(name)}"

    @staticmethod
    def estimate_key(key: str) -> str:
        return f"estimate:{key}"

    @classmethod
    def estimate_named(cls, household: Household, name: str) -> "Appliance | None":
        """A shown estimate, by its name with or without the mark."""
        found = cls.estimates.filter(household=household, estimate=cls.Estimate.SHOWN)
        return next((each for each in found if key_of(str(each)) in (key_of(name), key_of(name + MARK))), None)

    @classmethod
    def named(cls, household: Household, name: str) -> "Appliance | None":
        """The appliance that shows the readings of this name."""
        found = cls.receiving(household, name)
        return cls.objects.get(pk=found.merged_into_id) if found and found.merged_into_id else found

    @classmethod
    def receiving(cls, household: Household, name: str) -> "Appliance | None":
        """By the name shown, or else the name that its readings came under. It may be a merged duplicate."""
        appliances = list(cls.with_merged.filter(household=household))
        named = (appliance for appliance in appliances if key_of(appliance.name) == key_of(name))
        first = (appliance for appliance in appliances if appliance.key == cls.key_for(name))
        return next(named, None) or next(first, None)

    @property
    def estimated(self) -> bool:
        return bool(self.estimate)

    @property
    def counts(self) -> bool:
        return self.role not in (None, Role.IGNORED) and not self.estimated

    @property
    def judged_as(self) -> Kind:
        """The kind whose rules apply. What is not an appliance has no runs or limits to learn, like a meter."""
        return Kind(self.kind) if self.role == Role.APPLIANCE else Kind.MAINS

    @property
    def only_feeds(self) -> bool:
        return only_feeds(self.role, self.flow)

    @property
    def attended(self) -> bool:
        """Whether being on in an empty home is waste."""
        if self.needs_presence is None or self.role not in (Role.APPLIANCE, Role.GRID):
            return self.judged_as.needs_presence
        return self.needs_presence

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
            namesake = Appliance.receiving(self.household, self.name)
            if namesake and namesake.pk != self.pk:
                raise ValidationError({"name": f"“{namesake}” already goes by this name."})
        circuit = self.part_of
        while circuit:
            if circuit.pk == self.pk or circuit.household_id != self.household_id:
                raise ValidationError(
                    {"part_of": "Choose one of this household's channels that is not inside this one."}
                )
            circuit = circuit.part_of

    def _match_kind_and_role(self) -> None:
        """The kind `mains` means the role `grid`. Whichever of the two was changed, the other follows."""
        stored = Appliance.with_merged.filter(pk=self.pk).values_list("role", flat=True)
        if self.role == next(iter(stored), Role.APPLIANCE):
            self.role = Role.GRID.value if self.kind == Kind.MAINS else Role.APPLIANCE.value
        else:
            self.kind = Kind.MAINS.value if self.role == Role.GRID else Kind.OTHER.value


class Sensor(Channel):
    """A source of presence. It speaks for its room, for a room that nobody has named, or for the whole home."""

    sense = models.CharField(max_length=10, choices=[(sense.value, sense.capitalize()) for sense in Sense])
    one_room = models.BooleanField(default=False, help_text="Even with no room, it does not speak for the whole home.")

    @property
    def whole_home(self) -> bool:
        return self.sense == Sense.PERSON or not (self.one_room or self.room_id)

    @property
    def speaks_for(self) -> str:
        return "the whole home" if self.whole_home else str(self.room or "one room, not yet named")

    @staticmethod
    def key_for(name: str, room: str | None) -> str:
        return f"presence:{key_of(room) if room else ''}:{key_of(name)}"


class Repair(models.Model):
    """Applied whenever a channel is read. The stored readings are untouched, so deleting the row undoes it."""

    class Action(models.TextChoices):
        EXCLUDE = "exclude"
        FLIP = "flip"

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="repairs")
    action = models.CharField(max_length=10, choices=Action)
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["start_s", "pk"]

    def __str__(self) -> str:
        return f"{self.action} of {self.channel}"
