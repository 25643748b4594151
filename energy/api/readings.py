"""The report, series and export routes."""

from typing import Any

import numpy as np
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import renderers, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from energy.history.buckets import buckets, even_edges
from energy.history.periods import period, recorded
from energy.history.refresh import catch_up
from energy.history.runs import runs_of
from energy.money.prices import Prices
from energy.money.runs import run_costs
from energy.reports.export import export
from energy.reports.report import report, table
from households.api_schema import summaries
from households.formats import to_csv
from households.models import Appliance, Household
from households.rest import HouseholdRoute, JSONRenderer
from households.times import instant

MOST_POINTS = 10_000

PERIOD = [
    OpenApiParameter(
        "from", description="ISO 8601; with no offset, in the household's zone. Default: the first reading."
    ),
    OpenApiParameter("to", description="Not included. Default: the end of the readings."),
]


def asked_period(request: Request, owner: Household | Appliance) -> tuple[int, int] | None:
    catch_up(owner.household if isinstance(owner, Appliance) else owner)
    return period(owner, request.query_params.get("from"), request.query_params.get("to"))


class CSVRenderer(renderers.BaseRenderer):
    """Lets a client ask for CSV. The views write their own tables, so only an error comes through here."""

    media_type, format = "text/csv", "csv"

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> str:
        return to_csv([name, text if isinstance(text, str) else " ".join(text)] for name, text in data.items())


class ReportQuery(serializers.Serializer[None]):
    table = serializers.ChoiceField(["appliances", "alerts"], default="appliances", help_text="Which one a CSV holds.")


@summaries(get="Report on a period")
class Report(HouseholdRoute, APIView):
    renderer_classes = [JSONRenderer, CSVRenderer]

    @extend_schema(
        parameters=[*PERIOD, ReportQuery],
        responses={(200, "application/json"): OpenApiTypes.OBJECT, (200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Each appliance's energy, coverage and seconds in each category, and the alerts."""
        query = ReportQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        body = report(self.household, asked_period(request, self.household))
        if request.accepted_renderer.format != "csv":
            return Response(body)
        name = query.validated_data["table"]
        return HttpResponse(to_csv(table(body, name)), headers=_download(f"{slug}-{name}.csv"))


class SeriesQuery(serializers.Serializer[None]):
    points = serializers.IntegerField(min_value=1, max_value=MOST_POINTS, default=1000)
    appliance = serializers.CharField(required=False, help_text="Only the one of this name.")


@summaries(get="Read power over a period")
class Series(HouseholdRoute, APIView):
    @extend_schema(parameters=[*PERIOD, SeriesQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """Minimum, mean and maximum power in about `points` buckets.

        Bucket `i` runs from `edges[i]` to `edges[i + 1]`, in seconds since 1970. Null is unknown.
        """
        query = SeriesQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        appliances = Appliance.with_estimates.filter(household=self.household)
        if "appliance" in query.validated_data:
            appliances = appliances.filter(name__iexact=query.validated_data["appliance"])
        named = list(appliances.values_list("pk", "name", "estimate"))
        if (asked := asked_period(request, self.household)) is None:
            return Response({"from": None, "to": None, "edges": [], "appliances": []})
        edges = even_edges(*asked, query.validated_data["points"])
        found = buckets([pk for pk, *_ in named], edges)
        start, end = (instant(second, self.household.zone).isoformat() for second in asked)
        rows = [
            {"id": pk, "name": name, "estimated": bool(estimate)}
            | {key: getattr(found[pk], key).astype(np.float32) for key in ("min_w", "mean_w", "max_w")}
            for pk, name, estimate in named
        ]
        return Response({"from": start, "to": end, "edges": edges, "appliances": rows})


class ExportQuery(serializers.Serializer[None]):
    step = serializers.IntegerField(default=1, help_text="Give means over this many seconds, counted from 1970.")


@summaries(get="Download an appliance's readings")
class Export(HouseholdRoute, APIView):
    renderer_classes = [JSONRenderer, CSVRenderer]

    @extend_schema(parameters=[*PERIOD, ExportQuery], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """A row a second or a step: time, power, occupancy, and the labels of the rules and the CNN."""
        query = ExportQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        appliance = get_object_or_404(Appliance.with_estimates, household=self.household, pk=pk)
        rows = export(appliance, asked_period(request, appliance), query.validated_data["step"])
        return StreamingHttpResponse(rows, headers=_download(f"{appliance}.csv"))


@summaries(get="List an appliance's runs")
class Runs(HouseholdRoute, APIView):
    @extend_schema(parameters=PERIOD, responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """When an appliance was on, oldest first. A run that overlaps the period is given whole."""
        appliance = get_object_or_404(Appliance.with_estimates, household=self.household, pk=pk)
        asked, zone = asked_period(request, appliance), self.household.zone
        first, last = recorded(appliance) or (0, 0)
        known = asked and (max(asked[0], first), min(asked[1], last))
        found = runs_of(appliance, *known) if known and known[0] < known[1] else []
        prices = Prices(self.household)
        runs = [
            {"start": instant(run.start_s, zone).isoformat(), "end": instant(run.end_s, zone).isoformat()}
            | {"duration_s": run.duration_s, "energy_wh": round(run.energy_wh, 3), "peak_w": round(run.peak_w, 2)}
            | {"cost": cost, "coverage": round(run.coverage, 4), "finished": run.finished}
            for run, cost in zip(found, run_costs(prices, appliance.pk, found), strict=True)
        ]
        about = {"name": appliance.name, "estimated": appliance.estimated, "currency": prices.currency}
        return Response(about | {"runs": runs})


def _download(name: str) -> dict[str, str]:
    return {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, name) or "",
    }
