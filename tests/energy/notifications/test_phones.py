import json

import pytest
from django.utils import timezone

from energy.notifications import sending
from energy.site import outbound
from tests.receivers import web_server

PAGE, TOKEN = "/h/home/notifications/", "123456:bot-Token_0"


@pytest.fixture
def server(settings, monkeypatch):
    """Stands in for ntfy and Telegram. No other host can be looked up."""
    settings.WEBHOOK_ALLOWED_NETWORKS = ["127.0.0.1"]

    def resolve(host, *arguments, **options):
        assert host == "127.0.0.1"
        return [(0, 0, 0, "", (host, 0))]

    monkeypatch.setattr(outbound, "getaddrinfo", resolve)
    with web_server() as server:
        server.url, server.reply = f"http://127.0.0.1:{server.server_port}", {"ok": True, "result": []}
        yield server


def answers(medium, url):
    return {
        "ntfy": {"by": "ntfy:", "ntfy_server": url, "ntfy_topic": "our-home", "ntfy_token": TOKEN},
        "telegram": {"by": "telegram:", "telegram_server": url, "telegram_token": TOKEN, "telegram_chat": "42"},
        "webhook": {"by": "webhook:", "url": f"{url}/{TOKEN}"},
    }[medium]


def send_test(client, household):
    client.post(f"{PAGE}{household.subscriptions.get().pk}/", {"test": ""})
    for pk in sending.due(now := timezone.now()):
        sending.send(pk, now)
    return client.get(PAGE).text


def edit(client, household, **fields):
    pk = household.subscriptions.get().pk
    return client.post(f"{PAGE}{pk}/", {f"{pk}-{name}": value for name, value in fields.items()}, follow=True).text


def test_ntfy_gets_a_title_a_link_and_the_token(household, resident, server):
    resident.post(PAGE, answers("ntfy", server.url))
    assert ">Sent<" in send_test(resident, household)
    [(headers, body)] = server.received
    sent = json.loads(body)
    assert (server.paths, headers["Authorization"]) == (["/"], f"Bearer {TOKEN}")
    assert (sent["topic"], sent["title"], sent["click"][-8:]) == ("our-home", "A test from Wattward", "/h/home/")
    server.status = 403
    assert "wants an access token" in send_test(resident, household)


def test_telegram_finds_the_chat_that_started_the_bot_and_asks_if_there_are_several(household, resident, server):
    asked = answers("telegram", server.url) | {"telegram_chat": ""}
    assert "Nobody has written" in resident.post(PAGE, asked).text
    server.reply["result"] = [{"message": {"chat": {"id": n, "first_name": f"User {n}"}}} for n in (7, 8)]
    assert "User 7 is 7, User 8 is 8" in resident.post(PAGE, asked).text
    server.reply["result"][1] = "nonsense"
    resident.post(PAGE, asked)
    assert "Telegram to User 7" in send_test(resident, household)
    assert (server.paths[-1], json.loads(server.received[-1][1])["chat_id"]) == (f"/bot{TOKEN}/sendMessage", "7")
    server.status = 401
    assert "does not know this bot token" in send_test(resident, household)


@pytest.mark.parametrize("medium", ["ntfy", "telegram"])
def test_a_token_survives_an_edit_but_does_not_follow_to_another_server(household, resident, server, medium):
    resident.post(PAGE, answers(medium, server.url))
    place = {"ntfy_topic": "99", "telegram_chat": "99"}
    assert "<h2>My phone</h2>" in edit(resident, household, name="My phone", **place)
    assert "give the token again" in edit(resident, household, **place, **{f"{medium}_server": "http://127.0.0.1:1"})
    assert household.subscriptions.values_list("address", "password").get() == (f"{server.url}/99", TOKEN)


@pytest.mark.parametrize("medium", ["ntfy", "telegram", "webhook"])
def test_a_private_server_needs_a_site_admin_at_every_message_and_no_secret_is_shown_again(
    household, resident, server, settings, medium
):
    settings.WEBHOOK_ALLOWED_NETWORKS = []
    assert "private address" in resident.post(PAGE, answers(medium, server.url)).text
    site_admin = type(resident.user).objects.filter(pk=resident.user.pk)
    site_admin.update(is_superuser=True)
    first = resident.post(PAGE, answers(medium, server.url), follow=True).text
    site_admin.update(is_superuser=False)
    page, secret = send_test(resident, household), household.subscriptions.get().secret
    assert ("private address" in page, server.received) == (True, [])
    assert (secret in first, secret in page, TOKEN in first + page) == (medium == "webhook", False, False)


def test_two_that_would_read_alike_are_numbered(resident, server):
    for path in "ab":
        page = resident.post(PAGE, {"by": "webhook:", "url": f"{server.url}/{path}"}, follow=True).text
    assert "<h2>Webhook to 127.0.0.1 (2)</h2>" in page
