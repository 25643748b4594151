import calendar

from django import forms
from django.http import QueryDict

from households.models import Sensor

_SENSES = [
    ("occupied", "Stated: taken literally"),
    ("presence", "Presence: sees people who keep still"),
    ("motion", "Motion: quiet may mean asleep"),
    ("person", "One resident's phone"),
]


class AbsenceForm(forms.Form):
    weekdays = forms.TypedMultipleChoiceField(
        label="On",
        choices=list(enumerate(calendar.day_abbr)),
        coerce=int,
        initial=list(range(5)),
        widget=forms.CheckboxSelectMultiple({"class": "row"}),
    )
    start = forms.TimeField(label="From", widget=forms.TimeInput({"type": "time"}))
    end = forms.TimeField(label="Until", widget=forms.TimeInput({"type": "time"}))


class SensorForm(forms.ModelForm):
    sense = forms.ChoiceField(label="What it tells", choices=_SENSES)

    class Meta:
        model = Sensor
        fields = ["sense", "room"]

    def __init__(self, data: QueryDict | None = None, *, instance: Sensor) -> None:
        super().__init__(data, instance=instance, prefix=f"sensor-{instance.pk}")
        self.fields["room"] = forms.ModelChoiceField(
            instance.household.rooms.all(), label="Covers", empty_label="The whole home", required=False
        )
