from typing import Any

from django import forms

from households.models import Appliance, Household
from households.names import LONGEST_NAME
from identification.methods import METHODS
from identification.models import HINT_FIELDS, Batch, Capture, Example, method_choices

_NAME = forms.TextInput(attrs={"list": "known-names", "autocomplete": "off"})


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Batch
        fields = list(HINT_FIELDS)
        help_texts = {
            "rate_hz": "PLAID's files have 30000.",
            "voltage_scale": "Turns the file's numbers into volts.",
            "current_scale": "Turns the file's numbers into amperes.",
        }


class MethodForm(forms.ModelForm):
    class Meta:
        model = Batch
        fields = ["method"]


class UploadForm(SettingsForm):
    class Meta(SettingsForm.Meta):
        fields = ["method", "label", *HINT_FIELDS]
        labels = {"label": "I already know what this is"}
        widgets = {"label": _NAME}
        help_texts = SettingsForm.Meta.help_texts | {
            "method": "The four published methods learn from your library, so teach them two appliances first.",
            "label": "Give a name, and every capture is taught under it. Otherwise leave this empty.",
        }


class NameForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME, widget=_NAME)
    appliance = forms.ModelChoiceField(
        Appliance.objects.none(), label="Linked to", required=False, empty_label="Nothing"
    )

    def __init__(self, household: Household, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["appliance"].queryset = Appliance.objects.filter(household=household)  # type: ignore[attr-defined]


class CorrectionForm(NameForm):
    """Choosing no appliance leaves the name's link as it was."""

    appliance = forms.ModelChoiceField(
        Appliance.objects.none(), label="Link to an appliance", required=False, empty_label="No new link"
    )


class MoveForm(forms.Form):
    examples = forms.ModelMultipleChoiceField(
        Example.objects.none(), label="Captures", error_messages={"required": "Tick at least one."}
    )
    name = forms.CharField(label="Move the ticked captures to", max_length=LONGEST_NAME, widget=_NAME)
    batch = forms.ModelChoiceField(Batch.objects.none(), required=False, help_text="The upload to go back to.")

    def __init__(self, household: Household, data: Any = None) -> None:
        super().__init__(data, auto_id="move_%s")
        self.fields["batch"].queryset = household.batches.all()  # type: ignore[attr-defined]
        self.fields["examples"].queryset = household.examples.only("pk")  # type: ignore[attr-defined]


class MultipliersForm(forms.Form):
    captures = forms.ModelMultipleChoiceField(Capture.objects.none(), required=False)
    every = forms.BooleanField(required=False)
    voltage_scale = forms.FloatField(label="Voltage multiplier", required=False)
    current_scale = forms.FloatField(label="Current multiplier", required=False)

    def __init__(self, batch: Batch, data: Any = None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, auto_id="right_%s", initial=initial)
        self.readable = self.fields["captures"].queryset = batch.captures.filter(readable=True)  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        given["captures"] = list(self.readable if given.pop("every", False) else given.get("captures", ()))
        return given


class ComparisonForm(forms.Form):
    methods = forms.MultipleChoiceField(
        choices=method_choices, initial=list(METHODS), widget=forms.CheckboxSelectMultiple
    )
