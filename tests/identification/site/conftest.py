from contextlib import nullcontext

import pytest

from households import jobs


@pytest.fixture(autouse=True)
def no_heartbeat(monkeypatch):
    """Its thread would wait a minute for the lock that the test's own transaction holds."""
    monkeypatch.setattr(jobs, "_heartbeat", lambda job: nullcontext(jobs.no_progress))
