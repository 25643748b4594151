"""The forms in which an admin says what a channel measures."""

from typing import Any

from django import forms
from django.http import QueryDict

from energy.readers import options
from households.models import Appliance
from households.names import LONGEST_NAME
from households.roles import Flow, Role

ROLE_NAMES = {
    "appliance": "An appliance or a circuit",
    "grid": "Grid meter: in and out",
    "import": "Grid meter: only what is drawn",
    "export": "Grid meter: only what is sent out",
    "solar": "Solar or other generation",
    "battery": "Home battery: charge and discharge",
    "charge": "Home battery: only charge",
    "discharge": "Home battery: only discharge",
    "home": "Everything that the home uses",
    "ignored": "Nothing to count: ignore it",
}
_OWN_SUPPLY = "own"


def role_word(channel: Appliance) -> str:
    """Its key in `ROLES`, or "" while it waits for a choice."""
    return options.role_word(Role(channel.role), Flow(channel.flow)) if channel.role else ""


class RoleForm(forms.Form):
    role = forms.ChoiceField(label="It measures", choices=[("", "Choose"), *ROLE_NAMES.items()])

    def __init__(self, data: QueryDict | None, channel: Appliance) -> None:
        super().__init__(data, initial={"role": role_word(channel)}, auto_id=f"%s-{channel.pk}")
        self.channel = channel

    @property
    def changes(self) -> dict[str, Any]:
        """For `choose`."""
        if self.cleaned_data["role"] == role_word(self.channel):
            return {}
        role, flow = options.ROLES[self.cleaned_data["role"]]
        return {"role": role.value} | ({} if role is Role.IGNORED else {"flow": (flow or Flow.BOTH).value})


class PlaceForm(forms.Form):
    """How a channel stands to the others of its role. Each field is there only where it can matter."""

    phase = forms.TypedChoiceField(
        choices=[("", "All of them"), *((n, f"Only phase {n}") for n in (1, 2, 3))],
        coerce=int,
        empty_value=None,
        required=False,
        label="Phases",
    )
    register = forms.CharField(
        label="Tariff register",
        max_length=LONGEST_NAME,
        required=False,
        help_text="Such as “Night”, if it only counts in one tariff's hours. Different registers are added.",
    )
    supply = forms.ChoiceField(label="Beside the others of its kind", required=False)
    part_of: "forms.ModelChoiceField[Appliance]" = forms.ModelChoiceField(
        None,
        label="Already included in",
        required=False,
        empty_label="Nothing else",
        help_text="It then counts only while that has no readings.",
    )
    inverted = forms.BooleanField(label="The device sends discharging or exporting as positive", required=False)

    def __init__(self, data: QueryDict | None, channel: Appliance) -> None:
        super().__init__(data, initial={name: getattr(channel, name) for name in self.base_fields})
        self.channel = channel
        others = Appliance.objects.filter(household=channel.household_id, role=channel.role).exclude(pk=channel.pk)
        supplies = {other.supply: f"The same meter as “{other}”, or the same power" for other in reversed(others)}
        shown = {
            "phase": channel.counts and channel.role != Role.APPLIANCE,
            "register": channel.role == Role.GRID,
            "supply": bool(supplies) and channel.counts and channel.role != Role.APPLIANCE,
            "part_of": bool(supplies) and channel.counts,
            "inverted": channel.role in (Role.GRID, Role.BATTERY)
            and channel.flow == Flow.BOTH
            and hasattr(channel, "feed"),
        }
        choices = {f"as:{supply}": text for supply, text in supplies.items()}
        self.fields["supply"].choices = choices | {_OWN_SUPPLY: "A separate one: add it to them"}  # type: ignore[attr-defined]
        self.fields["part_of"].queryset = others  # type: ignore[attr-defined]
        self.initial["supply"] = f"as:{channel.supply}" if channel.supply in supplies else _OWN_SUPPLY
        self.fields = {name: field for name, field in self.fields.items() if shown[name]}
        for field in self.fields.values():
            field.show_hidden_initial = True  # so that only what was edited is saved

    @property
    def changes(self) -> dict[str, Any]:
        changes = {name: self.cleaned_data[name] for name in self.changed_data}
        if "supply" in changes:
            own = changes["supply"] == _OWN_SUPPLY
            changes["supply"] = own_supply(self.channel) if own else changes["supply"].removeprefix("as:")
        return changes


def own_supply(channel: Appliance) -> str:
    """A name that no other channel's supply has."""
    others = Appliance.objects.filter(household=channel.household_id).exclude(pk=channel.pk)
    taken = others.filter(supply__iexact=channel.name).exists()
    return f"{channel.name[: LONGEST_NAME - 21]} {channel.pk}" if taken else channel.name
