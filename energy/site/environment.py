"""Reading settings from the environment, so that a wrong one is named rather than met as a traceback."""

import os
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import SplitResult, urlsplit

from households.refusal import Refusal

Value = TypeVar("Value")


def parsed(name: str, parse: Callable[[str], Value], expected: str, default: str = "") -> Value:
    """An empty variable counts as unset. The value is never repeated, as it may hold a password."""
    try:
        return parse(os.environ.get(name) or default)
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{name} must be {expected}.") from None


def whole_number(name: str, default: int, least: int = 1) -> int:
    def parse(text: str) -> int:
        if int(text) < least:
            raise ValueError
        return int(text)

    return parsed(name, parse, f"a whole number of at least {least}", str(default))


def address(name: str, *schemes: str, default: str = "") -> SplitResult:
    def parse(text: str) -> SplitResult:
        url = urlsplit(text)
        if text and not (url.scheme in schemes and url.hostname and url.port != 0):
            raise ValueError
        return url

    return parsed(name, parse, f"an address that starts with {' or '.join(f'{s}://' for s in schemes)}", default)
