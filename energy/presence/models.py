"""What is known of presence besides sensors' readings."""

import calendar

from django.db import models

from energy.series.store import ALL_TIME
from households.models import Household


class Away(models.Model):
    """From when a resident said "I'm away" until they said that they were back."""

    STILL = ALL_TIME[1]

    household = models.ForeignKey(Household, models.CASCADE, related_name="aways")
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField(default=STILL)

    def __str__(self) -> str:
        return f"Away from {self.start_s}"


class UsualAbsence(models.Model):
    household = models.ForeignKey(Household, models.CASCADE, related_name="usual_absences")
    weekday = models.PositiveSmallIntegerField(choices=list(enumerate(calendar.day_name)))
    start = models.TimeField()
    end = models.TimeField()

    class Meta:
        ordering = ["weekday", "start"]

    def __str__(self) -> str:
        return f"{self.get_weekday_display()}, {self.start:%H:%M} to {self.end:%H:%M}"
