"""Each appliance's versions of the CNN, and the labels that the one in use has given."""

from django.db import models

from energy.detection.cnn.detector import FORMAT
from energy.detection.cnn.scores import Validation
from households.models import Appliance


class VersionQuerySet(models.QuerySet["Version"]):
    def adopted(self) -> "VersionQuerySet":
        return self.filter(format=FORMAT, adopted=True)

    def in_use(self) -> "Version | None":
        return self.adopted().first()


class Version(models.Model):
    """One training of one appliance's model. The newest that was adopted is in use, else the shipped network."""

    appliance = models.ForeignKey(Appliance, models.CASCADE, related_name="cnn_versions", db_index=False)
    number = models.PositiveIntegerField()
    format = models.SmallIntegerField(default=FORMAT)
    weights = models.BinaryField(help_text="Arrays in the safetensors format.")
    adopted = models.BooleanField(help_text="It validated at least as well as the version then in use.")
    thresholds = models.JSONField()
    trained_from_s = models.BigIntegerField()
    tested_from_s = models.BigIntegerField(help_text="Where the days of training end.")
    tested_until_s = models.BigIntegerField()
    curve = models.JSONField()
    confusions = models.JSONField(help_text="The counts of each matrix of a Validation.")
    rival_score = models.FloatField(null=True, blank=True, help_text="Of the version then in use, on the same days.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = VersionQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["appliance", "number"], name="one_cnn_version_a_number")]

    def __str__(self) -> str:
        return f"Version {self.number} for {self.appliance}"

    @property
    def validation(self) -> Validation:
        return Validation.from_counts(self.confusions)
