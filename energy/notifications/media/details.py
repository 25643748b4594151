"""What a medium asks of a resident."""

from typing import Any

from django import forms

from energy.notifications.models import Subscription
from energy.site import outbound
from households.refusal import Refusal

KEPT = "Stored. Leave empty to keep it."


class Details(forms.Form):
    """Asks for nothing. The forms of all media share a page, so no two may have a field of one name."""

    steps: tuple[str, ...] = ()  # what a resident does first
    rare: tuple[str, ...] = ()  # fields that few need, which are folded away

    def __init__(self, data: Any, subscription: Subscription, prefix: str | None = None) -> None:
        self.subscription = subscription
        super().__init__(data, prefix=prefix, initial=self.shown())
        for field in self.fields.values():
            field.widget.attrs |= {"autocapitalize": "none", "spellcheck": "false"}
            if subscription.pk and isinstance(field, TokenField) and subscription.password:
                field.required, field.help_text = False, KEPT

    def shown(self) -> dict[str, str]:
        """The fields' initial values, which hold no secret."""
        return {}

    def fill(self) -> None:
        """Put the valid answers into the subscription. It may raise a `Refusal`."""

    def answer(self, name: str) -> str:
        return self.cleaned_data[name] or self.initial.get(name, "")

    def token(self, name: str, server: str) -> str:
        """The token that was typed, or else the stored one, which never goes to another server."""
        stored = self.subscription.password
        if not self.cleaned_data[name] and stored and server != place_of(self.subscription)[0]:
            raise Refusal("The server has changed, so give the token again.")
        return self.cleaned_data[name] or stored


class TokenField(forms.RegexField):
    def __init__(self, pattern: str, invalid: str, **kwargs: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        super().__init__(
            rf"\A{pattern}\Z", max_length=300, strip=True, widget=widget, error_messages={"invalid": invalid}, **kwargs
        )


class ServerField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=500, required=False, widget=forms.TextInput({"inputmode": "url"}), **kwargs)

    def clean(self, value: Any) -> str:
        if not (address := super().clean(value)):
            return ""
        try:
            url = outbound.parsed(address)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
        if url.auth or url.query is not None or url.fragment is not None:
            raise forms.ValidationError("Give only the server's address, with no password, ? or #.")
        return url.url.rstrip("/")


def place_of(subscription: Subscription) -> tuple[str, str]:
    """The server and the topic or chat, from an address that is the one followed by the other."""
    server, _, place = subscription.address.rpartition("/")
    return server, place
