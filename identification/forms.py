from typing import Any

from django import forms

from households.models import Appliance, Household
from households.names import LONGEST_NAME
from identification.methods import METHODS
from identification.models import HINT_FIELDS, Batch, method_choices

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


class ComparisonForm(forms.Form):
    methods = forms.MultipleChoiceField(
        choices=method_choices, initial=list(METHODS), widget=forms.CheckboxSelectMultiple
    )
