"""What is derived from an appliance's readings, which can be rebuilt, and the record of its settings."""

from django.db import models

from households.models import Appliance

DAY_FORMAT = 1
RUNS_FORMAT = 1


class Profile(models.Model):
    appliance = models.OneToOneField(Appliance, models.CASCADE, primary_key=True, related_name="profile")
    revision = models.BigIntegerField(default=0, help_text="Counts refreshes, so that of two at once only one writes.")
    thresholds = models.JSONField(default=dict)
    habits = models.JSONField(default=dict)
    learned_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Profile of {self.appliance}"


class Day(models.Model):
    """One appliance's UTC day, if any second of it is known."""

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="days", db_index=False)
    day = models.IntegerField(help_text="Counted from 1970.")
    format = models.SmallIntegerField(default=DAY_FORMAT)
    revision = models.BigIntegerField(help_text="Of the refresh that wrote it.")
    first_s = models.BigIntegerField()
    end_s = models.BigIntegerField()
    known_s = models.IntegerField()
    step_s = models.IntegerField(help_text="The finest step in it.")
    seen = models.BooleanField(help_text="With on_since, the rules' state at its end.")
    on_since = models.BigIntegerField(null=True)
    three_hourly = models.BinaryField(help_text="8 CELL records.")
    quarter_hourly = models.BinaryField(help_text="96 CELL records, under zstd.")
    three_minutely = models.BinaryField(default=b"", help_text="480 CELL records, by field, under zstd; or nothing.")
    outline = models.BinaryField(help_text="STRETCH records, under zstd.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["appliance", "day"], name="one_row_a_day")]
        indexes = [models.Index(fields=["appliance", "first_s", "end_s"]), models.Index(fields=["format"])]

    def __str__(self) -> str:
        return f"Day {self.day} of {self.appliance}"


class LabelledDay(models.Model):
    """The CNN's labels for one appliance's UTC day."""

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="cnn_days", db_index=False)
    day = models.IntegerField(help_text="Counted from 1970.")
    format = models.SmallIntegerField(default=RUNS_FORMAT)
    version = models.PositiveIntegerField(help_text="The number of the version that labelled it.")
    revision = models.BigIntegerField(help_text="Of the rules' day at that time.")
    labelled_s = models.IntegerField()
    agreed_s = models.IntegerField(help_text="With the rules, once sensor faults are taken out of the readings.")
    runs = models.BinaryField(help_text="RUN records, under zstd.")

    class Meta:
        app_label = "cnn"
        indexes = [models.Index(fields=["format"])]
        constraints = [models.UniqueConstraint(fields=["appliance", "day"], name="one_cnn_row_a_day")]

    def __str__(self) -> str:
        return f"Labels of day {self.day} of {self.appliance}"


class Use(models.Model):
    """A second at which a hand switched an appliance on. It is derived, and shows that somebody was there."""

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="uses", db_index=False)
    at_s = models.BigIntegerField()

    class Meta:
        app_label = "presence"
        indexes = [models.Index(fields=["appliance", "at_s"])]

    def __str__(self) -> str:
        return f"Use at {self.at_s}"


class SettingChange(models.Model):
    """An empty `before` or `after` means that the setting was left to Wattward."""

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="setting_changes")
    field = models.CharField(max_length=30)
    before = models.CharField(max_length=200, blank=True)
    after = models.CharField(max_length=200, blank=True)
    by = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.field} of {self.appliance}"
