"""Identification over REST."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.urls import include, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from households.refusal import Refusal
from households.rest import HouseholdRoute
from identification import batches, library
from identification import serializers as shapes
from identification.downloads import results_csv
from identification.methods import METHODS
from identification.models import HINT_FIELDS, Batch, Capture, Example, Label


@extend_schema(tags=["identification"])
class _Route(HouseholdRoute, generics.GenericAPIView[Any]):
    def given(self, shape: Any, **options: Any) -> dict[str, Any]:
        serializer = shape(data=self.request.data, context=self.get_serializer_context(), **options)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def shown(self, changed: Any, code: int = status.HTTP_200_OK) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=changed.pk)).data, code)


class _BatchRoute(_Route):
    queryset = Batch.objects.none()
    serializer_class = shapes.BatchSerializer

    def get_queryset(self) -> QuerySet[Batch]:
        return batches.batches_of(self.household)


class _CaptureRoute(_Route):
    queryset = Capture.objects.none()
    serializer_class = shapes.CaptureSerializer

    def get_queryset(self) -> QuerySet[Capture]:
        return batches.captures_of(self.household)


class _LabelRoute(_Route):
    queryset = Label.objects.none()
    serializer_class = shapes.LabelSerializer

    def get_queryset(self) -> QuerySet[Label]:
        return library.labels_of(self.household)


class Methods(_Route):
    pagination_class = None

    @extend_schema(summary="List the methods", responses=shapes.MethodSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        listed = [{"name": name, **vars(entry)} for name, entry in METHODS.items()]
        return Response(shapes.MethodSerializer(listed, many=True).data)


@extend_schema_view(get=extend_schema(summary="List the uploads of captures"))
class Batches(_BatchRoute, generics.ListAPIView[Batch]):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Upload captures", request=shapes.NewBatchSerializer, responses={202: shapes.BatchSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Send each capture or ZIP file as `file`. With `label`, they are all taught under that name."""
        batch = batches.start(self.household, **self.given(shapes.NewBatchSerializer))
        return self.shown(batch, status.HTTP_202_ACCEPTED)


@extend_schema_view(
    get=extend_schema(summary="Follow an upload"), delete=extend_schema(summary="Delete an upload and its captures")
)
class OneBatch(_BatchRoute, generics.RetrieveDestroyAPIView[Batch]):
    @extend_schema(summary="Identify an upload again", responses={202: shapes.BatchSerializer})
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """By another method. A new rate or scale applies to the unread files, or a scale to all once none waits."""
        batch, changes = self.get_object(), self.given(shapes.BatchSerializer, partial=True)
        scales = {name: changes[name] for name in HINT_FIELDS if changes.get(name) not in (None, getattr(batch, name))}
        if scales and "rate_hz" not in scales and batch.captures_count and not batch.uploads.exists():
            from identification import multipliers

            if refusals := multipliers.correct(batch, list(batch.captures.filter(readable=True)), **scales):
                raise Refusal(" ".join([*refusals[:3], "The others are corrected."]))
        return self.shown(batches.again(batch, **changes), status.HTTP_202_ACCEPTED)

    def perform_destroy(self, instance: Batch) -> None:
        batches.discard(instance)


@extend_schema_view(get=extend_schema(summary="List an upload's results"))
class Results(_CaptureRoute, generics.ListAPIView[Capture]):
    def get_queryset(self) -> QuerySet[Capture]:
        batch = generics.get_object_or_404(self.household.batches.all(), pk=self.kwargs["pk"])
        return super().get_queryset().filter(batch=batch)


