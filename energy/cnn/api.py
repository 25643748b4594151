"""An appliance's CNN over REST: what the model page shows, and training on demand."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from energy.cnn import upkeep
from energy.cnn.models import Version
from energy.cnn.summary import Summary, summarise
from energy.detection.cnn.scores import Confusion
from energy.detection.outline import Label
from households.access import Level
from households.job_api import JobSerializer, accepted
from households.models import Appliance
from households.rest import HouseholdRoute
from households.times import instant


class ConfusionSerializer(serializers.Serializer[Confusion]):
    """A row for each true label from 0 to 4, and a column for each answer. Percentages are of a row."""

    counts = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    percentages = serializers.SerializerMethodField()
    accuracy = serializers.FloatField()
    macro_f1 = serializers.FloatField()
    f1 = serializers.SerializerMethodField()
    errors_s = serializers.IntegerField(source="errors")

    def get_percentages(self, confusion: Confusion) -> list[list[float | None]]:
        return [[share and 100 * share for share in row] for row in confusion.shares]

    def get_f1(self, confusion: Confusion) -> dict[str, float | None]:
        return {label.key: confusion.f1[label] for label in Label}


class EpochSerializer(serializers.Serializer[None]):
    loss = serializers.FloatField()
    held_out_loss = serializers.FloatField()
    held_out_accuracy = serializers.FloatField()


class SecondField(serializers.DateTimeField):
    def to_representation(self, value: Any) -> Any:
        return super().to_representation(instant(value))


class VersionSerializer(serializers.ModelSerializer[Version]):
    """`stressed` is the test days with absences, overloads and sensor faults added, against their clean labels."""

    trained_from = SecondField(source="trained_from_s")
    tested_from = SecondField(source="tested_from_s")
    tested_until = SecondField(source="tested_until_s")
    curve = EpochSerializer(many=True)
    recorded = ConfusionSerializer(source="validation.recorded")
    stressed = ConfusionSerializer(source="validation.stressed")
    rules_stressed = ConfusionSerializer(source="validation.rules_stressed")
    score = serializers.FloatField(source="validation.score")

    class Meta:
        model = Version
        fields = ["number", "created_at", "adopted", "score", "rival_score", "thresholds"]
        fields += ["trained_from", "tested_from", "tested_until", "curve", "recorded", "stressed", "rules_stressed"]


class CnnSerializer(serializers.Serializer[Summary]):
    state = serializers.CharField(help_text="unavailable, training or ready")
    obstacle = serializers.CharField(allow_null=True, help_text="Why no model can be trained now.")
    failure = serializers.CharField(allow_null=True, help_text="Why the last training failed.")
    in_use = serializers.IntegerField(source="in_use.number", allow_null=True, help_text="Null: the shipped network.")
    agreement = serializers.FloatField(allow_null=True, help_text="With the rules, on the latest days after any test.")
    unlabelled_days = serializers.IntegerField()
    job = JobSerializer(allow_null=True)
    versions = VersionSerializer(many=True)


class ApplianceModel(HouseholdRoute, APIView):
    write_level = Level.ADMIN

    @extend_schema(responses=CnnSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The appliance's CNN, and how each version did on later days."""
        return Response(CnnSerializer(summarise(get_object_or_404(Appliance, household=self.household, pk=pk))).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Train a new version now."""
        job = upkeep.request_training(get_object_or_404(Appliance, household=self.household, pk=pk))
        return accepted(request, job)


urlpatterns = [path("appliances/<int:pk>/model/", ApplianceModel.as_view(), name="api-model")]
