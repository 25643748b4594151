"""What is known of a household's meter beyond its readings."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from households.models import Household

METER_FORMAT = 1


class MeterState(models.Model):
    """How far the whole home's alerts have been derived. Without a row, they are derived from the start."""

    household = models.OneToOneField(Household, models.CASCADE, primary_key=True, related_name="+")
    format = models.SmallIntegerField(default=METER_FORMAT)
    revision = models.BigIntegerField(default=0, help_text="Counts changes, so that only up-to-date work is written.")
    stale_from_s = models.BigIntegerField(null=True, help_text="Null while the alerts are current.")
    judged_until_s = models.BigIntegerField(default=0)
    normal_ids = models.JSONField(default=list, help_text="The alerts that had been called normal by then.")
    empty_looking = models.JSONField(default=list, help_text="The start and end of each run of days that looked so.")

    def __str__(self) -> str:
        return f"Meter of {self.household}"


class Connection(models.Model):
    """What a household's grid connection can supply, as an admin gave it."""

    household = models.OneToOneField(Household, models.CASCADE, related_name="+")
    fuse_a = models.FloatField(null=True, blank=True, validators=[MinValueValidator(5), MaxValueValidator(2000)])
    phases = models.PositiveSmallIntegerField(default=1, choices=[(1, "One"), (3, "Three")])
    volts = models.FloatField(default=230, validators=[MinValueValidator(90), MaxValueValidator(480)])
    contracted_kw = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0.5), MaxValueValidator(500)]
    )

    def __str__(self) -> str:
        return f"Connection of {self.household}"


class Stay(models.Model):
    """Days that looked empty, of which a resident said that somebody was at home."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="stays")
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField()

    def __str__(self) -> str:
        return f"At home from {self.start_s} to {self.end_s}"
