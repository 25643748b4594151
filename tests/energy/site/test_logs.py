import logging
import sys

import pytest

from energy.site.logs import Formatter, OnceAMinute


def logged(text):
    try:
        raise ValueError(text)
    except ValueError:
        return Formatter().format(logging.LogRecord("any", logging.ERROR, "", 0, "Failed: %s", (text,), sys.exc_info()))


@pytest.mark.parametrize(
    "text",
    [
        "token ww_hushhush0123",
        "whsec_hushhush+/=",
        "GET /setup/hush/",
        "GET /login/?next=/join/hush/",
        "GET /password/reset/MQ/hush-0123/",
        "POST /influx/write?db=home&p=hush&precision=s",
        "postgres://user:hush@database/wattward",
        "redis://:hu@hush@queue",
        "https://user:hush@example.org/hush",
        "{'Authorization': 'Basic hushhush=='}",
        "https://example.org/api/webhook/hush",
        "the key is hush-of-the-site",
        "no answer from tgram://hush/chat",
    ],
)
def test_a_secret_reaches_neither_a_line_nor_its_traceback(text, monkeypatch):
    monkeypatch.setenv("WATTWARD_SECRET_KEY", "hush-of-the-site")
    monkeypatch.setenv("WATTWARD_APPRISE_TARGETS", "chat=tgram://hush/chat")
    assert "hush" not in logged(text)
    assert logged(text).count("[hidden]") >= 2


def test_ordinary_text_is_kept_on_one_line():
    assert logged("GET /h/home/?page=2\nINFO forged").splitlines()[0].endswith("GET /h/home/?page=2 INFO forged")


def test_a_lasting_fault_is_logged_once_and_hides_no_other():
    once = OnceAMinute()
    records = [logging.LogRecord("any", logging.ERROR, "", 0, "Failed: %s", (cause,), None) for cause in "aaba"]
    assert [once.filter(record) for record in records] == [True, False, True, False]
