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


class SentForm(models.Model):
    """A form that has acted or is acting, so that sending it again does nothing more."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A keyed digest of all that was sent.")
    page = models.CharField(max_length=64, db_index=True, help_text="The same for all forms of one loading of a page.")
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)
    answer = models.BinaryField(null=True, help_text="Encrypted. Null while the form is acting.")

    def __str__(self) -> str:
        return f"A form sent at {self.sent_at}"
