from django.db import models

from households.models import Household


class Layout(models.Model):
    """The answers and corrections that a household gave for one layout of file, offered again for the next."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="layouts")
    fingerprint = models.CharField(max_length=128)
    options = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["household", "fingerprint"], name="one_layout")]

    def __str__(self) -> str:
        return self.fingerprint
