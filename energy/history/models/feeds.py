"""What is kept about each channel that gets live readings. Instants are counted from 1970."""

from django.db import models

from energy.series.outages import Transport
from households.models import Channel


class Feed(models.Model):
    channel = models.OneToOneField(Channel, models.CASCADE, primary_key=True, related_name="feed")
    transport = models.SmallIntegerField(choices=Transport, default=Transport.HTTP.value)
    measures = models.TextField(blank=True, help_text="Its first sender's own id, which says what it measures.")
    counter = models.TextField(blank=True, help_text="The id of the energy counter that stands in for its power.")
    on_change = models.BooleanField(default=False)
    cadence = models.JSONField()
    count = models.BigIntegerField(default=0, help_text="Readings received, repeats too.")
    began_s = models.BigIntegerField(help_text="When its first readings arrived.")
    heard_s = models.BigIntegerField(help_text="When readings last arrived, whatever their stamps.")
    last_ms = models.BigIntegerField()
    last_value = models.FloatField(null=True)
    changed_ms = models.BigIntegerField(help_text="Since when it has had that value.")
    fluctuates = models.BooleanField(default=False, help_text="Its value varies while it works.")

    uncompacted_from_ms = models.BigIntegerField(
        null=True, help_text="With the next, the stamps still in small segments."
    )
    uncompacted_until_ms = models.BigIntegerField(null=True)
    needs_retiming = models.BooleanField(default=False, help_text="The latest readings do not fit its cadence.")

    due_s = models.BigIntegerField(null=True, help_text="The earliest that a new alert could fall due.")
    check_s = models.BigIntegerField(help_text="When it is next checked for alerts.")
    fault_s = models.BigIntegerField(null=True, help_text="When it is silent or stuck, unless more readings come.")

    class Meta:
        app_label = "live"

    def __str__(self) -> str:
        return f"Feed of {self.channel}"


class CounterBlock(models.Model):
    """Readings of an energy counter within one UTC day. They are kept, since later ones can show a fall to be a dip."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="counter_blocks", db_index=False)
    day = models.IntegerField()
    converted = models.BooleanField(help_text="Its mean powers are stored, and it is its day's only block.")
    data = models.BinaryField(help_text="Zstd of little-endian pairs: milliseconds as int64, watt-hours as float64.")

    class Meta:
        app_label = "live"
        indexes = [models.Index(fields=["channel", "converted", "day"])]

    def __str__(self) -> str:
        return f"Counter of {self.channel} on day {self.day}"
