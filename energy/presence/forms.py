import calendar
from datetime import datetime

from django import forms
from django.http import QueryDict
from django.utils import timezone

from energy.presence.models import Away, UsualAbsence
from energy.presence.plans import BACKWARDS
from households.editing import keep_newer_changes
from households.models import Sensor
from households.times import instant, second_of

_SENSES = [
    ("occupied", "Stated: taken literally"),
    ("presence", "Presence: sees people who keep still"),
    ("motion", "Motion: quiet may mean asleep"),
    ("person", "One resident's phone"),
]


class _HoursForm(forms.Form):
    start = forms.TimeField(label="From", widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    end = forms.TimeField(label="Until", widget=forms.TimeInput({"type": "time"}, "%H:%M"))

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["start"] == self.cleaned_data["end"]:
            raise forms.ValidationError("The two times must differ. For a whole day, give 00:00 to 23:59.")


class ScheduleForm(_HoursForm):
    weekdays = forms.TypedMultipleChoiceField(
        label="On",
        choices=list(enumerate(calendar.day_abbr)),
        coerce=int,
        initial=list(range(5)),
        widget=forms.CheckboxSelectMultiple({"class": "row"}),
    )
    field_order = ["weekdays"]


class ScheduleRowForm(_HoursForm):
    weekday = forms.TypedChoiceField(label="On", choices=list(enumerate(calendar.day_name)), coerce=int)
    field_order = ["weekday"]

    def __init__(self, data: QueryDict | None, row: UsualAbsence) -> None:
        super().__init__(data, initial={"weekday": row.weekday, "start": row.start, "end": row.end})
        keep_newer_changes(self)


def _check_year(moment: datetime) -> None:
    if not 1900 <= moment.year <= 2200:
        raise forms.ValidationError("Give a year from 1900 to 2200.")


def _moment_field(label: str) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, widget=widget, validators=[_check_year])


class AbsenceForm(forms.Form):
    left = _moment_field("Left at")
    back = _moment_field("Back at")

    def __init__(self, data: QueryDict | None, absence: Away | None = None) -> None:
        super().__init__(data)
        self._stored = {} if absence is None else {"left": absence.start_s, "back": absence.end_s}
        if absence:
            zone = timezone.get_current_timezone()
            seconds = {name: second for name, second in self._stored.items() if second != Away.STILL}
            self.initial = {name: instant(second, zone).replace(second=0) for name, second in seconds.items()}
            self.fields["back"].required = not absence.open_ended
            keep_newer_changes(self)

    def clean(self) -> None:
        if not self.errors and self.period[0] >= self.period[1]:
            raise forms.ValidationError(BACKWARDS)

    @property
    def period(self) -> tuple[int, int]:
        return self._second("left"), self._second("back")

    def _second(self, name: str) -> int:
        """The form shows minutes, so a time that was not edited keeps its seconds from the row."""
        edited = name in self.changed_data or name not in self._stored
        return second_of(self.cleaned_data[name]) if edited else self._stored[name]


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
        keep_newer_changes(self)
