"""What was switched off and by whom, and what an admin lets Wattward switch off by itself."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse

from households.models import Appliance, Channel, Household

WARNING_MINUTES = (1, 2, 5, 10, 15)


class Rule(models.Model):
    """An admin's choice for one appliance. It holds only while the appliance is what the admin saw."""

    appliance = models.OneToOneField(Appliance, models.CASCADE, primary_key=True, related_name="switching_rule")
    on_vacancy = models.BooleanField(default=False)
    on_overrun = models.BooleanField(default=False)
    on_overload = models.BooleanField(default=False)
    warning_minutes = models.PositiveSmallIntegerField(default=5, choices=[(n, f"{n} min") for n in WARNING_MINUTES])
    kind = models.CharField(max_length=20, help_text="The appliance's kind when this was chosen.")
    address = models.JSONField(help_text="Its relays' drivers and addresses when this was chosen.")
    paused = models.CharField(max_length=100, blank=True, help_text="Why it waits for an admin to confirm it.")
    chosen_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    chosen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Automatic switch-off of {self.appliance}"


class AboutAlert(models.Model):
    household = models.ForeignKey(Household, models.CASCADE, related_name="+")
    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="+")
    alert_id = models.BigIntegerField(help_text="No foreign key, as a relabelling can withdraw an alert for a while.")
    created_at = models.DateTimeField()

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse("alert", args=[self.household.slug, self.alert_id])


class Countdown(AboutAlert):
    """The warning before an automatic switch-off."""

    class State(models.TextChoices):
        RUNNING = "running"
        CANCELLED = "cancelled"  # by a resident, for the rest of the episode
        STOOD_DOWN = "stood_down"  # by Wattward, which may warn again
        ENDED = "ended"  # with a command

    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    left_s = models.FloatField(help_text="Only time that a running site has seen pass is taken off.")
    checked_at = models.DateTimeField()
    reason = models.CharField(max_length=200, blank=True, help_text="Why it stood down.")
    cancelled_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["appliance"], condition=models.Q(state="running"), name="one_countdown")
        ]

    def __str__(self) -> str:
        return f"Countdown for {self.appliance}"

    @property
    def due_at(self) -> datetime:
        return self.checked_at + timedelta(seconds=self.left_s)


class SwitchOff(AboutAlert):
    """One command, and what the readings showed after it. It is only a record: nothing is ever sent from it."""

    class State(models.TextChoices):
        SENT = "sent", "Waiting for the readings"
        FAILED = "failed", "Failed"
        UNCONFIRMED = "unconfirmed", "Not confirmed"
        RESTING = "resting", "Sent while it drew nothing"
        OFF = "off", "Off"
        ON_AGAIN = "on_again", "Drew power again"

    plug = models.ForeignKey(Channel, models.CASCADE, related_name="+", help_text="Whose readings confirm it.")
    names = models.TextField(help_text="Everything that was on the relay.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    automatic = models.BooleanField(default=False)
    state = models.CharField(max_length=12, choices=State)
    error = models.CharField(max_length=300, blank=True)
    off_at = models.DateTimeField(null=True, help_text="When the readings showed it off.")
    followed = models.BooleanField(default=True, db_index=True, help_text="Readings can still change its state.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Switch-off of {self.names}"

    @property
    def by(self) -> str:
        return "Wattward" if self.automatic else str(self.user or "a former member")
