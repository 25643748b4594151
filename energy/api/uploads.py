"""Importing files, undoing an import, and following jobs."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from energy.imports import importing
from energy.imports.uploads import start_import
from energy.readers.options import ROLES, UNITS
from energy.series.models import Source
from households.api_schema import summaries
from households.job_api import JobSerializer, accepted
from households.models import Job
from households.rest import HouseholdRoute
from households.uploads import receive


class SourceSerializer(serializers.ModelSerializer[Source]):
    class Meta:
        model = Source
        fields = ["id", "name", "summary", "created_at"]


class UploadSerializer(serializers.Serializer[None]):
    """The options are those of the import command."""

    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    timezone = serializers.CharField(required=False)
    appliance = serializers.CharField(required=False)
    column = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text=f"`TITLE=ROLE` or `TITLE=ROLE:UNIT`, once for each column. The roles are {', '.join(ROLES)}.",
    )
    unit = serializers.ChoiceField(UNITS, required=False)
    counter = serializers.BooleanField(required=False)
    room = serializers.CharField(required=False)
    day_order = serializers.ChoiceField(["dmy", "mdy"], required=False)
    decimal = serializers.ChoiceField(["point", "comma"], required=False)
    stamp = serializers.ChoiceField(["start", "end"], required=False)


class _SourceRoute(HouseholdRoute):
    serializer_class: Any = SourceSerializer
    queryset: Any = Source.objects.none()

    def get_queryset(self) -> QuerySet[Source]:
        return Source.objects.filter(household=self.household, live=False)


@summaries(get="List the imported files", post="Import files")
class Uploads(_SourceRoute, generics.ListAPIView[Source]):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=UploadSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start an import. The finished job's result is its summary."""
        given = UploadSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        options = importing.options_of(given.validated_data)
        importing.settled(options, self.household)
        uploads = receive(self.household, given.validated_data["file"])
        return accepted(
            request,
            start_import(self.household, uploads, [options] * len(uploads), None if request.auth else request.user),
        )


@summaries(get="Read an import's summary", delete="Undo an import")
class OneUpload(_SourceRoute, generics.RetrieveAPIView[Source]):
    @extend_schema(responses={202: JobSerializer})
    def delete(self, request: Request, **kwargs: Any) -> Response:
        """Undo an import. The job relabels the days that it covered."""
        return accepted(request, importing.undo(self.get_object()))


class _JobRoute(HouseholdRoute):
    serializer_class: Any = JobSerializer
    queryset: Any = Job.objects.none()

    def get_queryset(self) -> QuerySet[Job]:
        return self.household.jobs.all()


@summaries(get="List the jobs")
class Jobs(_JobRoute, generics.ListAPIView[Job]):
    pass


@summaries(get="Follow a job")
class OneJob(_JobRoute, generics.RetrieveAPIView[Job]):
    pass
