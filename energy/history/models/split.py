"""The split of a household's use into estimates. All of it can be rebuilt, apart from what residents said."""

from django.db import models

from households.models import Appliance, Household
from households.names import LONGEST_NAME

SPLIT_FORMAT = 1


class SplitState(models.Model):
    """When the estimates next need bringing up to date. Without a row, they need it now."""

    household = models.OneToOneField(Household, models.CASCADE, primary_key=True, related_name="+")
    version = models.CharField(max_length=32, blank=True, help_text="Of the finders that last ran, if any had to.")
    due_s = models.BigIntegerField(null=True, help_text="Null while the estimates are current.")

    def __str__(self) -> str:
        return f"Split of {self.household}"


class SplitDay(models.Model):
    """A UTC day with fast readings. The two digests tell which steps have to be done again."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="+", db_index=False)
    day = models.IntegerField(help_text="Counted from 1970.")
    examined = models.CharField(max_length=32, help_text="Digest of what its findings were made from.")
    estimated = models.CharField(max_length=32, blank=True, help_text="Digest of what its estimates were made from.")
    judged = models.BooleanField(default=False, help_text="Whether the alerts have followed those estimates.")
    fridge_watched = models.BooleanField(default=False, help_text="Whether a stopped fridge would have been noticed.")
    known_s = models.IntegerField(help_text="For how long the home's use was known finely enough.")
    rest_w = models.BinaryField(help_text="The use that no plug measured, as a float32 for each slot, under zstd.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["household", "day"], name="one_split_a_day")]

    def __str__(self) -> str:
        return f"Split of day {self.day} of {self.household}"


class Finding(models.Model):
    """What one finder saw in a day, before anything is believed."""

    split_day = models.ForeignKey(SplitDay, models.CASCADE, related_name="findings")
    finder = models.CharField(max_length=20)
    summary = models.BinaryField(help_text="Small, as every day's is read to decide what the home has.")
    detail = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.finder} on day {self.split_day.day}"


class LargeLoad(models.Model):
    """How a load that the network cannot name last looked, by which it is known again."""

    appliance = models.OneToOneField(Appliance, models.CASCADE, primary_key=True, related_name="large_load")
    watts = models.IntegerField()
    least_w = models.IntegerField()
    most_w = models.IntegerField()
    on_s = models.IntegerField(help_text="In a usual use.")
    cycling = models.BooleanField()
    description = models.CharField(max_length=LONGEST_NAME, help_text="What it is called unless it is named.")
    named = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.description

    @property
    def decided(self) -> bool:
        return self.named or self.appliance.estimate == Appliance.Estimate.DENIED


class RejectedRun(models.Model):
    """A resident said that an estimate was not running then."""

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="rejected_runs")
    start_s = models.BigIntegerField()
    end_s = models.BigIntegerField()

    class Meta:
        ordering = ["-start_s"]

    def __str__(self) -> str:
        return f"Not {self.appliance} from {self.start_s} to {self.end_s}"
