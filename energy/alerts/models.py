"""One alert for each episode in force, and what outlives it: its id, and what residents decided about it."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from energy.detection.drift.measures import Job
from energy.detection.meter.excess import Cause as MeterCause
from energy.disaggregation.causes import Cause as EstimateCause
from households.models import Channel, Household
from households.names import LONGEST_NAME

_LONGEST_KEY = 2 * LONGEST_NAME + 20
_DRIFT_CAUSES, _ESTIMATED_CAUSES = frozenset(Job), frozenset(EstimateCause)
_EXCESS_CAUSES = _DRIFT_CAUSES | frozenset(MeterCause)

UNHANDLED: dict[str, Any] = {
    "acknowledged_at": None,
    "acknowledged_by_id": None,
    "snoozed_until": None,
    "snoozed_by_id": None,
    "normal": False,
}


class Handling(models.Model):
    """What residents have done about an episode."""

    acknowledged_at = models.DateTimeField(null=True, blank=True)
    acknowledged_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    snoozed_until = models.DateTimeField(null=True, blank=True)
    snoozed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    normal = models.BooleanField(default=False, help_text="A resident said that this is normal.")

    class Meta:
        abstract = True

    @property
    def handling(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in UNHANDLED}

    def silenced_by(self, user_id: int, at: datetime) -> bool:
        """Whether this resident asked to hear no more of it. The others who were told still want its all-clear."""
        snoozed = self.snoozed_until is not None and self.snoozed_until > at
        return (snoozed and self.snoozed_by_id == user_id) or (self.normal and self.acknowledged_by_id == user_id)


class AlertQuerySet(models.QuerySet["Alert"]):
    def open(self) -> "AlertQuerySet":
        """Those that still want a resident's attention."""
        return self.filter(acknowledged_at=None).exclude(snoozed_until__gt=timezone.now())

    def during(self, start_s: int, end_s: int) -> "AlertQuerySet":
        return self.filter(start_s__lt=end_s, end_s__gt=start_s)

    def for_wording(self) -> "AlertQuerySet":
        """With all that their headlines, reasons and addresses read. Many alerts share a few channels."""
        channels = models.Prefetch("channel", Channel.objects.select_related("appliance"))
        return self.prefetch_related(channels, "household")

    def of_whole_home(self) -> "AlertQuerySet":
        """Those that are judged from the household's whole load, and not from their channel's own limits."""
        return self.filter(cause__in=list(MeterCause))


class Alert(Handling):
    """Instants that come from readings are seconds since 1970, as they are throughout the analysis.

    Its handling is a copy of the latest `Decision` on its episode, so change that only through `feedback`.
    """

    class Kind(models.TextChoices):
        OVERLOAD = "overload", "Too much power"
        OVERRUN = "overrun", "On for too long"
        VACANCY = "vacancy", "Left on in an empty home"
        STOPPED = "stopped", "Stopped cooling"
        SILENT = "silent", "Silent or stuck sensor"
        UNUSUAL = "unusual", "Unusual use"
        DRIFT = "drift", "Lasting rise"

    household = models.ForeignKey(Household, models.CASCADE, related_name="alerts", db_index=False)
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="alerts", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    cause = models.CharField(max_length=30)
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField(help_text="The last that is known of it, while it goes on.")
    due_s = models.BigIntegerField(help_text="When it had lasted long enough to be an alert.")
    live_until_s = models.BigIntegerField(
        null=True, blank=True, help_text="When it is over unless more readings extend it. Null for imported history."
    )
    paused = models.BooleanField(default=False, help_text="Readings since its end are without its condition.")
    off_since_s = models.BigIntegerField(null=True, blank=True, help_text="If they show the appliance off.")
    duration_s = models.BigIntegerField(help_text="Time in the condition, without the pauses.")
    peak_w = models.FloatField(null=True, blank=True)
    energy_wh = models.FloatField(null=True, blank=True)
    limit = models.FloatField(
        null=True, blank=True, help_text="Watts for an overload, or as expected of a whole home. Else minutes."
    )
    level = models.FloatField(
        null=True, blank=True, help_text="What a drifting appliance takes now, and `limit` before: W, or a run's Wh."
    )
    urgent = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    merged_key = models.CharField(
        max_length=_LONGEST_KEY, blank=True, help_text="Of the appliance that raised it, if that was merged into this."
    )

    objects = AlertQuerySet.as_manager()

    class Meta:
        ordering = ["-start_s", "-pk"]
        indexes = [
            models.Index(fields=["household", "start_s"]),
            models.Index(fields=["channel", "end_s"]),
            models.Index(fields=["live_until_s"]),
        ]

    def __str__(self) -> str:
        return f"{self.channel}: {self.get_kind_display().lower()}"

    def get_absolute_url(self) -> str:
        return reverse("alert", args=[self.household.slug, self.pk])

    @property
    def is_excess(self) -> bool:
        """Whether its energy is what was used beyond what was expected."""
        return self.cause in _EXCESS_CAUSES and self.kind != Alert.Kind.OVERLOAD

    @property
    def of_drifting_appliance(self) -> bool:
        return self.cause in _DRIFT_CAUSES

    @property
    def estimated(self) -> bool:
        """Whether it rests on an appliance that is estimated from the meter."""
        return self.cause in _ESTIMATED_CAUSES

    @property
    def extra_w(self) -> float:
        return (self.energy_wh or 0) * 3600 / self.duration_s

    @property
    def yearly_wh(self) -> float | None:
        """What a drift comes to in a year."""
        if self.cause in (Job.COOLING, Job.STANDBY):
            return max((self.level or 0) - (self.limit or 0), 0) * 365 * 24
        return self.extra_w * 365 * 24 if self.kind == Alert.Kind.DRIFT else None

    @property
    def ongoing(self) -> bool:
        return self.live_until_s is not None and self.live_until_s > timezone.now().timestamp()


class EpisodeRecord(models.Model):
    """An episode's place. It names its channel by key, since undoing an import deletes a channel that may return."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="+", db_index=False)
    channel_key = models.CharField(max_length=_LONGEST_KEY)
    kind = models.CharField(max_length=10)
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField()

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["household", "channel_key", "end_s"])]


class Decision(EpisodeRecord, Handling):
    """How a resident left an alert. Of those on an alert or on any of its time, the one with the highest id holds."""

    alert_id = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"Decision on alert {self.alert_id}"


class WithdrawnAlert(EpisodeRecord):
    """An alert that the present readings and settings do not give. It keeps the id for when they give it again."""

    id = models.BigIntegerField(primary_key=True)
    channel_name = models.CharField(max_length=LONGEST_NAME)

    def __str__(self) -> str:
        return f"{self.channel_name}: {Alert.Kind(self.kind).label.lower()}"

    @property
    def decision(self) -> Decision | None:
        return Decision.objects.filter(alert_id=self.pk).last()

    @property
    def successors(self) -> AlertQuerySet:
        """The alerts in force for its appliance and time."""
        key = self.channel_key
        same = models.Q(channel__key=key) | models.Q(channel__merged__key=key)
        return Alert.objects.filter(same, household=self.household).during(self.start_s, self.end_s).distinct()
