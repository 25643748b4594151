from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction

from energy.notifications.media import media
from energy.notifications.media.details import Details
from energy.notifications.models import Subscription
from households.editing import keep_newer_changes
from households.refusal import Refusal

MOST_SUBSCRIPTIONS = 10


class SubscriptionForm(forms.ModelForm):
    """Edits a subscription: what its medium asks for, in `details`, and when to be told."""

    details: Details

    class Meta:
        model = Subscription
        fields = ["name", "quiet_from", "quiet_until", "urgent_only", "trust_estimates", "all_clear", "weekly"]
        widgets = {name: forms.TimeInput({"type": "time"}, "%H:%M") for name in ("quiet_from", "quiet_until")}
        help_texts = {
            "name": "Optional, such as “My phone”.",
            "quiet_from": "Urgent alerts still come. The rest wait.",
            "trust_estimates": "Such as a fridge that has probably stopped. They then come in quiet hours too.",
        }

    def __init__(self, data: Any, instance: Subscription) -> None:
        super().__init__(data, instance=instance, prefix=str(instance.pk) if instance.pk else None)
        if instance.pk:
            keep_newer_changes(self)
            self.details = media()[instance.medium].details(data, instance, self.prefix)

    def clean(self) -> None:
        if (self.cleaned_data.get("quiet_from") is None) != (self.cleaned_data.get("quiet_until") is None):
            raise forms.ValidationError("Give both ends of the quiet hours, or neither.")

    def store(self) -> bool:
        """Save it, or give False with the cause among the errors."""
        if not (self.is_valid() and self.details.is_valid()):
            return False
        mine, before = self.instance, self.instance.address
        try:
            self.details.fill()
            if not mine.pk or before != mine.address:
                media()[mine.medium].check(mine)
            with transaction.atomic():
                User.objects.select_for_update().get(pk=mine.user_id)  # Two tabs must not both find none.
                others = mine.household.subscriptions.filter(user=mine.user_id).exclude(pk=mine.pk)
                if others.filter(medium=mine.medium, address=mine.address).exists():
                    raise Refusal("You have that one already. Edit or remove it above.")
                if not mine.pk and others.count() >= MOST_SUBSCRIPTIONS:
                    raise Refusal(f"You can have at most {MOST_SUBSCRIPTIONS}. Remove one first.")
                self.save()
        except Refusal as refusal:
            self.add_error(None, str(refusal))
        return not self.errors


class NewSubscriptionForm(SubscriptionForm):
    """Has the details of every medium, of which the page shows and sends only those of the chosen one."""

    by = forms.ChoiceField(label="Tell me by")

    def __init__(self, data: Any, instance: Subscription) -> None:
        super().__init__(data, instance)
        offers = {
            f"{name}:{address}": label
            for name, medium in media().items()
            for address, label in medium.offers(instance.household).items()
        }
        self.fields["by"].choices = offers  # type: ignore[attr-defined]
        chosen = data["by"] if data and data.get("by") in offers else next(iter(offers))
        instance.medium, _, instance.address = chosen.partition(":")
        self.details_by_medium = {
            name: medium.details(data if name == instance.medium else None, instance)
            for name, medium in media().items()
        }
        self.details = self.details_by_medium[instance.medium]
