"""The away switch over REST, for a phone's shortcut or an alarm panel."""

import time

from django.urls import path
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from energy.presence import plans
from households.api_schema import summaries
from households.rest import HouseholdRoute


class AwaySerializer(serializers.Serializer[None]):
    away = serializers.BooleanField()


@summaries(get="See whether the home is marked as empty", put="Say that you are away, or back")
class AwaySwitch(HouseholdRoute, generics.GenericAPIView):
    serializer_class = AwaySerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response({"away": plans.away_since(self.household, int(time.time())) is not None})

    def put(self, request: Request, slug: str) -> Response:
        given = AwaySerializer(data=request.data)
        given.is_valid(raise_exception=True)
        plans.set_away(self.household, given.validated_data["away"], int(time.time()))
        return self.get(request, slug)


urlpatterns = [path("away/", AwaySwitch.as_view(), name="api-away")]
