from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction

from energy.notifications.media import media
from energy.notifications.models import Subscription
from households.editing import keep_newer_changes
from households.refusal import Refusal

MOST_SUBSCRIPTIONS = 10


class PreferencesForm(forms.ModelForm):
    class Meta:
        model = Subscription
        fields = ["quiet_from", "quiet_until", "urgent_only", "trust_estimates", "all_clear", "weekly"]
        widgets = {name: forms.TimeInput({"type": "time"}, "%H:%M") for name in ("quiet_from", "quiet_until")}
        help_texts = {
            "quiet_from": "Urgent alerts still come. The rest wait.",
            "trust_estimates": "Such as a fridge that has probably stopped. They then come in quiet hours too.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            keep_newer_changes(self)

    def clean(self) -> None:
        if (self.cleaned_data.get("quiet_from") is None) != (self.cleaned_data.get("quiet_until") is None):
            raise forms.ValidationError("Give both ends of the quiet hours, or neither.")


class SubscriptionForm(PreferencesForm):
    by = forms.ChoiceField(label="Tell me by")
    url = forms.CharField(label="Address, for a webhook", max_length=1000, required=False)
    field_order = ["by", "url"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offers = [
            (f"{name}:{address}", label)
            for name, medium in media().items()
            for address, label in medium.offers(self.instance.household).items()
        ]
        self.fields["by"].choices = offers  # type: ignore[attr-defined]

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        if self.instance.household.subscriptions.filter(user=self.instance.user).count() >= MOST_SUBSCRIPTIONS:
            raise forms.ValidationError(f"You can have at most {MOST_SUBSCRIPTIONS}. Remove one first.")
        self.instance.medium, _, address = self.cleaned_data["by"].partition(":")
        self.instance.address = address or (self.cleaned_data["url"] if self.instance.medium == "webhook" else "")
        try:
            media()[self.instance.medium].check(self.instance)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def add(self) -> bool:
        """Saves it, unless the resident is already told that way. Gives whether it was new."""
        new = self.instance
        with transaction.atomic():
            User.objects.select_for_update().get(pk=new.user_id)  # Two tabs must not both find none.
            if new.household.subscriptions.filter(user=new.user_id, medium=new.medium, address=new.address).exists():
                self.add_error(None, "You have that one already. Change or remove it above.")
                return False
            self.save()
        return True
