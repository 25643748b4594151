"""Forms for accounts, households and their members."""

from functools import cache
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth
from django.contrib.auth.models import User
from django.http.request import split_domain_port, validate_host

from households.editing import keep_newer_changes
from households.models import Household, Invitation, Token
from households.refusal import Refusal
from households.site_address import site_url


@cache
def zone_choices() -> list[tuple[str, str]]:
    names = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ["UTC", *names]]


class SignUpForm(auth.UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {"username": "", "email": "Optional. For alerts, and for resetting your password."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].help_text = ""


class OwnPasswordForm(forms.ModelForm):
    """For what a stranger at an unlocked browser must not be able to do."""

    current_password = forms.CharField(widget=forms.PasswordInput({"autocomplete": "current-password"}), strip=False)

    class Meta:
        model = User
        fields: list[str] = []

    def clean_current_password(self) -> None:
        if not self.instance.check_password(self.cleaned_data["current_password"]):
            raise forms.ValidationError("That is not your password.")


class AccountForm(OwnPasswordForm):
    """Whoever can change the address can reset the password, so changing it takes the password."""

    class Meta(OwnPasswordForm.Meta):
        fields = ["email"]


class ResetForm(auth.PasswordResetForm):
    def save(self, *args: Any, **kwargs: Any) -> None:
        site = urlsplit(site_url())
        kwargs.update(domain_override=site.netloc, use_https=site.scheme == "https")
        super().save(*args, **kwargs)


class SiteAddressForm(forms.Form):
    url = forms.RegexField(
        r"(?i)^https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?\Z",
        label="Address",
        max_length=300,
        strip=True,
        widget=forms.URLInput,
        help_text="The one that people type to get here. It must work on everyone's phone.",
        error_messages={"invalid": "Give an address with nothing after its port, such as http://192.168.1.20:8000."},
    )

    def clean_url(self) -> str:
        url = self.cleaned_data["url"].lower().rstrip("/")
        host, _ = split_domain_port(url.partition("://")[2])
        if not validate_host(host, settings.ALLOWED_HOSTS):
            raise forms.ValidationError("This site does not answer to that name. Add it to WATTWARD_ALLOWED_HOSTS.")
        return url


class HouseholdForm(forms.ModelForm):
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=lambda: [("", "Choose a zone"), *zone_choices()],
        help_text="Days, tariffs and nights follow it, and so do a file's times if they carry no zone.",
        widget=forms.Select({"data-browser-zone": ""}),
    )

    class Meta:
        model = Household
        fields = ["name", "timezone"]
        labels = {"name": "Household name"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if (zone := self.instance.timezone) and zone not in dict(choices := zone_choices()):
            self.fields["timezone"].choices = [*choices, (zone, zone)]  # type: ignore[attr-defined]
        if self.instance.pk:
            keep_newer_changes(self)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            namesake = Household.named(name)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
        if namesake not in (None, self.instance):
            raise forms.ValidationError("That name is taken on this site. Choose another.")
        return name


class InvitationForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["email", "role"]
        help_texts = {
            "email": "Optional. You also get the link to pass on yourself.",
            "role": "Residents see everything, upload, and handle alerts. Admins also manage settings and people.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.EMAIL_CONFIGURED:
            self.fields["email"].help_text = "Optional. This site cannot send email: you get a link to pass on."


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name", "scope"]
        help_texts = {
            "name": "What will use it, such as Home Assistant.",
            "scope": "Give a device an ingest token, which can do nothing but send readings. A read token sees "
            "everything, such as when the home is empty. A write token can also send, upload, change and delete.",
        }
