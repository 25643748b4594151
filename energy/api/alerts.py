"""Listing alerts, and acting on one."""

from typing import Any

from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from energy.alerts import feedback
from energy.alerts.filters import AlertFilter
from energy.alerts.models import Alert, AlertQuerySet, WithdrawnAlert
from energy.history.refresh import catch_up
from energy.reports.report import alert_entries
from households.api_schema import summaries
from households.rest import HouseholdRoute


class AlertSerializer(serializers.Serializer[Alert]):
    """An alert, as in the report."""

    id = serializers.IntegerField()
    appliance = serializers.CharField()
    kind = serializers.ChoiceField(Alert.Kind.values)
    start = serializers.DateTimeField()
    end = serializers.DateTimeField(allow_null=True, help_text="Null while it goes on.")
    duration_s = serializers.IntegerField()
    peak_w = serializers.FloatField(allow_null=True)
    energy_wh = serializers.FloatField(allow_null=True)
    cost = serializers.FloatField(allow_null=True, help_text="Null with no tariff.")
    yearly_wh = serializers.FloatField(allow_null=True, help_text="What a drift comes to in a year, else null.")
    yearly_cost = serializers.FloatField(allow_null=True, help_text="The cost of `yearly_wh`.")
    limit = serializers.FloatField(allow_null=True, help_text="Watts for an overload or a meter, else minutes.")
    urgent = serializers.BooleanField()
    acknowledged = serializers.BooleanField()
    state = serializers.CharField(help_text="open, acknowledged, snoozed or normal.")
    estimated = serializers.BooleanField(help_text="It rests on an appliance that is estimated from the meter.")
    headline = serializers.CharField()
    reason = serializers.CharField()


class FeedbackSerializer(serializers.Serializer[Alert]):
    acknowledged = serializers.BooleanField(required=False, help_text="False opens it again.")
    normal = serializers.BooleanField(required=False)
    snoozed_until = serializers.DateTimeField(required=False)


class _AlertRoute(HouseholdRoute, generics.GenericAPIView[Alert]):
    serializer_class = AlertSerializer
    queryset = Alert.objects.none()

    def get_queryset(self) -> AlertQuerySet:
        return Alert.objects.filter(household=self.household).for_wording()


@summaries(get="List the alerts")
class Alerts(_AlertRoute):
    filter_backends = [DjangoFilterBackend]
    filterset_class = AlertFilter

    @extend_schema(operation_id="alerts_list", responses=AlertSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Newest first."""
        catch_up(self.household)
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        return self.get_paginated_response(alert_entries(self.household, page or []))


@summaries(get="Read an alert", patch="Acknowledge or snooze an alert, or call it normal")
class OneAlert(_AlertRoute):
    def get_object(self) -> Alert:
        catch_up(self.household)
        if WithdrawnAlert.objects.filter(household=self.household, pk=self.kwargs["pk"]).exists():
            raise NotFound("The present readings and settings do not give this alert. It keeps its id if it returns.")
        return super().get_object()

    def get(self, request: Request, **kwargs: Any) -> Response:
        return Response(alert_entries(self.household, [self.get_object()])[0])

    @extend_schema(request=FeedbackSerializer)
    def patch(self, request: Request, **kwargs: Any) -> Response:
        alert = self.get_queryset().filter(pk=self.get_object().pk)
        given = FeedbackSerializer(data=request.data, partial=True)
        given.is_valid(raise_exception=True)
        if "acknowledged" in given.validated_data:
            if given.validated_data["acknowledged"]:
                feedback.acknowledge(alert, request.user)
            else:
                feedback.reopen(alert)
        if given.validated_data.get("normal"):
            feedback.mark_normal(alert, request.user)
        elif "normal" in given.validated_data:
            feedback.unmark_normal(alert)
        if "snoozed_until" in given.validated_data:
            feedback.snooze(alert, given.validated_data["snoozed_until"], request.user)
        return self.get(request)
