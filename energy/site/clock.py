"""Noticing that the wall clock was set, as it is after each start of a board with no clock battery."""

import logging
import threading
import time

from django.utils.module_loading import import_string

from households import jobs

log = logging.getLogger(__name__)

_LEAST_STEP_S = 5


class Clock:
    """The wall clock, compared with the monotonic one. A machine that wakes from sleep shows as a step forward."""

    def __init__(self) -> None:
        self._offset_s: float | None = None
        self._lock = threading.Lock()

    def follow(self) -> None:
        """Call what apps list as `clock_set`, the first time and after each step. If one fails, all are tried again."""
        with self._lock:
            offset_s = time.time() - time.monotonic()
            if self._offset_s is None or abs(offset_s - self._offset_s) >= _LEAST_STEP_S:
                for path in jobs.listed("clock_set"):
                    import_string(path)()
                if self._offset_s is not None:
                    log.warning("The clock stepped by %+.0f s", offset_s - self._offset_s)
            self._offset_s = offset_s
