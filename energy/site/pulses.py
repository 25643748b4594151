"""Signs of life from the workers and the scheduler.

They go where the queue is: to Redis, or else to the data folder. There a pulse is a lock on the one byte of an empty
file whose position is the monotonic time. So it writes nothing to the disk, and ends with its process.
"""

import fcntl
import os
import socket
import time
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings

from households.jobs import QUEUES

ROLES = (*QUEUES, "scheduler")
EVERY_S = 5
_LASTS_S = 20
_BYTES_A_ROLE, _BYTES_A_SECOND = 2**56, 10**6
_TOUCH_EVERY_S = 30

_own: dict[tuple[Path, str], int] = {}  # a process cannot see its own locks


def beat(*roles: str) -> None:
    for role in roles:
        with suppress(Exception):  # The missing pulse is the report.
            if settings.REDIS_URL:
                _redis().set(f"wattward:pulse:{role}", 1, ex=_LASTS_S)
            else:
                _lock_now(role)
            if not os.environ.get("WATTWARD_SUPERVISED"):
                _touch(role, int(time.monotonic() // _TOUCH_EVERY_S))


def alive() -> set[str] | None:
    """The roles that were heard from lately, or None if the queue is away."""
    if not settings.REDIS_URL:
        return {role for role in ROLES if _is_locked_lately(role)}
    from redis import RedisError

    try:
        heard = _redis().mget(f"wattward:pulse:{role}" for role in ROLES)
    except RedisError:
        return None
    return {role for role, pulse in zip(ROLES, heard, strict=True) if pulse}


def _byte_now(role: str) -> int:
    return ROLES.index(role) * _BYTES_A_ROLE + int((time.monotonic() + _LASTS_S) * _BYTES_A_SECOND)


def _lock_now(role: str) -> None:
    file, byte = _file(settings.PULSE_DIR), _byte_now(role)
    fcntl.lockf(file, fcntl.LOCK_EX, 1, byte)
    if before := _own.get((settings.PULSE_DIR, role)):
        fcntl.lockf(file, fcntl.LOCK_UN, 1, before)
    _own[settings.PULSE_DIR, role] = byte


def _is_locked_lately(role: str) -> bool:
    first, length = _byte_now(role) - _LASTS_S * _BYTES_A_SECOND, 2 * _LASTS_S * _BYTES_A_SECOND
    if _own.get((settings.PULSE_DIR, role), -1) >= first:
        return True
    try:
        fcntl.lockf(_file(settings.PULSE_DIR), fcntl.LOCK_SH | fcntl.LOCK_NB, length, first)
        fcntl.lockf(_file(settings.PULSE_DIR), fcntl.LOCK_UN, length, first)
    except (BlockingIOError, PermissionError):
        return True
    except OSError:  # such as a disk too full for the file
        return False
    return False


@cache
def _file(folder: Path) -> int:
    """It stays open, as closing a file ends all of a process's locks on it."""
    folder.mkdir(exist_ok=True)
    return os.open(folder / "lock", os.O_CREAT | os.O_RDWR, 0o600)


@lru_cache(maxsize=len(ROLES))
def _touch(role: str, period: int) -> None:
    """Once a period, for a container's health check."""
    settings.PULSE_DIR.mkdir(exist_ok=True)
    (settings.PULSE_DIR / f"{role}@{socket.gethostname()}").touch()


@cache
def _redis() -> Any:
    import redis

    return redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2)
