"""What the dashboard's pages read from a request."""

from copy import copy
from datetime import date
from typing import Any, cast

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from energy.alerts import wording
from energy.dashboard.calendar import PRESETS
from energy.dashboard.limits import NAMES
from energy.detection.episodes import OVERLOAD_S
from energy.detection.thresholds import OVERLOAD_SHARE, Thresholds
from households.editing import keep_newer_changes
from households.models import THRESHOLD_FIELDS, Appliance
from households.refusal import Refusal
from households.roles import Role

LAST_SECOND = 7_300_000_000  # in the year 2201
SNOOZES = {1: "1 hour", 8: "8 hours", 24: "1 day", 168: "1 week"}


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """For values that come from a link or a script, where there is no form to show the errors on."""
    if not form.is_valid():
        raise Refusal(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


def _day_field() -> forms.DateField:
    bounds = [MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(2200, 1, 1))]
    return forms.DateField(required=False, validators=bounds)


class PeriodForm(forms.Form):
    period = forms.ChoiceField(choices=[(name, name) for name in PRESETS], required=False)
    first = _day_field()
    last = _day_field()


class PlotForm(forms.Form):
    start = forms.IntegerField(min_value=-LAST_SECOND, max_value=LAST_SECOND)
    end = forms.IntegerField(min_value=-LAST_SECOND, max_value=LAST_SECOND)
    points = forms.IntegerField(min_value=10, max_value=4000, required=False)
    cnn = forms.BooleanField(required=False)
    minutes = forms.BooleanField(required=False)

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["start"] >= self.cleaned_data["end"]:
            self.add_error("end", "The period must end after it starts.")


class AcknowledgeForm(forms.Form):
    """One alert, or all that match the filter and were there when the page was drawn."""

    alert = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)
    up_to = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)


class SnoozeForm(forms.Form):
    hours = forms.TypedChoiceField(choices=SNOOZES, coerce=int)


class ApplianceForm(forms.ModelForm):
    class Meta:
        model = Appliance
        fields = ["name", "kind", "room", "needs_presence", "alert_source", *THRESHOLD_FIELDS]
        labels = NAMES | {
            field: f"{NAMES[field]} ({'W' if field.endswith('_w') else 'minutes'})" for field in THRESHOLD_FIELDS
        }
        help_texts = {
            "standby_max_w": "At or below this, it is off.",
            "active_min_w": "At or above this, it is on.",
            "active_max_w": f"{wording.duration(OVERLOAD_S)} at {OVERLOAD_SHARE:.0%} of this is an alert.",
            "max_run_minutes": "A longer run is an alert.",
        }
        widgets = {
            "needs_presence": forms.Select(choices=[("unknown", "As for its kind"), ("true", "Yes"), ("false", "No")])
        }

    def __init__(self, data: Any, appliance: Appliance, learned: Thresholds) -> None:
        # Validation writes into the instance, and saving needs the old values for its record.
        super().__init__(data, instance=copy(appliance))
        room = cast(forms.ModelChoiceField, self.fields["room"])
        room.queryset, room.empty_label = appliance.household.rooms.all(), "No room"
        self.initial["needs_presence"] = {None: "unknown", True: "true", False: "false"}[appliance.needs_presence]
        self._saved = appliance
        for field in THRESHOLD_FIELDS:
            value = getattr(learned, field)
            self.fields[field].widget.attrs["placeholder"] = f"Learned: {'no limit' if value is None else f'{value:g}'}"
        if appliance.role != Role.APPLIANCE:
            # A meter has no standby, runs or CNN. What an admin set under an earlier version can still be cleared.
            for field in ("needs_presence", "alert_source", *THRESHOLD_FIELDS):
                wanted = field == "active_max_w" and appliance.role == Role.GRID
                if not wanted and getattr(appliance, field) in (None, Appliance.AlertSource.RULES):
                    del self.fields[field]
        keep_newer_changes(self)

    @property
    def changes(self) -> dict[str, Any]:
        return {field: value for field, value in self.cleaned_data.items() if value != getattr(self._saved, field)}

    @property
    def about(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in THRESHOLD_FIELDS]

    @property
    def limits(self) -> list[forms.BoundField]:
        return [self[field] for field in THRESHOLD_FIELDS if field in self.fields]
