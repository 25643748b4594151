from typing import Any, NamedTuple

from django import forms
from django.db import transaction

from energy.homeassistant import prices
from energy.homeassistant.accepting import accept, role_word
from energy.homeassistant.client import tidy_address
from energy.homeassistant.finding import Finding
from energy.homeassistant.matching import Match, matches
from energy.homeassistant.models import Hub
from energy.money.models import NO_CURRENCY, Billing
from energy.readers.prices.units import unit_in
from households.models import Appliance
from households.refusal import Refusal

_COUNTS_AS = {
    "": "Leave it out",
    "appliance": "Appliance or circuit",
    "grid": "Grid meter, both ways",
    "import": "From the grid",
    "export": "To the grid",
    "solar": "Solar",
    "battery": "Battery, both ways",
    "charge": "Battery charging",
    "discharge": "Battery discharging",
    "home": "All the home uses",
}
_FIXED = "fixed"


class AccessForm(forms.Form):
    address = forms.CharField(
        max_length=300,
        help_text="As you open it in a browser, such as http://homeassistant.local:8123.",
        widget=forms.TextInput({"inputmode": "url", "autocapitalize": "off", "spellcheck": "false"}),
    )
    token = forms.RegexField(
        r"^[!-~]+\Z",
        max_length=2000,
        strip=True,
        label="Long-lived token",
        help_text="In Home Assistant, open your profile, then Security, and create one at the foot of the page.",
        error_messages={"invalid": "A token is one long word. Paste all of it, and nothing else."},
        widget=forms.PasswordInput({"autocomplete": "off"}),
    )

    def clean_address(self) -> str:
        try:
            return tidy_address(self.cleaned_data["address"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class Row(NamedTuple):
    finding: Finding
    field: forms.BoundField
    match: Match
    inside: str
    is_new: bool


class FindingsForm(forms.Form):
    """A field for each finding, named by its key, and one for the source of prices."""

    def __init__(self, hub: Hub, data: Any = None) -> None:
        super().__init__(data)
        self.hub, self.findings = hub, hub.findings
        self._matches = matches(hub, self.findings)
        self._linked = {link.finding.key for link in hub.links.all()}
        for finding in self.findings:
            wanted = finding.key in self._linked or (finding.wanted and finding.key not in (hub.seen or ()))
            if finding.sense:
                self.fields[finding.key] = forms.BooleanField(label=finding.title, required=False, initial=wanted)
            elif finding.is_power:
                self.fields[finding.key] = forms.ChoiceField(
                    label=finding.title,
                    choices=_COUNTS_AS,
                    required=False,
                    initial=self._role(finding) if wanted else "",
                )
        if len(choices := self._price_choices()) > 1:
            self.fields["prices"] = forms.ChoiceField(
                label="Take the price of a kWh from", choices=choices, required=False, initial=self._price(choices)
            )

    @property
    def rows(self) -> list[Row]:
        titles, seen = {each.key: each.title for each in self.findings}, self.hub.seen
        return [
            Row(
                each,
                self[each.key],
                self._matches[each.key],
                titles.get(each.inside, ""),
                each.key not in (seen or titles),
            )
            for each in self.findings
            if not each.price_unit
        ]

    @transaction.atomic
    def save(self, *, by: str) -> None:
        chosen = {each.key: self.cleaned_data.get(each.key) or each.price_unit for each in self.findings}
        accept(self.hub, {key: str(word) for key, word in chosen.items() if word}, by=by)
        price = self.cleaned_data.get("prices")
        prices.use_sensor(self.hub, next((each for each in self.findings if each.key == price), None))
        if price == _FIXED:
            prices.use_fixed_price(self.hub)

    def _role(self, finding: Finding) -> str:
        """What a person chose before comes first, then the energy settings, then what the channel counts as now."""
        same = self._matches[finding.key].same
        if not isinstance(same, Appliance):
            return finding.role
        if finding.key in self._linked or same.replaced is not None:
            return role_word(same)
        return finding.role if finding.stated else role_word(same) or finding.role

    def _price_choices(self) -> dict[str, str]:
        hub = self.hub
        own = Billing.objects.filter(pk=hub.pk).exclude(currency=NO_CURRENCY).values_list("currency", flat=True).first()
        choices = {"": "Nowhere in Home Assistant"}
        if hub.fixed_price and own in (None, hub.currency) and not hub.household.tariffs.exists():
            choices[_FIXED] = f"Its energy settings: {hub.fixed_price:g} {hub.currency}"
        for each in self.findings:
            if each.price_unit and (own is None or unit_in(each.price_unit).currency in (None, own)):
                choices[each.key] = f"{each.title} ({each.price_unit})"
        return choices

    def _price(self, choices: dict[str, str]) -> str:
        household, sensors = self.hub.household, [each for each in self.findings if each.price_unit]
        if chosen := household.price_sensors.filter(chosen=True).first():
            return next((each.key for each in sensors if each.name == chosen.entity), "")
        if self.hub.seen is not None or household.tariffs.exists():
            return ""
        return next((key for key in (*(each.key for each in sensors if each.stated), _FIXED) if key in choices), "")
