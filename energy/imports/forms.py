"""A preview's answers and corrections, as a form for each file."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from energy.readers.options import ROLES, UNITS, Options
from households.forms import zone_choices
from households.names import LONGEST_NAME

_NUMBERS = [
    ("power", "Power at an instant"),
    ("mean", "Mean power over an interval"),
    ("energy", "Energy in an interval"),
    ("counter", "A running total"),
    ("presence", "Presence"),
]
_ONE_WAY = {
    "import": "Drawn from the grid",
    "export": "Exported to the grid",
    "charge": "Battery, charging",
    "discharge": "Battery, discharging",
}
_ROLES = [(word, _ONE_WAY.get(word, role.label)) for word, (role, _) in ROLES.items()]
_Row = tuple[dict[str, Any], list[forms.BoundField]]
_SHOWN, _FOLDED = ("role", "unit", "appliance", "skip"), ("number", "room")


class _Select(forms.Select):
    """Django renders a template for each option, which takes seconds for many files' zones and columns."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        options = ((key, " selected" * (key == (value or "")), label) for key, label in self.choices)
        listed = format_html_join("", '<option value="{}"{}>{}</option>', options)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(self.attrs | (attrs or {})), listed)


def _choice(label: str, choices: Iterable[tuple[str, str]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", "As the file says"), *choices], required=False, widget=_Select)


def _name(label: str, known: str) -> forms.CharField:
    widget = forms.TextInput({"list": known, "autocomplete": "off"})
    return forms.CharField(label=label, max_length=LONGEST_NAME, required=False, widget=widget)


def _column_fields() -> dict[str, forms.Field]:
    return {
        "role": _choice("Role", _ROLES),
        "unit": _choice("Unit", [(unit, unit) for unit in UNITS]),
        "appliance": _name("Name", "appliances"),
        "skip": forms.BooleanField(label="Leave out", required=False),
        "number": _choice("Kind of number", _NUMBERS),
        "room": _name("Room", "rooms"),
    }


class FileForm(forms.Form):
    appliance = _name("Appliance, if the file holds only one", "appliances")
    unit = _choice("Unit", [(unit, unit) for unit in UNITS])
    counter = forms.BooleanField(label="The values are a running total", required=False)
    day_order = _choice("Dates", [("dmy", "Day first"), ("mdy", "Month first")])
    decimal = _choice("Decimal mark", [("point", "Point: 1.5"), ("comma", "Comma: 1,5")])
    stamp = _choice("A row's time marks", [("start", "The start of its interval"), ("end", "The end of its interval")])
    timezone = forms.ChoiceField(
        label="Zone of its times",
        choices=lambda: [("", "The household's"), *zone_choices()],
        required=False,
        widget=_Select,
    )
    room = _name("Room, for occupancy", "rooms")

    def __init__(self, data: QueryDict | None, index: int, preview: dict[str, Any]) -> None:
        super().__init__(data, prefix=f"file{index}", initial=dict(preview["options"]))
        self.preview, self.columns = preview, preview.get("columns", [])
        for number, column in enumerate(self.columns):
            correction = self._correction(column)
            # A refused correction stays in view, to be taken back.
            said = {name: value for name, value in correction.items() if value and preview.get("error")}
            shown = column | said | {"skip": correction.get("skip", False)}
            for name, field in _column_fields().items():
                field.widget.attrs["aria-label"] = f"{field.label} of {column['column']}"
                self.fields[f"{number}-{name}"], self.initial[f"{number}-{name}"] = field, shown.get(name)
            if column["sense"]:
                role: Any = self.fields[f"{number}-role"]
                role.choices = [("", "Presence"), *_ROLES]
        self._asked = self._answering(preview.get("question") or {})
        if self._asked and isinstance(asked := self.fields[self._asked], forms.ChoiceField):
            # The answers that the question offers come first.
            choices = sorted(asked.widget.choices[1:], key=lambda each: each[0] not in preview["question"]["choices"])
            asked.choices = [("", "Choose…"), *choices]
            self.initial[self._asked] = None

    @property
    def asked(self) -> forms.BoundField | None:
        """The field that answers the open question."""
        return self[self._asked] if self._asked else None

    @property
    def others(self) -> list[forms.BoundField]:
        return [self[name] for name in self.base_fields if name != self._asked]

    @property
    def rows(self) -> list[_Row]:
        return self._rows(_SHOWN)

    @property
    def folded_rows(self) -> list[_Row]:
        return self._rows(_FOLDED)

    @property
    def carried_over(self) -> list[str]:
        """In words, the answers for an earlier file that this one was read with."""
        given = self.preview["options"] if self.preview.get("remembered") else {}
        said = [
            f"{self.fields[name].label}: {self._worded(name, given[name])}"
            for name in self.base_fields
            if name in given
        ]
        for number, column in enumerate(self.columns):
            if given and (correction := self._correction(column)):
                words = (
                    self._worded(f"{number}-{name}", value) for name, value in correction.items() if name != "sense"
                )
                said.append(f"“{column['column']}”: {', '.join(words)}")
        return said

    def options(self) -> Options:
        """Only what a person changed becomes a correction, so the reader still settles the rest."""
        columns = {}
        for number, column in enumerate(self.columns):
            keys = {name: f"{number}-{name}" for name in (*_SHOWN, *_FOLDED)}
            changes = {name: self.cleaned_data[key] for name, key in keys.items() if key in self.changed_data}
            if "role" in changes:
                changes.setdefault("skip", False)
            if correction := self._correction(column) | changes:
                columns[column["column"]] = correction
        return Options.from_dict({name: self.cleaned_data[name] for name in self.base_fields} | {"columns": columns})

    def _answering(self, question: dict[str, Any]) -> str | None:
        option = question.get("option", "").replace("-", "_")
        for number, column in enumerate(self.columns):
            if column["column"] == question.get("column"):
                if option == "column":
                    return f"{number}-role"
                # What is said of one column outweighs what is said of the file, and leaves the others as they are.
                if (option == "unit" and self._correction(column).get("unit")) or (
                    option == "appliance" and len(self.preview.get("channels", ())) > 1
                ):
                    return f"{number}-{option}"
        return option if option in self.base_fields else None

    def _rows(self, names: tuple[str, ...]) -> list[_Row]:
        return [(column, [self[f"{n}-{name}"] for name in names]) for n, column in enumerate(self.columns)]

    def _correction(self, column: dict[str, Any]) -> dict[str, Any]:
        return (self.preview["options"].get("columns") or {}).get(column["column"], {})

    def _worded(self, name: str, value: Any) -> str:
        field = self.fields[name]
        return str(
            dict(field.widget.choices).get(value, value) if isinstance(field, forms.ChoiceField) else field.label
        )
