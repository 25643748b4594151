from collections.abc import Mapping
from dataclasses import fields
from datetime import date
from typing import Any

from django import forms
from django.http import QueryDict

from energy.money.currency import doubts
from energy.money.importing import Answers
from energy.money.models import MOST_RATES, NO_CURRENCY, Billing, Candidate, Tariff
from energy.money.terms import FIELDS, PARTS, Terms
from households.editing import keep_newer_changes

_CURRENCY_HELP = "A three-letter code, such as EUR, GBP or USD."
# The parts of a tariff that can be edited apart. A price is a markup if it follows the market, so those go together.
_SECTIONS = [
    ("price_per_kwh", "follows_market", "vat_percent"),
    ("standing_per_day",),
    ("export_price_per_kwh", "export_follows_market"),
    *((part,) for part in PARTS),
]


class BillingForm(forms.ModelForm):
    class Meta:
        model = Billing
        fields = ["currency", "billing_day"]
        help_texts = {"currency": _CURRENCY_HELP}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.initial.get("currency") == NO_CURRENCY:
            self.initial["currency"] = ""
        keep_newer_changes(self)


class CandidateForm(forms.ModelForm):
    class Meta:
        model = Candidate
        fields = ["name"]


class TariffForm(forms.ModelForm):
    """The markup has a field of its own, though it is stored as the price."""

    markup = Tariff._meta.get_field("price_per_kwh").formfield(
        label="Markup per kWh", required=False, help_text="All that is added to the market's price, before VAT."
    )

    class Meta:
        model = Tariff
        fields = ["starts_on", *FIELDS[Tariff]]
        widgets = {"starts_on": forms.DateInput({"type": "date"}, "%Y-%m-%d")}
        labels = {
            "follows_market": "The price follows the market",
            "export_follows_market": "Export follows the market",
        }
        help_texts = {
            "price_per_kwh": "With taxes, in whole units of the currency: 0.28, not 28.",
            "follows_market": "The price above is then not used.",
            "vat_percent": "On the market's price and the markup.",
            "export_follows_market": "The export price is then added to the market's. Give a fee as a negative price.",
        }

    def __init__(self, *args: Any, dated: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("price_per_kwh", "standing_per_day", "vat_percent"):
            self.fields[name].required = False
        if not dated:
            del self.fields["starts_on"]
        elif self.instance.pk:
            keep_newer_changes(self, only=["starts_on"])
        if self.initial.get("follows_market"):
            self.initial["markup"] = self.initial.pop("price_per_kwh", None)

    def clean_starts_on(self) -> date:
        check_start(self.instance, self.cleaned_data["starts_on"])
        return self.cleaned_data["starts_on"]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given["follows_market"]:
            given["price_per_kwh"] = given.get("markup") or 0
        elif given.get("price_per_kwh", 0) is None:
            self.add_error("price_per_kwh", "Give the price of a kWh.")
        elif not self.initial.get("follows_market") and (given.get("markup") or given.get("vat_percent")):
            self.add_error("follows_market", "Tick this to use a markup or VAT. A fixed price includes both.")
        vat_percent = given.get("vat_percent") if given.get("follows_market") else 0
        return given | {"standing_per_day": given.get("standing_per_day") or 0, "vat_percent": vat_percent or 0}


def check_start(tariff: Tariff, starts_on: date) -> None:
    if not 1970 <= starts_on.year <= 2200:
        raise forms.ValidationError("Give a date from 1970 to 2200.")
    if tariff.household.tariffs.filter(starts_on=starts_on).exclude(pk=tariff.pk).exists():
        raise forms.ValidationError("Another tariff starts on that day. Change that one instead.")


class _RowForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("first_month", "last_month"):
            self.fields[name].required = False

    def has_changed(self) -> bool:
        """A row counts once something is typed in it. Its lists always have a value."""
        return any(field.data for field in self if not isinstance(field.field, forms.ChoiceField))


_CLOCKS: dict[str, Any] = {name: forms.TimeInput({"type": "time", "step": 900}, "%H:%M") for name in ("start", "end")}
_ROWS: dict[str, Any] = {
    part: forms.formset_factory(
        forms.modelform_factory(model, _RowForm, fields=FIELDS[model], widgets=_CLOCKS),
        extra=2,
        max_num=MOST_RATES,
        validate_max=True,
        absolute_max=MOST_RATES + 2,
        can_delete=True,
        can_delete_extra=False,
    )
    for part, model in PARTS.items()
}


class TermsForms:
    """A tariff's form and its rows, for a real tariff or a candidate."""

    def __init__(self, data: QueryDict, initial: Mapping[str, Any], tariff: Tariff | None = None) -> None:
        self.form = TariffForm(data or None, instance=tariff, initial=dict(initial), dated=tariff is not None)
        self.rows = {
            part: rows(data if f"{part}-TOTAL_FORMS" in data else None, prefix=part, initial=initial.get(part))
            for part, rows in _ROWS.items()
        }
        self.questions: list[str] = []
        self._confirmed = data.getlist("confirm")
        self._present = Terms.from_dict(initial).as_dict()
        self.shown = data.getlist("shown") if data else _sections_of(self._present)

    def terms(self, currency: str) -> Terms | None:
        """None while there are errors, or questions that the sender has not seen and confirmed."""
        sent = {part: rows for part, rows in self.rows.items() if rows.is_bound}
        if not all([self.form.is_valid(), *(rows.is_valid() for rows in sent.values())]):
            return None
        parts = {
            part: [row.cleaned_data for row in rows if row.cleaned_data and not row.cleaned_data.get("DELETE")]
            for part, rows in sent.items()
        }
        terms = self._with_newer_changes(Terms.from_dict(self.form.cleaned_data | parts))
        self.questions = doubts(terms, currency)
        return terms if self._confirmed == self.questions or not self.questions else None

    def _with_newer_changes(self, terms: Terms) -> Terms:
        """A section that was sent back as it was shown takes its present values, which another tab may have changed."""
        sent = terms.as_dict()
        sections = zip(_SECTIONS, _sections_of(sent), self.shown, strict=False)
        unedited = [name for names, as_sent, as_shown in sections if as_sent == as_shown for name in names]
        return Terms.from_dict(sent | {name: self._present[name] for name in unedited})

    @property
    def in_use(self) -> dict[str, bool]:
        """Which of the folded sections hold something."""
        form = self.form
        return {
            **{
                part: any(row["price_per_kwh"].value() or row.errors for row in rows)
                for part, rows in self.rows.items()
            },
            "market": bool(
                form["follows_market"].value() or form.errors.keys() & {"follows_market", "markup", "vat_percent"}
            ),
            "export": bool(form["export_follows_market"].value() or form["export_price_per_kwh"].value()),
        }


def _sections_of(terms: Mapping[str, Any]) -> list[str]:
    return [repr([terms[name] for name in names]) for names in _SECTIONS]


class AnswersForm(forms.Form):
    """What the page and the command can say about a file of prices."""

    follow = forms.BooleanField(
        label="My tariff follows these prices", help_text="Untick this to use them only in comparisons.", required=False
    )
    markup = Tariff._meta.get_field("price_per_kwh").formfield(label="Markup per kWh", required=False)
    vat = forms.DecimalField(label="VAT, in per cent", min_value=0, max_value=100, decimal_places=3, required=False)
    currency = forms.RegexField(
        r"^[A-Za-z]{3}\Z",
        required=False,
        help_text="If the file does not name it.",
        error_messages={"invalid": _CURRENCY_HELP},
    )
    unit = forms.ChoiceField(choices={"kWh": "Per kWh", "cents": "In cents per kWh", "MWh": "Per MWh"}, required=False)
    exchange_rate = forms.FloatField(min_value=1e-6, max_value=1e6, required=False)
    price_column = forms.CharField(required=False)
    timezone = forms.CharField(required=False)
    day_order = forms.ChoiceField(choices={"dmy": "The day", "mdy": "The month"}, required=False)
    decimal = forms.ChoiceField(choices={"point": "A point", "comma": "A comma"}, required=False)
    confirm = forms.BooleanField(required=False)

    def clean_currency(self) -> str:
        return self.cleaned_data["currency"].upper()

    def answers(self) -> Answers:
        return Answers(**{field.name: self.cleaned_data[field.name] for field in fields(Answers)})
