"""What a household pays for electricity."""

from datetime import time

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.dates import MONTHS

from households.models import Household

MOST_RATES = 12
MONTH_CHOICES = list(MONTHS.items())
NO_CURRENCY = "XXX"  # ISO 4217's code for none: prices came from a file that named no currency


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
    """In force from local midnight on its date until the next tariff starts.

    If it follows the market, its prices are markups: a kWh costs (market price + markup) x (1 + VAT).
    """

    household = models.ForeignKey(Household, models.CASCADE, related_name="tariffs")
    starts_on = models.DateField()
    price_per_kwh = models.DecimalField("price per kWh", max_digits=10, decimal_places=5)
    standing_per_day = models.DecimalField(
        "standing charge per day", max_digits=10, decimal_places=5, default=0, validators=[MinValueValidator(0)]
    )
    follows_market = models.BooleanField(default=False, help_text="The prices per kWh are added to the market's.")
    vat_percent = models.DecimalField(
        "VAT, in per cent",
        max_digits=6,
        decimal_places=3,
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(100)],
        help_text="Only where the price follows the market. Other prices include it.",
    )
    export_price_per_kwh = models.DecimalField(
        "export price per kWh", max_digits=10, decimal_places=5, null=True, blank=True
    )
    export_follows_market = models.BooleanField(default=False, help_text="The export price is added to the market's.")

    class Meta:
        ordering = ["starts_on"]
        constraints = [models.UniqueConstraint(fields=["household", "starts_on"], name="one_tariff_a_date")]

    def __str__(self) -> str:
        return f"Tariff from {self.starts_on}"


class OtherPrice(models.Model):
    """Another price than the tariff's own, from the first month to the last, which may be in the next year."""

    first_month = models.PositiveSmallIntegerField(choices=MONTH_CHOICES, default=1)
    last_month = models.PositiveSmallIntegerField(choices=MONTH_CHOICES, default=12)
    price_per_kwh = models.DecimalField("price per kWh", max_digits=10, decimal_places=5)

    class Meta:
        abstract = True
        ordering = ["pk"]

    @property
    def months(self) -> list[int]:
        """January is 0."""
        return [(self.first_month - 1 + n) % 12 for n in range((self.last_month - self.first_month) % 12 + 1)]

    def _with_months(self, text: str) -> str:
        months = " to ".join(str(MONTHS[month]) for month in dict.fromkeys((self.first_month, self.last_month)))
        return text if text and len(self.months) == 12 else ", ".join(filter(None, (text, months)))


class Season(OtherPrice):
    tariff = models.ForeignKey(Tariff, models.CASCADE, related_name="seasons")

    def __str__(self) -> str:
        return self._with_months("")


class Tier(OtherPrice):
    """The price of what is drawn in a bill beyond an amount."""

    tariff = models.ForeignKey(Tariff, models.CASCADE, related_name="tiers")
    above_kwh = models.PositiveIntegerField("above, in kWh a month", validators=[MaxValueValidator(10**6)])

    def __str__(self) -> str:
        return self._with_months(f"Above {self.above_kwh:,} kWh a month")


class Rate(OtherPrice):
    """Local hours with their own price. An end at or before the start is on the next day; a later rate wins."""

    class Days(models.TextChoices):
        ALL = "all", "Every day"
        WEEKDAYS = "weekdays", "Monday to Friday"
        WEEKENDS = "weekends", "Saturday and Sunday"

    tariff = models.ForeignKey(Tariff, models.CASCADE, related_name="rates")
    days = models.CharField(max_length=10, choices=Days, default=Days.ALL)
    start = models.TimeField("from", validators=[on_a_quarter_hour])
    end = models.TimeField("until", validators=[on_a_quarter_hour])

    def __str__(self) -> str:
        return self._with_months(f"{self.get_days_display()}, {self.start:%H:%M} to {self.end:%H:%M}")


class Candidate(models.Model):
    """A tariff that is only compared, and prices nothing."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="candidates")
    name = models.CharField(max_length=60)
    terms = models.JSONField()

    def __str__(self) -> str:
        return self.name


class PriceSource(models.Model):
    """A file of market prices, or all that were sent live."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="price_sources")
    name = models.CharField(max_length=255, blank=True, help_text="Empty for live prices.")
    created_at = models.DateTimeField(auto_now_add=True)
    first_s = models.BigIntegerField()
    end_s = models.BigIntegerField()
    # So that undoing a file can also undo what it did to the tariffs. Null if they were not made to follow it.
    tariffs_before = models.JSONField(null=True, blank=True)
    tariffs_after = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name or "Live prices"


class PriceDay(models.Model):
    """A source's prices per kWh for one UTC day. Where two rows give a price, the newer counts."""

    source = models.ForeignKey(PriceSource, models.CASCADE, related_name="days", db_index=False)
    day = models.IntegerField(help_text="Since 1970.")
    prices = models.JSONField(help_text="For 24, 48 or 96 equal parts of the day; null where there is none.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "day"], name="one_row_of_prices_a_day")]

    def __str__(self) -> str:
        return f"{self.source}, day {self.day}"


class PriceSensor(models.Model):
    """A hub's entity whose unit is a price per energy. Only the chosen one's values become market prices."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="price_sensors")
    entity = models.CharField(max_length=255)
    unit = models.CharField(max_length=30)
    chosen = models.BooleanField(default=False)
    last_s = models.BigIntegerField()
    last_value = models.FloatField()

    class Meta:
        ordering = ["entity"]
        constraints = [models.UniqueConstraint(fields=["household", "entity"], name="one_price_sensor_an_entity")]

    def __str__(self) -> str:
        return self.entity
