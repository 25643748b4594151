"""The shapes of identification's REST routes."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from households.models import Appliance, Job
from households.names import LONGEST_NAME
from identification.methods import METHODS
from identification.methods.families import FAMILIES
from identification.models import HINT_FIELDS, SCALE_FIELDS, Batch, Capture, Example, Label, method_choices


class _OwnAppliance(serializers.PrimaryKeyRelatedField[Appliance]):
    def get_queryset(self) -> QuerySet[Appliance]:
        return Appliance.objects.filter(household=self.context["view"].household)


def _appliance() -> _OwnAppliance:
    whole_number = serializers.IntegerField()
    return _OwnAppliance(queryset=Appliance.objects.none(), pk_field=whole_number, allow_null=True, required=False)


class MethodSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    needs_switching = serializers.BooleanField()


class WorkSerializer(serializers.ModelSerializer[Job]):
    """The job, which is also at `jobs/{id}/`."""

    class Meta:
        model = Job
        fields = ["id", "state", "progress", "stage", "error"]


class BatchSerializer(serializers.ModelSerializer[Batch]):
    job = WorkSerializer(read_only=True, allow_null=True)
    captures = serializers.IntegerField(source="captures_count", read_only=True)
    named = serializers.IntegerField(source="named_count", read_only=True)
    unread = serializers.IntegerField(source="unread_count", read_only=True)

    class Meta:
        model = Batch
        fields = ["id", "name", "method", *HINT_FIELDS, "label", "job", "captures", "named", "unread", "created_at"]
        fields += ["refusal"]
        read_only_fields = ["name", "label"]


class NewBatchSerializer(serializers.ModelSerializer[Batch]):
    file = serializers.ListField(source="files", child=serializers.FileField(allow_empty_file=True), allow_empty=False)

    class Meta:
        model = Batch
        fields = ["file", "method", *HINT_FIELDS, "label"]


class CandidateSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    confidence = serializers.FloatField()


class SwitchingSerializer(serializers.Serializer[Any]):
    at_s = serializers.FloatField()
    direction = serializers.ChoiceField(["on", "off"])
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    family = serializers.CharField(allow_null=True)
    power_w = serializers.FloatField()


class AnswerSerializer(serializers.Serializer[Any]):
    """An entry of `identify --json`. `label` is null for a `family` alone, for "not sure" and for an `error`."""

    file = serializers.CharField()
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True, help_text="In the label, or else in the first candidate.")
    family = serializers.CharField(allow_null=True, help_text=f"Where no label is sure: {', '.join(FAMILIES)}.")
    family_confidence = serializers.FloatField(allow_null=True)
    doubt = serializers.CharField(allow_null=True, help_text="Why there is no label.")
    power_w = serializers.FloatField(allow_null=True)
    candidates = CandidateSerializer(many=True)
    events = SwitchingSerializer(many=True)
    taught = serializers.BooleanField(help_text="The label is one of the library's.")
    corrections = serializers.ListField(child=serializers.CharField(), help_text="What was put right in the file.")
    error = serializers.CharField(allow_null=True)


class CaptureSerializer(AnswerSerializer):
    id = serializers.IntegerField()
    batch = serializers.IntegerField()
    method = serializers.ChoiceField(method_choices())
    corrected = serializers.BooleanField(help_text="A resident gave the label.")
    appliance = serializers.IntegerField(allow_null=True, help_text="The appliance that the label is linked to.")
    needs = serializers.CharField(allow_null=True, help_text="The batch's field to set so that it can be read.")
    status = serializers.CharField(help_text="named, family, not sure, no answer, needs an answer or not read.")
    voltage_scale = serializers.FloatField(allow_null=True, help_text="The multiplier that it was read with.")
    current_scale = serializers.FloatField(allow_null=True, help_text="The multiplier that it was read with.")
    opinions = serializers.DictField(child=AnswerSerializer(), help_text="By method, once they have been asked for.")

    def to_representation(self, capture: Capture) -> dict[str, Any]:
        label = capture.known_as
        stored = {"id": capture.pk, "batch": capture.batch_id, "method": capture.method, "opinions": capture.opinions}
        derived = {"appliance": label and label.appliance_id, "needs": capture.needs or None}
        derived |= {name: getattr(capture, name) for name in ("status", *SCALE_FIELDS)}
        return super().to_representation(capture.result | stored | derived)


class MultipliersSerializer(serializers.ModelSerializer[Capture]):
    class Meta:
        model = Capture
        fields = list(SCALE_FIELDS)


class CorrectionSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(source="name", max_length=LONGEST_NAME)  # type: ignore[assignment]
    appliance = _appliance()


class FiguresSerializer(serializers.Serializer[Any]):
    rate_hz = serializers.FloatField()
    mains_hz = serializers.FloatField()
    duration_s = serializers.FloatField()
    phases = serializers.ListField(
        child=serializers.DictField(), help_text="`voltage_v` and `current_a`, each with `time_s` and `values`."
    )
    events = serializers.ListField(child=serializers.DictField(), help_text="`at_s` and `direction`.")
    cycle = serializers.DictField(help_text="The load's typical cycle, its Fryze split and its harmonics.")
    gadf = serializers.ListField(child=serializers.ListField(child=serializers.FloatField()))
    gasf = serializers.ListField(child=serializers.ListField(child=serializers.FloatField()))


class LabelSerializer(serializers.ModelSerializer[Label]):
    appliance = _appliance()
    own_examples = serializers.IntegerField(read_only=True)
    public_examples = serializers.IntegerField(read_only=True)

    class Meta:
        model = Label
        fields = ["id", "name", "appliance", "own_examples", "public_examples"]


class ExampleSerializer(serializers.ModelSerializer[Example]):
    class Meta:
        model = Example
        fields = ["id", "label", "file", "source", "power_w", *SCALE_FIELDS]


class OneCaptureSerializer(CaptureSerializer):
    conflicts = ExampleSerializer(
        many=True, required=False, help_text="Once it is corrected: the examples that look like it under another label."
    )

    def to_representation(self, capture: Capture) -> dict[str, Any]:
        from identification.conflicts import conflicts_of

        return super().to_representation(capture) | {
            "conflicts": ExampleSerializer(conflicts_of(capture), many=True).data
        }


class NewComparisonSerializer(serializers.Serializer[Any]):
    methods = serializers.ListField(
        child=serializers.ChoiceField(list(METHODS)), allow_empty=False, default=list(METHODS)
    )


class ComparisonSerializer(WorkSerializer):
    """Once it is done, `result` has each method's scores and confusion matrix, `knn_by_k`, `feature_ranking`,
    `elimination` and `ga_curve`."""

    class Meta(WorkSerializer.Meta):
        fields = [*WorkSerializer.Meta.fields, "result", "finished_at"]
