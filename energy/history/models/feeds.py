"""What is kept about each channel that gets live readings. Instants are counted from 1970."""

from django.db import models

from households.models import Channel


class Feed(models.Model):
    channel = models.OneToOneField(Channel, models.CASCADE, primary_key=True, related_name="feed")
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
