"""Keeping freed memory during work, and giving it back after.

It takes glibc and Linux; elsewhere there is nothing to set, to trim or to read.
"""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

_libc = ctypes.CDLL(None)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def reuse_freed() -> None:
    """Have all threads, and Arrow if it is not yet loaded, share one heap that keeps freed arrays for the next.

    Otherwise each large array comes from the kernel afresh, which takes up to an eighth of an import.
    """
    if sys.platform == "linux" and hasattr(_libc, "mallopt"):
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        for setting, value in {_M_MMAP_THRESHOLD: 2**25, _M_TRIM_THRESHOLD: 2**28, _M_ARENA_MAX: 1}.items():
            _libc.mallopt(setting, value)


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
