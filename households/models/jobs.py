"""The record of background work, and the files that wait for it."""

import uuid
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from households.models.people import Household
from households.names import LONGEST_NAME


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    household = models.ForeignKey(Household, models.CASCADE, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=30)
    arguments = models.JSONField(default=dict, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    stage = models.CharField(max_length=200, blank=True)
    result = models.JSONField(null=True, blank=True)
    error = models.TextField(blank=True)
    refused = models.BooleanField(default=False, help_text="It failed on bad input, so trying again cannot help.")
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(help_text="When the sweeper may take a queued or running job for lost.")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["state", "lease_until"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)


def upload_path(upload: "Upload", filename: str) -> str:
    return f"uploads/{uuid.uuid4().hex}"


class Upload(models.Model):
    """A file in Django's storage, which every worker can reach. Deleting the row deletes the file."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=2 * LONGEST_NAME + 15)
    file = models.FileField(upload_to=upload_path)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


@receiver(post_delete, sender=Upload)
def _discard_file(instance: Upload, **kwargs: Any) -> None:
    transaction.on_commit(lambda: instance.file.delete(save=False))
