"""A household's Home Assistant, what is taken from it, and what is yet to be fetched."""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models

from energy.homeassistant.finding import Finding
from households.models import Channel, Household

if TYPE_CHECKING:
    from energy.homeassistant.client import Session


class Hub(models.Model):
    household = models.OneToOneField(Household, models.CASCADE, primary_key=True, related_name="hub")
    # A household's download leaves out fields with these two names.
    address = models.TextField()
    secret = models.TextField(help_text="The long-lived token.")
    given_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    version = models.CharField(max_length=40, blank=True)
    found = models.JSONField(default=list, help_text="Each `Finding`, as of the last look.")
    phones = models.JSONField(default=dict)
    currency = models.CharField(max_length=3, blank=True)
    fixed_price = models.FloatField(null=True, help_text="Of a kWh, in its energy settings.")
    may_fire_events = models.BooleanField(default=True)

    seen = models.JSONField(null=True, help_text="The keys of the findings that an admin has decided on, if any has.")
    revision = models.IntegerField(default=0, help_text="It rises when the listener must connect afresh.")
    connected = models.BooleanField(default=False)
    trouble = models.TextField(blank=True, help_text="Why there is no connection.")

    def __str__(self) -> str:
        return f"Home Assistant of {self.household}"

    @property
    def findings(self) -> list[Finding]:
        return [Finding(**each) for each in self.found]

    def session(self, **options: Any) -> "AbstractContextManager[Session]":
        """A private address works only for as long as whoever gave it is a site admin."""
        from energy.homeassistant.client import session_with  # here, or every command would load an HTTP client

        trusted = bool(self.given_by and self.given_by.is_superuser and self.given_by.is_active)
        return session_with(self.address, self.secret, by_site_admin=trusted, **options)


class Link(models.Model):
    """A finding that is followed. A price has no channel."""

    hub = models.ForeignKey(Hub, models.CASCADE, related_name="links")
    channel = models.OneToOneField(Channel, models.CASCADE, null=True, related_name="hub_link")
    accepted = models.JSONField(help_text="The `Finding`, as an admin saw it.")
    made_channel = models.BooleanField(default=False, help_text="Its channel has had no other source.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.finding.title

    @cached_property
    def finding(self) -> Finding:
        return Finding(**self.accepted)


class Gap(models.Model):
    """A period that was not followed live. It is deleted in the transaction that stores its history."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="gaps")
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField(null=True, help_text="Null until the link is followed again.")

    class Meta:
        ordering = ["start_s", "pk"]
        constraints = [models.UniqueConstraint(fields=["link"], condition=models.Q(end_s=None), name="one_open_gap")]

    def __str__(self) -> str:
        return f"{self.link} from {self.start_s}"
