"""Market prices over REST."""

from datetime import datetime
from typing import Any

import numpy as np
from django.utils import timezone
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from energy.money import market
from energy.money.importing import Answers, per_kwh
from energy.readers.prices.series import DEAREST, PriceSeries
from energy.readers.prices.units import UNITS, PriceUnit
from energy.readers.readings import EARLIEST_MS
from energy.series.spans import DAY_S
from households.access import Level
from households.rest import HouseholdRoute
from households.times import instant

MOST_PRICES = 10_000


class PriceSerializer(serializers.Serializer[Any]):
    time = serializers.DateTimeField(help_text="When the price starts. With no offset, in the household's zone.")
    price = serializers.FloatField(min_value=-DEAREST, max_value=DEAREST, allow_null=True)

    def validate_time(self, time: datetime) -> datetime:
        if not EARLIEST_MS / 1000 <= time.timestamp() <= timezone.now().timestamp() + 366 * DAY_S:
            raise serializers.ValidationError("Give a time from 2001 to a year from now.")
        return time


class MarketPricesSerializer(serializers.Serializer[Any]):
    prices = serializers.ListSerializer[Any](child=PriceSerializer(), allow_empty=False, max_length=MOST_PRICES)
    step_s = serializers.IntegerField(
        min_value=60,
        max_value=31 * DAY_S,
        required=False,
        help_text="How long each price holds. By default the step between them, or an hour for one alone.",
    )
    unit = serializers.ChoiceField(list(UNITS), required=False, help_text="Per kWh, in cents per kWh, or per MWh.")


class MarketPrices(HouseholdRoute, views.APIView):
    write_level = Level.ADMIN

    @extend_schema(
        request=MarketPricesSerializer,
        responses=inline_serializer(
            "StoredPrices",
            {
                "stored": serializers.IntegerField(),
                "followed": serializers.BooleanField(help_text="Whether a tariff uses the last of them."),
            },
        ),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add market prices. They replace those of the same times, and never change a tariff."""
        serializer = MarketPricesSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        given, household = serializer.validated_data, self.household
        starts_s = np.array([int(each["time"].timestamp()) for each in given["prices"]])
        prices = np.array([each["price"] for each in given["prices"]], float)
        series = PriceSeries.of(
            starts_s, prices, PriceUnit(), starts_s + given["step_s"] if "step_s" in given else None
        )
        market.add_live(household, per_kwh(household, series, Answers(unit=given.get("unit", "")))[0])
        tariff = household.tariffs.filter(starts_on__lte=instant(series.end_s - 1, household.zone).date()).last()
        followed = bool(tariff and (tariff.follows_market or tariff.export_follows_market))
        return Response({"stored": len(series.prices), "followed": followed})
