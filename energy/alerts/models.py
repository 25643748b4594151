"""One alert for each episode, with what residents have done about it."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from households.models import Channel, Household


class AlertQuerySet(models.QuerySet["Alert"]):
    def open(self) -> "AlertQuerySet":
        """Those that still want a resident's attention."""
        return self.filter(acknowledged_at=None).exclude(snoozed_until__gt=timezone.now())

    def during(self, start_s: int, end_s: int) -> "AlertQuerySet":
        return self.filter(start_s__lt=end_s, end_s__gt=start_s)


class Alert(models.Model):
    """Instants that come from readings are seconds since 1970, as they are throughout the analysis."""

    class Kind(models.TextChoices):
        OVERLOAD = "overload", "Too much power"
        OVERRUN = "overrun", "On for too long"
        VACANCY = "vacancy", "Left on in an empty home"
        STOPPED = "stopped", "Stopped cooling"
        SILENT = "silent", "Silent or stuck sensor"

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
    duration_s = models.BigIntegerField(help_text="Time in the condition, without the pauses.")
    peak_w = models.FloatField(null=True, blank=True)
    energy_wh = models.FloatField(null=True, blank=True)
    limit = models.FloatField(null=True, blank=True, help_text="Watts for an overload, else minutes.")
    urgent = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    acknowledged_at = models.DateTimeField(null=True, blank=True)
    acknowledged_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    snoozed_until = models.DateTimeField(null=True, blank=True)
    normal = models.BooleanField(default=False, help_text="A resident said that this is normal.")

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
    def ongoing(self) -> bool:
        return self.live_until_s is not None and self.live_until_s > timezone.now().timestamp()
