"""JSON posted to a resident's address, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import time
from dataclasses import asdict
from typing import Any

from django import forms

from energy.notifications.media.details import KEPT, Details
from energy.notifications.media.medium import Medium
from energy.notifications.message import Message
from energy.notifications.models import Subscription
from energy.site import outbound
from households.formats import to_json
from households.models import Household


class WebhookDetails(Details):
    """The address is often a webhook's only password, so it is not shown again."""

    url = forms.CharField(label="Address", max_length=1000, widget=forms.TextInput({"inputmode": "url"}))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.subscription.pk:
            self.fields["url"].required, self.fields["url"].help_text = False, KEPT

    def fill(self) -> None:
        self.subscription.address = self.cleaned_data["url"] or self.subscription.address


class Webhook(Medium):
    details = WebhookDetails

    def offers(self, household: Household) -> dict[str, str]:
        return {"": "A webhook"}

    def describe(self, subscription: Subscription) -> str:
        return f"Webhook to {outbound.parsed(subscription.address).host}"

    def check(self, subscription: Subscription) -> None:
        outbound.allowed_addresses(outbound.parsed(subscription.address), by_site_admin=subscription.of_site_admin)

    def send(self, subscription: Subscription, message: Message) -> None:
        body, stamp = to_json(asdict(message)), str(int(time.time()))
        key = base64.b64decode(subscription.secret.removeprefix("whsec_"))
        signature = base64.b64encode(hmac.digest(key, f"{message.id}.{stamp}.".encode() + body, "sha256")).decode()
        headers = {"webhook-id": message.id, "webhook-timestamp": stamp, "webhook-signature": f"v1,{signature}"}
        headers["Content-Type"] = "application/json"
        outbound.post(subscription.address, body, headers, by_site_admin=subscription.of_site_admin)
