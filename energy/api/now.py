"""The route for what a household is using now."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from energy.reports.now.present import Now, now
from households.rest import HouseholdRoute
from households.times import instant


class _Figure(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: float) -> Any:
        return round(float(value), 3)


class LoadSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="appliance.pk")
    name = serializers.CharField(source="appliance.name")
    power_w = _Figure()
    on = serializers.BooleanField(allow_null=True)
    estimated = serializers.BooleanField(source="appliance.estimated", help_text="Estimates lag, so theirs are null.")
    part_of = serializers.IntegerField(source="appliance.part_of_id", allow_null=True, help_text="Its circuit's id.")


class NowSerializer(serializers.Serializer[Any]):
    time = serializers.SerializerMethodField()
    power_w = _Figure(source="flows.used_w", help_text="What the home is using, from the grid and its own power.")
    metered = serializers.BooleanField(help_text="If false, power_w is the sum of the plugs that are reporting.")
    drawn_w = _Figure(source="flows.drawn_w", help_text="From the grid.")
    export_w = _Figure(source="flows.export_w")
    solar_w = _Figure(source="flows.solar_w")
    battery_w = _Figure(source="flows.battery_w", help_text="Positive while it charges.")
    cost_per_hour = serializers.FloatField(allow_null=True, help_text="Of drawn_w, without the standing charge.")
    currency = serializers.CharField(allow_null=True)
    today_wh = _Figure(source="today.used_wh", help_text="What the home has used since its midnight.")
    today_drawn_wh = _Figure(source="today.drawn_wh")
    today_coverage = _Figure(source="today.coverage", help_text="The share of today so far that has readings.")
    appliances = LoadSerializer(source="loads", many=True)

    def get_time(self, found: Now) -> str:
        return instant(found.at_s, self.context["zone"]).isoformat()


class Present(HouseholdRoute, APIView):
    @extend_schema(responses=NowSerializer, summary="See what is being used now")
    def get(self, request: Request, slug: str) -> Response:
        """From the latest live readings, and cheap enough to ask every few seconds. What is not known is null."""
        return Response(NowSerializer(now(self.household), context={"zone": self.household.zone}).data)
