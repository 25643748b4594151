"""What belongs to the whole site."""

from django.db import models


class SiteAddress(models.Model):
    """Its one row is the address that a site admin confirmed."""

    url = models.CharField(max_length=300)

    class Meta:
        verbose_name_plural = "site addresses"

    def __str__(self) -> str:
        return self.url
