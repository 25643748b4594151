"""Giving memory back after work. It takes glibc and Linux; elsewhere there is nothing to trim or to read."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

_libc = ctypes.CDLL(None)


def give_back() -> None:
    """Return to the kernel what the allocators have kept of freed memory."""
    if arrow := sys.modules.get("pyarrow"):
        with suppress(AttributeError):  # Another thread is still importing it.
            arrow.default_memory_pool().release_unused()
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)


def private_bytes() -> int:
    """What this process has written to and shares with no other, which is what its end would free."""
    with suppress(OSError):
        return 1024 * int(Path("/proc/self/smaps_rollup").read_text().partition("Private_Dirty:")[2].split()[0])
    return 0
