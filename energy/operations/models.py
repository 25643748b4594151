from django.db import models


class Tally(models.Model):
    """How often something has happened in the present window of a rate limit."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A keyed digest, so it names nobody.")
    count = models.BigIntegerField()
    until_s = models.BigIntegerField(db_index=True)

    class Meta:
        verbose_name_plural = "tallies"

    def __str__(self) -> str:
        return f"{self.count} until {self.until_s}"
