"""Stored readings, and the note of what must be derived from them again."""

from django.db import models

from households.models import Appliance, Channel, Household

_ESTIMATES = "estimates"


class MeasuredSources(models.Manager["Source"]):
    def get_queryset(self) -> models.QuerySet["Source"]:
        return super().get_queryset().exclude(digest=_ESTIMATES)


class Source(models.Model):
    """One imported file, or a household's live readings. Where sources are equally fine, the newer wins."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="sources")
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, help_text="Of the readings, so the same file twice is one source.")
    live = models.BooleanField(default=False)
    summary = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MeasuredSources()

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["household", "digest"], name="one_source_a_digest")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of_estimates(cls, household: Household) -> "Source":
        """What estimates' segments belong to. It is listed nowhere, and nothing of it is exported as readings."""
        return cls._base_manager.get_or_create(household=household, digest=_ESTIMATES, name="Estimates")[0]


class Segment(models.Model):
    """One channel's readings from one source, within one UTC day. The fields from `first_ms` on are a `Packed`."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="segments", db_index=False)
    source = models.ForeignKey(Source, models.CASCADE, related_name="segments")
    from_s = models.BigIntegerField(help_text="With until_s, the period whose trace these readings can affect.")
    until_s = models.BigIntegerField()
    first_ms = models.BigIntegerField()
    last_ms = models.BigIntegerField()
    count = models.IntegerField()
    form = models.CharField(max_length=10)
    step_s = models.IntegerField()
    hold_s = models.IntegerField()
    tail_s = models.IntegerField()
    codec = models.CharField(max_length=20)
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["channel", "until_s", "from_s"])]

    def __str__(self) -> str:
        return f"{self.count} readings"


class Inversion(models.Model):
    """One source gives this channel's power with the opposite sign. It is derived, and applied on reading."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="inversions", db_index=False)
    source = models.ForeignKey(Source, models.CASCADE, related_name="inversions")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "source"], name="one_inversion")]

    def __str__(self) -> str:
        return f"{self.channel} from {self.source}"


class Stale(models.Model):
    """A period whose labels, rollups and alerts are out of date. It is written with the change that caused it."""

    class Cause(models.TextChoices):
        RELABEL = "relabel", "Presence or the CNN's labels changed"
        RELEARN = "relearn", "Readings or settings changed, so thresholds are learned again"
        LIVE = "live", "Live readings arrived"
        BACKLOG = "backlog", "Old readings arrived live, so thresholds are learned again"
        HELD = "held", "The latest live value goes on counting as the clock runs"

    QUICK = (Cause.LIVE, Cause.HELD)  # cheap enough to do before a read or a live alert
    LEFT_TO_A_JOB = (Cause.RELABEL, Cause.RELEARN)
    LEARNING = (Cause.RELEARN, Cause.BACKLOG)

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="stale")
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField()
    cause = models.CharField(max_length=7, choices=Cause)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.start_s} to {self.end_s}"
