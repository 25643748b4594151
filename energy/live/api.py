import time
from typing import Any

import orjson
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from energy.live.bodies import TooLarge, body_of
from energy.live.writing import write
from energy.readers.live.json_batch import read_json
from energy.readers.options import ROLES
from households.access import Level
from households.kinds import Sense
from households.refusal import Refusal
from households.rest import HouseholdRoute


class ReadingSerializer(serializers.Serializer[Any]):
    """Only describes an entry: checking a large batch field by field would be too slow."""

    time = serializers.JSONField(required=False, help_text="ISO 8601, or seconds since 1970. Now, if left out.")
    appliance = serializers.CharField(required=False, help_text="With power_w or counter_wh.")
    power_w = serializers.JSONField(required=False, help_text="A number, null for unknown, or a list of them.")
    counter_wh = serializers.JSONField(required=False, help_text="An energy counter's running total, or a list.")
    role = serializers.ChoiceField(list(ROLES), required=False, help_text="Of a new channel. Else its name decides.")
    phase = serializers.IntegerField(required=False, min_value=1, max_value=3, help_text="Of a meter or an inverter.")
    part_of = serializers.CharField(required=False, help_text="The circuit that a new plug is on.")
    occupied = serializers.JSONField(required=False, help_text="True, false, null for unknown, or a list of them.")
    step_s = serializers.FloatField(required=False, help_text="Between the values of a list; 1 if left out.")
    on_change = serializers.BooleanField(required=False, help_text="The plug says nothing while its power holds.")
    room = serializers.CharField(required=False)
    sensor = serializers.CharField(required=False, help_text="With occupied, where there are several.")
    sense = serializers.ChoiceField([sense.value for sense in Sense], required=False)


class BatchOfReadingsSerializer(serializers.Serializer[Any]):
    readings = ReadingSerializer(many=True)


class StoredSerializer(serializers.Serializer[Any]):
    stored = serializers.IntegerField()
    set_aside = serializers.DictField(child=serializers.IntegerField(), help_text="How many, by cause.")
    unused = serializers.DictField(child=serializers.CharField(), required=False, help_text="Why, by name.")


class Readings(HouseholdRoute, APIView):
    write_level = Level.ADMIN
    takes_readings = True

    @extend_schema(request=BatchOfReadingsSerializer, responses=StoredSerializer, summary="Send live readings")
    def post(self, request: Request, slug: str) -> Response:
        """A success means that they are stored. They may be late, repeated or in any order."""
        try:
            data = orjson.loads(body_of(request))
        except TooLarge as refusal:
            return Response({"detail": str(refusal)}, 413)
        except orjson.JSONDecodeError as error:
            raise Refusal(f"The body is not JSON: {error}.") from None
        batch = read_json(data, self.household.zone if self.household.timezone else None, int(time.time() * 1000))
        stored = write(self.household, batch)
        if batch.complaint and not stored:
            raise Refusal(batch.complaint)
        unused = {"unused": batch.unused} if batch.unused else {}
        return Response({"stored": stored, "set_aside": +batch.set_aside, **unused})


urlpatterns = [path("readings/", Readings.as_view(), name="api-readings")]
