"""Signs of life from the workers and the scheduler.

They go where the queue is: to Redis, or else to the data folder. A file is touched either way, for a container's
health check. The database is no place for them, as a process that forks must not have SQLite open.
"""

import socket
import time
from contextlib import suppress
from functools import cache
from typing import Any

from django.conf import settings

from households.jobs import QUEUES

ROLES = (*QUEUES, "scheduler")
EVERY_S = 5
_LASTS_S = 20


def beat(role: str) -> None:
    with suppress(Exception):  # The missing pulse is the report.
        if settings.REDIS_URL:
            _redis().set(f"wattward:pulse:{role}", 1, ex=_LASTS_S)
        settings.PULSE_DIR.mkdir(exist_ok=True)
        (settings.PULSE_DIR / f"{role}@{socket.gethostname()}").touch()


def alive() -> set[str] | None:
    """The roles that were heard from lately, or None if the queue is away."""
    if not settings.REDIS_URL:
        pulses = settings.PULSE_DIR.glob("*@*")
        return {path.name.partition("@")[0] for path in pulses if time.time() - path.stat().st_mtime < _LASTS_S}
    from redis import RedisError

    try:
        heard = _redis().mget(f"wattward:pulse:{role}" for role in ROLES)
    except RedisError:
        return None
    return {role for role, pulse in zip(ROLES, heard, strict=True) if pulse}


@cache
def _redis() -> Any:
    import redis

    return redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2)
