"""Who wants to be told what, and each message's way to them."""

import base64
import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone

from energy.alerts.models import Alert
from households.models import Appliance, Channel, Household


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Subscription(models.Model):
    household = models.ForeignKey(Household, models.CASCADE, related_name="subscriptions")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="Null for a hub that follows the whole household.",
    )
    name = models.CharField(max_length=60, blank=True)
    medium = models.CharField(max_length=20)
    address = models.CharField(max_length=1000, blank=True)
    password = models.CharField(max_length=300, blank=True, help_text="The token that its service asks for.")
    secret = models.CharField(max_length=60, default=new_secret, editable=False)
    urgent_only = models.BooleanField("only urgent alerts", default=False)
    all_clear = models.BooleanField("tell me when an alert is over", default=True)
    weekly = models.BooleanField("a summary each Monday", default=True)
    quiet_from = models.TimeField("quiet from", null=True, blank=True)
    quiet_until = models.TimeField("quiet until", null=True, blank=True)
    trust_estimates = models.BooleanField("treat alerts from estimates as urgent", default=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.medium} of {self.user}"

    @property
    def of_site_admin(self) -> bool:
        return self.user is not None and self.user.is_superuser

    def is_urgent(self, alert: Alert) -> bool:
        """An estimate can be wrong, so it wakes only those who ask for that."""
        return self.trust_estimates if alert.estimated else alert.urgent


class FinishRequest(models.Model):
    """A resident wants to be told each time that an appliance finishes."""

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="finish_requests", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    told_until_s = models.BigIntegerField(help_text="The end of the last run that is no news to them.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["appliance", "user"], name="asked_once")]

    def __str__(self) -> str:
        return f"{self.user} waits for {self.appliance}"


class Delivery(models.Model):
    """A row is written first and marked after sending, so a crash in between repeats a message but loses none."""

    class Event(models.TextChoices):
        ALERT = "alert"
        CLEAR = "clear", "All clear"
        WEEKLY = "weekly", "Weekly summary"
        TEST = "test"
        FINISHED = "finished"
        SWITCHING = "switching", "Automatic switch-off"

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"
        DROPPED = "dropped", "No longer needed"

    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="deliveries")
    event = models.CharField(max_length=10, choices=Event)
    key = models.CharField(max_length=60, help_text="What it is about, so that nothing is announced twice.")
    alert = models.ForeignKey(Alert, models.SET_NULL, null=True, blank=True, related_name="deliveries")
    # An episode can lose its row in a relabelling and get another, so it is also known by its place.
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, blank=True, related_name="+")
    alert_kind = models.CharField(max_length=10, blank=True)
    at_s = models.BigIntegerField(help_text="A second within the episode, or the end of the week.")
    notice = models.JSONField(null=True, blank=True, help_text="What it says, if another package wrote it.")
    expires_at = models.DateTimeField(null=True, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)
    subject = models.CharField(max_length=300, blank=True)
    error = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["state", "due_at"])]
        constraints = [models.UniqueConstraint(fields=["subscription", "event", "key"], name="announced_once")]

    def __str__(self) -> str:
        return self.subject or self.get_event_display()

    @property
    def current_alert(self) -> Alert | None:
        same_place = Alert.objects.filter(channel=self.channel_id, kind=self.alert_kind)
        return self.alert or same_place.during(self.at_s - 1, self.at_s + 1).first()
