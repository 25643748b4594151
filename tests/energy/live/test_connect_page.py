import re

from django.test import Client

from households.models import Token
from tests.feeds import lines, send

PAGE = "/h/home/connect/"


def test_an_admin_gets_a_token_in_the_text_once_and_sees_its_first_reading(admin, clock):
    assert "Waiting for the first reading" in admin.get(PAGE).text
    secret = re.search(r'home-assistant-token">(ww_\w+)', admin.post(PAGE).text)[1]
    device = Client(headers={"Authorization": f"Bearer {secret}"})
    send(device, [*lines("<b>tv", clock.now - 3, (1, 61)), "nonsense"])
    text = admin.get(PAGE).text
    assert all(part in text for part in ("&lt;b&gt;tv", "61 W", "3 s ago", "1 unreadable"))
    assert secret not in text


def test_a_resident_reads_the_page_but_gets_no_token_and_a_stranger_nothing(resident, stranger):
    replies = [resident.get(PAGE), resident.post(PAGE), stranger.get(PAGE), stranger.post(PAGE)]
    assert [reply.status_code for reply in replies] == [200, 403, 404, 404]
    assert not Token.objects.exists()


def test_a_household_is_shown_only_its_own_topics(admin, stranger, settings):
    settings.MQTT_URL = "mqtt://user:hidden@broker.example?home=ours&next-door=theirs"
    text = admin.get(PAGE).text
    assert [part in text for part in ("broker.example:1883", "ours/", "theirs", "hidden@")] == [
        True,
        True,
        False,
        False,
    ]
