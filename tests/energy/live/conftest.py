import time
from datetime import UTC, datetime

import pytest
from django.utils import timezone


@pytest.fixture
def clock(monkeypatch):
    """Stands in for the time of day, from noon UTC. Set or add to `now`."""

    class Clock:
        now = (int(time.time()) // 86_400 + 1) * 86_400 + 43_200

    monkeypatch.setattr(time, "time", lambda: Clock.now + 0.25)
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromtimestamp(time.time(), UTC))
    return Clock
