"""What is known of presence besides sensors' readings."""

import calendar

from django.db import models

from energy.series.store import ALL_TIME
from households.models import Household


class Away(models.Model):
    """An absence that a resident entered, or the time from their "I'm away" until their "I'm back"."""

    STILL = ALL_TIME[1]

    household = models.ForeignKey(Household, models.CASCADE, related_name="aways")
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField(default=STILL)

    def __str__(self) -> str:
        return f"Away from {self.start_s}"

    @property
    def open_ended(self) -> bool:
        return self.end_s == self.STILL


class Return(models.Model):
    """A resident said "I'm back" while the schedule had the home empty."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="returns")
    at_s = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Back at {self.at_s}"


class UsualAbsence(models.Model):
    household = models.ForeignKey(Household, models.CASCADE, related_name="usual_absences")
    weekday = models.PositiveSmallIntegerField(choices=list(enumerate(calendar.day_name)))
    start = models.TimeField()
    end = models.TimeField()

    class Meta:
        ordering = ["weekday", "start"]
        constraints = [models.UniqueConstraint(fields=["household", "weekday", "start", "end"], name="same_hours_once")]

    def __str__(self) -> str:
        return f"{self.get_weekday_display()}, {self.start:%H:%M} to {self.end:%H:%M}"
