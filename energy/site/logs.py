"""Keeps secrets out of the log, whichever library writes the line and whether or not it is in a traceback.

It also keeps a lasting fault from filling the log.
"""

import logging
import os
import re
import time
from urllib.parse import unquote

_HIDDEN = "[hidden]"
_SHAPES = re.compile(
    r"""
      (\bww_|\bwhsec_)[\w+/=-]{8,}
    | (/setup/|/join/|/password/reset/(?=[^/\s]+/[^/\s]))[^\s"']+
    | ([?&](?:p|password|token|key|secret)=)[^&\s]+
    | (\bBearer\ |\bAuthorization\W{1,4}\w+\ )[\w+/=.-]{8,}
    | (https?://[^\s/]+/)[^\s"']+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SHORTEST_SECRET = 8  # Hiding a shorter one wherever it stands would blank out ordinary words.


def without_secrets(text: str) -> str:
    """A web address loses its path too, since that is all that guards most webhooks."""
    for secret in _configured():
        text = text.replace(secret, _HIDDEN)
    text = re.sub(r"://[^\s/]*@", f"://{_HIDDEN}@", text)
    return _SHAPES.sub(lambda found: found[found.lastindex or 0] + _HIDDEN, text)


def _configured() -> list[str]:
    env = os.environ.get
    secrets = [env("WATTWARD_SECRET_KEY", ""), env("WATTWARD_METRICS_TOKEN", "")]
    secrets += [target.partition("=")[2] for target in env("WATTWARD_APPRISE_TARGETS", "").split()]
    for name in ("DATABASE_URL", "REDIS_URL", "WATTWARD_EMAIL_URL", "WATTWARD_MQTT_URL"):
        if password := re.search(r"://[^:]*:(.*)@", env(name, "")):
            secrets += [password[1], unquote(password[1])]
    return [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]


class OnceAMinute(logging.Filter):
    """Drops a warning or an error that was logged in the same words within the last minute."""

    def __init__(self) -> None:
        super().__init__()
        self._minute_ends_at, self._said = 0.0, set[int]()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        if time.monotonic() >= self._minute_ends_at:
            self._minute_ends_at, self._said = time.monotonic() + 60, set()
        words = hash((record.name, str(record.msg), repr(record.args), record.exc_info and record.exc_info[0]))
        is_new = words not in self._said
        self._said.add(words)
        return is_new


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")

    def formatMessage(self, record: logging.LogRecord) -> str:
        """One line, so that a name with a line break in it cannot pass for another entry."""
        return re.sub(r"[\x00-\x1f\x7f]+", " ", super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))