class ResultsCsv(_BatchRoute):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # A client may accept only text/csv.

    @extend_schema(summary="Download an upload's results", responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> HttpResponse:
        return results_csv(self.get_object())


@extend_schema_view(get=extend_schema(summary="Read a capture's result"))
class OneCapture(_CaptureRoute, generics.RetrieveAPIView[Capture]):
    serializer_class = shapes.OneCaptureSerializer

    @extend_schema(summary="Correct a capture's multipliers", request=shapes.MultipliersSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Its power, its answer and what it taught all follow."""
        from identification import multipliers

        capture = self.get_object()
        multipliers.correct(capture.batch, [capture], **self.given(shapes.MultipliersSerializer))
        return self.shown(capture)

    @extend_schema(summary="Correct a result", request=shapes.CorrectionSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """The capture joins the library under `label`, and the other captures are identified again."""
        capture = self.get_object()
        batches.correct(capture, **self.given(shapes.CorrectionSerializer))
        return self.shown(capture)


class Figures(_CaptureRoute):
    @extend_schema(summary="Read the data of a capture's figures", responses=shapes.FiguresSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        from identification.figures import figures_of

        return Response(figures_of(batches.survey_of(self.get_object())))


class Opinions(_CaptureRoute):
    @extend_schema(summary="Ask every method", request=None, responses={202: shapes.WorkSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """The answers appear in the capture's `opinions`."""
        job = batches.ask_every_method(self.get_object())
        return Response(shapes.WorkSerializer(job).data, status.HTTP_202_ACCEPTED)


@extend_schema_view(get=extend_schema(summary="List the library's labels"))
class Labels(_LabelRoute, generics.ListAPIView[Label]):
    pass


@extend_schema_view(
    get=extend_schema(summary="Read a label"), delete=extend_schema(summary="Remove a label and its examples")
)
class OneLabel(_LabelRoute, generics.RetrieveDestroyAPIView[Label]):
    @extend_schema(summary="Rename or link a label")
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Taking another label's name joins the two."""
        label = self.get_object()
        fields = {"name": label.name, "appliance": label.appliance} | self.given(shapes.LabelSerializer, partial=True)
        return self.shown(library.rename(label, **fields))

    def perform_destroy(self, instance: Label) -> None:
        library.forget(self.household, label=instance)


class _ExampleRoute(_Route):
    queryset = Example.objects.none()
    serializer_class = shapes.ExampleSerializer

    def get_queryset(self) -> QuerySet[Example]:
        return self.household.examples.defer("load", "counterpart")


@extend_schema_view(get=extend_schema(summary="List the library's examples"))
class Examples(_ExampleRoute, generics.ListAPIView[Example]):
    pass


@extend_schema_view(delete=extend_schema(summary="Remove an example"))
class OneExample(_ExampleRoute, generics.DestroyAPIView[Example]):
    @extend_schema(summary="Move an example to another label", request=shapes.CorrectionSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        example = self.get_object()
        library.move(self.household, [example], **self.given(shapes.CorrectionSerializer))
        return self.shown(example)

    def perform_destroy(self, instance: Example) -> None:
        library.forget(self.household, pk=instance.pk)


class Comparison(_Route):
    serializer_class = shapes.ComparisonSerializer

    @extend_schema(summary="Read the latest comparison of methods")
    def get(self, request: Request, slug: str) -> Response:
        if not (job := batches.latest_comparison(self.household)):
            raise Http404
        return Response(self.get_serializer(job).data)

    @extend_schema(
        summary="Compare the methods on the library",
        request=shapes.NewComparisonSerializer,
        responses={202: shapes.ComparisonSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        job = batches.compare(self.household, **self.given(shapes.NewComparisonSerializer))
        return Response(self.get_serializer(job).data, status.HTTP_202_ACCEPTED)


_ROUTES = [
    path("methods/", Methods.as_view(), name="api-identify-methods"),
    path("batches/", Batches.as_view(), name="api-identify-batches"),
    path("batches/<int:pk>/", OneBatch.as_view(), name="api-identify-batch"),
    path("batches/<int:pk>/captures/", Results.as_view(), name="api-identify-results"),
    path("batches/<int:pk>/export/", ResultsCsv.as_view(), name="api-identify-csv"),
    path("captures/<int:pk>/", OneCapture.as_view(), name="api-identify-capture"),
    path("captures/<int:pk>/figures/", Figures.as_view(), name="api-identify-figures"),
    path("captures/<int:pk>/opinions/", Opinions.as_view(), name="api-identify-opinions"),
    path("labels/", Labels.as_view(), name="api-identify-labels"),
    path("labels/<int:pk>/", OneLabel.as_view(), name="api-identify-label"),
    path("examples/", Examples.as_view(), name="api-identify-examples"),
    path("examples/<int:pk>/", OneExample.as_view(), name="api-identify-example"),
    path("comparison/", Comparison.as_view(), name="api-identify-comparison"),
]
urlpatterns = [path("identification/", include(_ROUTES))]
