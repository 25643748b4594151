"""Tariffs over REST."""

from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import path
from rest_framework import generics, serializers

from energy.money.currency import doubts
from energy.money.forms import check_start
from energy.money.market_api import MarketPrices
from energy.money.models import MOST_RATES, Billing, Rate, Season, Tariff, Tier
from energy.money.terms import FIELDS, PARTS, Terms
from households.access import Level
from households.api_schema import summaries
from households.refusal import Question, Refusal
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
        fields = FIELDS[Rate]


class SeasonSerializer(serializers.ModelSerializer[Season]):
    class Meta:
        model = Season
        fields = FIELDS[Season]


class TierSerializer(serializers.ModelSerializer[Tier]):
    class Meta:
        model = Tier
        fields = FIELDS[Tier]


class TariffSerializer(serializers.ModelSerializer[Tariff]):
    rates = serializers.ListSerializer[Rate](child=RateSerializer(), required=False, max_length=MOST_RATES)
    seasons = serializers.ListSerializer[Season](child=SeasonSerializer(), required=False, max_length=MOST_RATES)
    tiers = serializers.ListSerializer[Tier](child=TierSerializer(), required=False, max_length=MOST_RATES)
    confirm = serializers.BooleanField(write_only=True, required=False, help_text="An unusual price is meant.")

    class Meta:
        model = Tariff
        fields = ["id", "starts_on", *FIELDS[Tariff], *PARTS, "confirm"]

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("vat_percent") and not given.get("follows_market"):
            raise serializers.ValidationError(
                {"vat_percent": "Include VAT in a price that does not follow the market."}
            )
        return given

    def validate_starts_on(self, starts_on: date) -> date:
        check_start(Tariff(household=self.context["view"].household), starts_on)
        return starts_on

    @transaction.atomic
    def create(self, validated_data: dict[str, Any]) -> Tariff:
        household, terms = self.context["view"].household, Terms.from_dict(validated_data)
        if (billing := Billing.objects.filter(pk=household.pk).first()) is None:
            raise Refusal("Set the currency first, with PUT billing/.")
        if not validated_data.get("confirm") and (questions := doubts(terms, billing.currency)):
            raise Question(" ".join(questions), "confirm")
        return terms.save(household, validated_data["starts_on"])


@summaries(get="Read the currency and billing day", put="Set the currency and billing day")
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
        return self.household.tariffs.prefetch_related(*PARTS)


@summaries(get="List the tariffs", post="Add a tariff")
class Tariffs(_TariffRoute, generics.ListCreateAPIView[Tariff]):
    pagination_class = None


@summaries(get="Read a tariff", delete="Remove a tariff")
class OneTariff(_TariffRoute, generics.RetrieveDestroyAPIView[Tariff]):
    pass


urlpatterns = [
    path("billing/", OneBilling.as_view(), name="api-billing"),
    path("tariffs/", Tariffs.as_view(), name="api-tariffs"),
    path("tariffs/<int:pk>/", OneTariff.as_view(), name="api-tariff"),
    path("prices/", MarketPrices.as_view(), name="api-prices"),
]
