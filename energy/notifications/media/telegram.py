"""Messages from a resident's own Telegram bot."""

from contextlib import suppress
from typing import Any

import orjson
from django import forms

from energy.notifications.media.details import Details, ServerField, TokenField, place_of
from energy.notifications.media.medium import ServerMedium
from energy.notifications.message import Message
from energy.notifications.models import Subscription
from energy.site import outbound
from households.formats import to_json
from households.models import Household
from households.refusal import Refusal

PUBLIC_SERVER = "https://api.telegram.org"
_LONGEST_TEXT = 1800  # characters, of which each may count twice towards Telegram's 4,096


class TelegramDetails(Details):
    steps = (
        "In Telegram, send /newbot to @BotFather. It gives you a token, and a link to your new bot.",
        "Open that link and press Start, so that the bot may write to you.",
    )
    rare = ("telegram_server",)

    telegram_token = TokenField(
        r"[0-9]+:[-_A-Za-z0-9]+", "A bot's token is digits, a colon, and then letters and digits.", label="Bot token"
    )
    telegram_chat = forms.RegexField(
        r"\A(-?[0-9]{1,20}|@[_A-Za-z0-9]{1,64})\Z",
        strip=True,
        label="Chat ID",
        help_text="Leave it empty, and Wattward finds the chat in which you pressed Start.",
        error_messages={"invalid": "A chat's ID is a number, or @ and the name of a channel."},
        required=False,
    )
    telegram_server = ServerField(label="Bot API server", help_text="Change it only if you run your own.")

    def shown(self) -> dict[str, str]:
        server, chat = place_of(self.subscription) if self.subscription.pk else (PUBLIC_SERVER, "")
        return {"telegram_server": server, "telegram_chat": chat}

    def fill(self) -> None:
        server, mine = self.answer("telegram_server"), self.subscription
        mine.password = self.token("telegram_token", server)
        chat = self.cleaned_data["telegram_chat"]
        if not chat:
            chat, name = _only_chat(mine, server)
            mine.name = mine.name or f"Telegram to {name}"[:60]
        mine.address = f"{server}/{chat}"


class Telegram(ServerMedium):
    details = TelegramDetails
    public_server = PUBLIC_SERVER

    def offers(self, household: Household) -> dict[str, str]:
        return {"": "Telegram"}

    def describe(self, subscription: Subscription) -> str:
        return f"Telegram chat {place_of(subscription)[1]}"

    def send(self, subscription: Subscription, message: Message) -> None:
        """As plain text, so that no name is read as formatting, and with no preview, so that no link is fetched."""
        server, chat = place_of(subscription)
        text = f"{message.subject}\n{message.text}"[:_LONGEST_TEXT] + f"\n{message.url}"
        _call(subscription, server, "sendMessage", chat_id=chat, text=text, link_preview_options={"is_disabled": True})


def _only_chat(subscription: Subscription, server: str) -> tuple[str, str]:
    """The id and the name of the one chat that has written to the bot in the last day."""
    chats, updates = {}, _call(subscription, server, "getUpdates", limit=30)
    for update in updates if isinstance(updates, list) else ():
        with suppress(KeyError, TypeError, ValueError, AttributeError):
            chat = (update.get("message") or update["my_chat_member"])["chat"]
            name = str(chat.get("title") or chat.get("first_name") or chat["id"])
            chats[str(int(chat["id"]))] = "".join(filter(str.isprintable, name))
    if not chats:
        raise Refusal("Nobody has written to this bot today. Open it in Telegram, send it anything, and try again.")
    if len(chats) > 1:
        found = ", ".join(f"{name} is {chat}" for chat, name in chats.items())
        raise Refusal(f"Several chats have written to this bot, so give the ID of yours: {found}.")
    return chats.popitem()


def _call(subscription: Subscription, server: str, method: str, **arguments: Any) -> Any:
    address, headers = f"{server}/bot{subscription.password}/{method}", {"Content-Type": "application/json"}
    reply = outbound.ask(address, to_json(arguments), headers, by_site_admin=subscription.of_site_admin)
    answer = {}
    with suppress(TypeError, ValueError):
        answer = dict(orjson.loads(reply.body))
    if reply.status == 200 and answer.get("ok"):
        return answer.get("result")
    if reply.status in (401, 404):
        raise Refusal("Telegram does not know this bot token.")
    if reply.status == 409:
        raise Refusal("Another program reads this bot's messages, so give the chat's ID yourself.")
    if reply.status == 403 or "chat not found" in str(answer.get("description")):
        raise Refusal("The bot may not write to this chat. Check the ID, or open the bot in Telegram and press Start.")
    raise Refusal(f"Telegram did not take it (status {reply.status}).")
