"""Tariffs over REST."""

from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import path
from rest_framework import generics, serializers

from energy.money.forms import check_start
from energy.money.models import MOST_RATES, Billing, Rate, Tariff
from households.access import Level
from households.refusal import Refusal
from households.rest import HouseholdRoute


class BillingSerializer(serializers.ModelSerializer[Billing]):
    class Meta:
        model = Billing
        fields = ["currency", "billing_day"]

    def validate_currency(self, currency: str) -> str:
        return currency.upper()


class RateSerializer(serializers.ModelSerializer[Rate]):
    class Meta:
        model = Rate
        fields = ["days", "start", "end", "price_per_kwh"]


class TariffSerializer(serializers.ModelSerializer[Tariff]):
    rates = serializers.ListSerializer[Rate](child=RateSerializer(), required=False, max_length=MOST_RATES)

    class Meta:
        model = Tariff
        fields = ["id", "starts_on", "price_per_kwh", "standing_per_day", "rates"]

    def validate_starts_on(self, starts_on: date) -> date:
        check_start(Tariff(household=self.context["view"].household), starts_on)
        return starts_on

    @transaction.atomic
    def create(self, validated_data: dict[str, Any]) -> Tariff:
        household, rates = self.context["view"].household, validated_data.pop("rates", [])
        if not Billing.objects.filter(pk=household.pk).exists():
            raise Refusal("Set the currency first, with PUT billing/.")
        tariff = household.tariffs.create(**validated_data)
        Rate.objects.bulk_create(Rate(tariff=tariff, **rate) for rate in rates)
        return tariff


class OneBilling(HouseholdRoute, generics.RetrieveUpdateAPIView[Billing]):
    serializer_class = BillingSerializer
    write_level = Level.ADMIN
    http_method_names = ["get", "put"]

    def get_object(self) -> Billing:
        if self.request.method == "GET":
            return generics.get_object_or_404(Billing, pk=self.household.pk)
        return Billing.objects.filter(pk=self.household.pk).first() or Billing(household=self.household)


class _TariffRoute(HouseholdRoute):
    serializer_class: Any = TariffSerializer
    queryset: Any = Tariff.objects.none()
    write_level = Level.ADMIN

    def get_queryset(self) -> QuerySet[Tariff]:
        return self.household.tariffs.prefetch_related("rates")


class Tariffs(_TariffRoute, generics.ListCreateAPIView[Tariff]):
    pagination_class = None


class OneTariff(_TariffRoute, generics.RetrieveDestroyAPIView[Tariff]):
    pass


urlpatterns = [
    path("billing/", OneBilling.as_view(), name="api-billing"),
    path("tariffs/", Tariffs.as_view(), name="api-tariffs"),
    path("tariffs/<int:pk>/", OneTariff.as_view(), name="api-tariff"),
]
