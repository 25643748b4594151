"""What a household pays for electricity."""

from datetime import time

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from households.models import Household

MOST_RATES = 12


def on_a_quarter_hour(value: time) -> None:
    if value.minute % 15 or value.second or value.microsecond:
        raise ValidationError("Give a time on a quarter hour, such as 07:00 or 23:30.")


class Billing(models.Model):
    household = models.OneToOneField(Household, models.CASCADE, primary_key=True, related_name="billing")
    currency = models.CharField(
        max_length=3,
        validators=[RegexValidator(r"^[A-Za-z]{3}\Z", "Give a three-letter code, such as EUR, GBP or USD.")],
    )
    billing_day = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(31)],
        help_text="The day of the month on which a bill starts. A shorter month uses its last day.",
    )

    def __str__(self) -> str:
        return self.currency

    def clean(self) -> None:
        self.currency = self.currency.upper()


class Tariff(models.Model):
    """In force from local midnight on its date until the next tariff starts."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="tariffs")
    starts_on = models.DateField()
    price_per_kwh = models.DecimalField("price per kWh", max_digits=10, decimal_places=5)
    standing_per_day = models.DecimalField(
        "standing charge per day", max_digits=10, decimal_places=5, default=0, validators=[MinValueValidator(0)]
    )

    class Meta:
        ordering = ["starts_on"]
        constraints = [models.UniqueConstraint(fields=["household", "starts_on"], name="one_tariff_a_date")]

    def __str__(self) -> str:
        return f"Tariff from {self.starts_on}"


class Rate(models.Model):
    """Local hours with their own price. An end at or before the start is on the next day; a later rate wins."""

    class Days(models.TextChoices):
        ALL = "all", "Every day"
        WEEKDAYS = "weekdays", "Monday to Friday"
        WEEKENDS = "weekends", "Saturday and Sunday"

    tariff = models.ForeignKey(Tariff, models.CASCADE, related_name="rates")
    days = models.CharField(max_length=10, choices=Days, default=Days.ALL)
    start = models.TimeField("from", validators=[on_a_quarter_hour])
    end = models.TimeField("until", validators=[on_a_quarter_hour])
    price_per_kwh = models.DecimalField("price per kWh", max_digits=10, decimal_places=5)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_days_display()}, {self.start:%H:%M} to {self.end:%H:%M}"
