from typing import Any

from django import forms

from energy.alerts import wording
from energy.switching.models import Rule
from households.editing import keep_newer_changes
from households.models import Appliance

_TO_OFFER = {
    "on_vacancy": "say that it needs someone present",
    "on_overrun": "set its longest run",
    "on_overload": "set its greatest power",
}


class RuleForm(forms.ModelForm):
    """Offers a limit only if an admin has set it, never one that was learned."""

    class Meta:
        model = Rule
        fields = ["on_vacancy", "on_overrun", "on_overload", "warning_minutes"]
        labels = {"on_vacancy": "When it is left on in an empty home", "warning_minutes": "Warn everyone first, for"}

    def __init__(self, data: Any, appliance: Appliance) -> None:
        super().__init__(data, instance=Rule.objects.filter(pk=appliance.pk).first(), prefix=str(appliance.pk))
        minutes, watts = appliance.max_run_minutes, appliance.active_max_w
        self.fields["on_overrun"].label = f"When it has been on for more than {wording.duration(60 * (minutes or 0))}"
        self.fields["on_overload"].label = f"When it keeps drawing {wording.power(watts or 0)} or more"
        self.unavailable = {"on_vacancy": not appliance.attended, "on_overrun": not minutes, "on_overload": not watts}
        self.missing = [step for name, step in _TO_OFFER.items() if self.unavailable[name]]
        self.has_choices = not all(self.unavailable.values())
        for name in filter(self.unavailable.get, self.unavailable):
            del self.fields[name]
        keep_newer_changes(self)

    @property
    def choices(self) -> dict[str, Any]:
        return dict.fromkeys(self.unavailable, False) | self.cleaned_data
