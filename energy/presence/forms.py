import calendar
from datetime import datetime

from django import forms
from django.db import transaction
from django.http import QueryDict
from django.utils import timezone

from energy.presence.models import Away, UsualAbsence
from energy.presence.plans import BACKWARDS
from energy.readers.meaning.rooms import speaks_for_home
from households.editing import keep_newer_changes
from households.kinds import Sense
from households.models import Room, Sensor
from households.names import LONGEST_NAME
from households.times import instant, second_of

_UNNAMED = "unnamed"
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


class SensorForm(forms.Form):
    sense = forms.ChoiceField(label="What it tells", choices=_SENSES)
    room = forms.ChoiceField()
    new_room = forms.CharField(label="Or a new room", required=False, max_length=LONGEST_NAME)

    def __init__(self, data: QueryDict | None = None, *, instance: Sensor) -> None:
        shown = "" if instance.whole_home else str(instance.room_id or _UNNAMED)
        super().__init__(data, initial={"sense": instance.sense, "room": shown}, prefix=f"sensor-{instance.pk}")
        self.instance = instance
        rooms = [(str(room.pk), room.name) for room in instance.household.rooms.all()]
        choices = [("", "The whole home"), *rooms, (_UNNAMED, "One room, not yet named")]
        self.fields["room"] = forms.ChoiceField(label="Speaks for", choices=choices, required=False)
        keep_newer_changes(self, ("sense", "room"))

    @property
    def looks_like_one_room(self) -> bool:
        """Whether it speaks for the whole home, though a new sensor of its name would not."""
        return self.instance.whole_home and not speaks_for_home(self.instance.name, Sense(self.instance.sense))

    def clean(self) -> None:
        said = self.cleaned_data
        if said.get("sense") == Sense.PERSON and (said.get("room") or said.get("new_room")):
            raise forms.ValidationError("A phone says whether its owner is at home, so it speaks for the whole home.")

    @transaction.atomic
    def save(self) -> None:
        sensor, room = self.instance, self.cleaned_data["room"]
        if self.cleaned_data["new_room"]:
            room = Room.named(sensor.household, self.cleaned_data["new_room"]).pk
        sensor.sense, sensor.one_room = self.cleaned_data["sense"], bool(room)
        sensor.room_id = None if room in ("", _UNNAMED) else int(room)
        sensor.save()
