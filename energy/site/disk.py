"""How much room is left for the data folder."""

import shutil
from dataclasses import dataclass

from django.conf import settings

_FULL_BYTES = 2**20
_LOW_BYTES, _LOW_SHARE = 2**31, 0.15


@dataclass(frozen=True)
class Room:
    free_bytes: int
    total_bytes: int

    @property
    def is_full(self) -> bool:
        return self.free_bytes < _FULL_BYTES

    @property
    def is_low(self) -> bool:
        return self.is_full or self.free_bytes < min(_LOW_BYTES, _LOW_SHARE * self.total_bytes)

    @property
    def headline(self) -> str:
        return f"The server's disk is {'full' if self.is_full else 'nearly full'}"

    @property
    def advice(self) -> str:
        if self.is_full:
            return "New readings and alerts are being lost. Free some room, and Wattward goes on by itself."
        return f"{self.free_bytes / 2**20:,.0f} MB are left. Free some room: once it is full, new readings are lost."


def room() -> Room:
    usage = shutil.disk_usage(settings.DATA_DIR)
    return Room(usage.free, usage.total)
