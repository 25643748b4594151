from datetime import date
from typing import Any

from django import forms

from energy.money.models import MOST_RATES, Billing, Rate, Tariff


class BillingForm(forms.ModelForm):
    class Meta:
        model = Billing
        fields = ["currency", "billing_day"]
        help_texts = {"currency": "A three-letter code, such as EUR, GBP or USD."}


class TariffForm(forms.ModelForm):
    class Meta:
        model = Tariff
        fields = ["starts_on", "price_per_kwh", "standing_per_day"]
        widgets = {"starts_on": forms.DateInput({"type": "date"}, "%Y-%m-%d")}
        help_texts = {"price_per_kwh": "In whole units of the currency: 0.28, not 28."}

    def clean_starts_on(self) -> date:
        check_start(self.instance, self.cleaned_data["starts_on"])
        return self.cleaned_data["starts_on"]


def check_start(tariff: Tariff, starts_on: date) -> None:
    if not 1970 <= starts_on.year <= 2200:
        raise forms.ValidationError("Give a date from 1970 to 2200.")
    if tariff.household.tariffs.filter(starts_on=starts_on).exclude(pk=tariff.pk).exists():
        raise forms.ValidationError("Another tariff starts on that day. Change that one instead.")


RateForms: Any = forms.inlineformset_factory(
    Tariff,
    Rate,
    fields=["days", "start", "end", "price_per_kwh"],
    widgets={name: forms.TimeInput({"type": "time", "step": 900}, "%H:%M") for name in ("start", "end")},
    extra=2,
    max_num=MOST_RATES,
    validate_max=True,
    absolute_max=MOST_RATES + 2,
    can_delete_extra=False,
)
