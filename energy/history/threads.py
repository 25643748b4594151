"""Sharing work on several appliances between two cores. numpy lets go of the interpreter's lock while it computes."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event

from django.db import connection

from households.jobs import Progress


def in_two_threads(work: Callable[[Sequence[int], Progress], object], ids: Sequence[int], progress: Progress) -> None:
    """Give half of the ids to another thread, which stops at its next step if this one is interrupted.

    Give the largest work first. The threads take turns at the first pick, so that their shares come out alike.
    """
    if connection.in_atomic_block:  # another connection would not see what this one has written
        work(ids, progress)
        return
    interrupted = Event()

    def go_on(share: float, stage: str) -> None:
        if interrupted.is_set():
            raise CancelledError

    def other_half() -> None:
        try:
            work([*ids[1::4], *ids[2::4]], go_on)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        try:
            other = pool.submit(other_half)
            work([*ids[::4], *ids[3::4]], progress)
            other.result()
        finally:
            interrupted.set()
