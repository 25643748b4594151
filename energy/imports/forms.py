"""A preview's answers and corrections, as a form for each file."""

from collections.abc import Iterable, Iterator
from typing import Any

from django import forms
from django.http import QueryDict

from energy.readers.options import UNITS, Options
from households.forms import zone_choices
from households.names import LONGEST_NAME

_NUMBERS = [
    ("power", "Power at an instant"),
    ("mean", "Mean power over an interval"),
    ("energy", "Energy in an interval"),
    ("counter", "A running total"),
    ("presence", "Presence"),
]
_OF_A_COLUMN = ("appliance", "unit", "number", "room", "skip")


def _choice(label: str, choices: Iterable[tuple[str, str]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", "As the file says"), *choices], required=False)


def _name(label: str) -> forms.CharField:
    return forms.CharField(label=label, max_length=LONGEST_NAME, required=False)


class FileForm(forms.Form):
    appliance = _name("Appliance, if the file holds only one")
    unit = _choice("Unit", [(unit, unit) for unit in UNITS])
    counter = forms.BooleanField(label="The values are a running total", required=False)
    day_order = _choice("Dates", [("dmy", "Day first"), ("mdy", "Month first")])
    decimal = _choice("Decimal mark", [("point", "Point: 1.5"), ("comma", "Comma: 1,5")])
    stamp = _choice("A row's time marks", [("start", "The start of its interval"), ("end", "The end of its interval")])
    timezone = forms.ChoiceField(
        label="Zone of its times", choices=lambda: [("", "The household's"), *zone_choices()], required=False
    )
    room = _name("Room, for occupancy")

    def __init__(self, data: QueryDict | None, index: int, preview: dict[str, Any]) -> None:
        super().__init__(data, prefix=f"file{index}", initial=dict(preview["options"]))
        self.preview, self.columns = preview, preview.get("columns", [])
        for number, column in enumerate(self.columns):
            fields = (
                _name("Name"),
                _choice("Unit", [(unit, unit) for unit in UNITS]),
                _choice("Kind of number", _NUMBERS),
                _name("Room"),
                forms.BooleanField(label="Leave out", required=False),
            )
            shown = column | {"skip": self._correction(column).get("skip", False)}
            for name, field in zip(_OF_A_COLUMN, fields, strict=True):
                field.widget.attrs["aria-label"] = f"{field.label} of {column['column']}"
                self.fields[f"{number}-{name}"], self.initial[f"{number}-{name}"] = field, shown.get(name)

    @property
    def asked(self) -> forms.BoundField | None:
        """The field that answers the open question."""
        name = (self.preview.get("question") or {}).get("option", "").replace("-", "_")
        return self[name] if name in self.base_fields else None

    @property
    def others(self) -> list[forms.BoundField]:
        return [self[name] for name in self.base_fields if not (self.asked and self.asked.name == name)]

    @property
    def rows(self) -> Iterator[tuple[dict[str, Any], list[forms.BoundField]]]:
        for number, column in enumerate(self.columns):
            yield column, [self[f"{number}-{name}"] for name in _OF_A_COLUMN]

    def options(self) -> Options:
        """Only what a person changed becomes a correction, so the reader still settles the rest."""
        columns = dict(self.preview["options"].get("columns") or {})
        for number, column in enumerate(self.columns):
            keys = {name: f"{number}-{name}" for name in _OF_A_COLUMN}
            if changes := {name: self.cleaned_data[key] for name, key in keys.items() if key in self.changed_data}:
                columns[column["column"]] = self._correction(column) | changes
        return Options.from_dict({name: self.cleaned_data[name] for name in self.base_fields} | {"columns": columns})

    def _correction(self, column: dict[str, Any]) -> dict[str, Any]:
        return (self.preview["options"].get("columns") or {}).get(column["column"], {})
