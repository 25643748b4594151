"""A job as the REST routes show it."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from households.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "stage", "result", "error", "created_at", "finished_at"]


def accepted(request: Request, job: Job) -> Response:
    """The reply to a request that started a job."""
    location = reverse("api-job", [job.household.slug, job.pk], request=request)
    return Response(JobSerializer(job).data, 202, headers={"Location": location})
