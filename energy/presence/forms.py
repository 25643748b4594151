from typing import Any

from django import forms

from energy.presence.models import UsualAbsence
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
        choices=[(day, name[:3]) for day, name in UsualAbsence._meta.get_field("weekday").choices or ()],
        coerce=int,
        initial=list(range(5)),
        widget=forms.CheckboxSelectMultiple({"class": "row"}),
    )
    start = forms.TimeField(label="From", widget=forms.TimeInput({"type": "time"}))
    end = forms.TimeField(label="Until", widget=forms.TimeInput({"type": "time"}))


class SensorForm(forms.ModelForm):  # type: ignore[type-arg]
    sense = forms.ChoiceField(label="What it tells", choices=_SENSES)

    class Meta:
        model = Sensor
        fields = ["sense", "room"]

    def __init__(self, *args: Any, instance: Sensor, **kwargs: Any) -> None:
        super().__init__(*args, instance=instance, prefix=f"sensor-{instance.pk}", **kwargs)
        self.fields["room"] = forms.ModelChoiceField(
            instance.household.rooms.all(), label="Covers", empty_label="The whole home", required=False
        )
