"""Push messages through ntfy, on its public server or the household's own."""

import secrets
from typing import Any

from django import forms

from energy.notifications.media.details import Details, ServerField, TokenField, place_of
from energy.notifications.media.medium import ServerMedium
from energy.notifications.message import Message
from energy.notifications.models import Subscription
from energy.site import outbound
from households.formats import to_json
from households.models import Household
from households.refusal import Refusal

PUBLIC_SERVER = "https://ntfy.sh"
_LONGEST_TEXT_BYTES = 3000  # ntfy takes 4,096, and a push message must hold the title and the link too


class NtfyDetails(Details):
    steps = (
        "Install the ntfy app on your phone.",
        "In the app, press + and subscribe to the topic below.",
    )

    ntfy_topic = forms.RegexField(
        r"\A[-_A-Za-z0-9]{1,64}\Z",
        strip=True,
        label="Topic",
        help_text="Anyone who knows it can read your alerts, so keep it hard to guess.",
        error_messages={"invalid": "Use up to 64 letters, digits, hyphens and underscores."},
    )
    ntfy_server = ServerField(label="Server", help_text="Change it only if you run your own.")
    ntfy_token = TokenField(
        r"[!-~]+",
        "A token has no spaces or accents.",
        label="Access token",
        help_text="Only for a protected topic.",
        required=False,
    )
    ntfy_forget = forms.BooleanField(label="Remove the stored token", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["ntfy_topic"].required = not self.subscription.pk
        if not self.subscription.password:
            del self.fields["ntfy_forget"]

    def shown(self) -> dict[str, str]:
        server, topic = place_of(self.subscription) if self.subscription.pk else (PUBLIC_SERVER, _new_topic())
        return {"ntfy_server": server, "ntfy_topic": topic}

    def fill(self) -> None:
        server, mine = self.answer("ntfy_server"), self.subscription
        mine.password = "" if self.cleaned_data.get("ntfy_forget") else mine.password
        mine.password = self.token("ntfy_token", server)
        mine.address = f"{server}/{self.answer('ntfy_topic')}"


class Ntfy(ServerMedium):
    details = NtfyDetails
    public_server = PUBLIC_SERVER

    def offers(self, household: Household) -> dict[str, str]:
        return {"": "ntfy, an app on my phone"}

    def describe(self, subscription: Subscription) -> str:
        server, topic = place_of(subscription)
        return f"ntfy topic {topic} on {outbound.parsed(server).host}"

    def send(self, subscription: Subscription, message: Message) -> None:
        """As JSON, since a header could not hold every name."""
        server, topic = place_of(subscription)
        body = {
            "topic": topic,
            "title": message.subject,
            "message": message.text.encode()[:_LONGEST_TEXT_BYTES].decode(errors="ignore"),
            "priority": 5 if message.urgent else 3,
            "click": message.url,
        }
        headers = {"Content-Type": "application/json"}
        if subscription.password:
            headers["Authorization"] = f"Bearer {subscription.password}"
        status = outbound.ask(f"{server}/", to_json(body), headers, by_site_admin=subscription.of_site_admin).status
        if status in (401, 403):
            raise Refusal("ntfy wants an access token that may write to this topic.")
        if status != 200:
            raise Refusal(f"ntfy answered with status {status}.")


def _new_topic() -> str:
    return f"wattward-{secrets.token_hex(8)}"
