"""Names that people type for households, rooms and channels."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from households.refusal import Refusal

LONGEST_NAME = 120
_ABBREVIATIONS = {"tv", "pc", "ev", "pv", "ac", "nas", "led", "ups", "usb", "hvac"}
_readable = ContextVar("readable names", default=False)


def tidy(name: str) -> str:
    name = " ".join("".join(letter if letter.isprintable() else " " for letter in name).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refusal(f"A name needs 1 to {LONGEST_NAME} characters; {name[:40]!r} has {len(name)}.")
    return name


def key_of(name: str) -> str:
    """What two spellings of one name share."""
    return tidy(name).casefold()[:LONGEST_NAME]


@contextmanager
def readable_names() -> Iterator[None]:
    """For drawing a page. Commands, the API and files keep names exactly, as programs match them."""
    token = _readable.set(True)
    try:
        yield
    finally:
        _readable.reset(token)


def shown(name: str) -> str:
    """Within `readable_names`, an identifier such as `heat_pump` becomes "Heat pump". Other names are as typed."""
    if not (_readable.get() and re.fullmatch(r"[^\W_]+(_[^\W_]+)+", name)):
        return name
    text = " ".join(word.upper() if word in _ABBREVIATIONS else word for word in name.split("_"))
    return text[0].upper() + text[1:]
