import threading
import time

import pytest
from bs4 import BeautifulSoup
from django.db import connection

from energy.homeassistant import filling, listener, listening
from energy.homeassistant.models import Hub
from tests.home_assistant import TOKEN, StandIn
from tests.homes import work
from tests.site import eventually

PAGE = "/h/home/home-assistant/"


@pytest.fixture
def ha(monkeypatch):
    monkeypatch.setattr(filling, "COMMIT_WAIT_S", 0)
    monkeypatch.setattr(listening, "LOOK_EVERY_S", 0.1)
    monkeypatch.setattr(listener, "BATCH_S", 0.05)
    monkeypatch.setattr(listener, "RETRY_AFTER_S", (0.3,))
    server = StandIn()
    yield server
    server.close()


class Owner:
    """A site admin at the pages, and the listener that `serve` would run."""

    def __init__(self, client, ha):
        self.client, self.ha, self.thread = client, ha, None

    def connect(self, address=None, token=TOKEN):
        return self.client.post(PAGE, {"address": address or self.ha.address, "token": token}, follow=True)

    def proposed(self):
        form = BeautifulSoup(self.client.get(PAGE + "found/").text, "html.parser").select_one("form.hub")
        chosen = {each["name"]: each.select_one("[selected]")["value"] for each in form.select("select")}
        return chosen | {each["name"]: "on" for each in form.select("[checked]")}

    def accept(self, changes=None):
        assert self.client.post(PAGE + "found/", self.proposed() | (changes or {})).status_code == 302

    def start(self, changes=None):
        self.connect()
        self.accept(changes)
        self.listen()

    def listen(self):
        """Until it is connected and the gaps are filled."""

        def run():
            listening.listen(self.stopping)
            connection.close()

        if self.thread is None:
            self.stopping, self.thread = threading.Event(), threading.Thread(target=run)
            self.thread.start()
        eventually(Hub.objects.filter(connected=True).exists, 20)
        work()

    def stop(self):
        if self.thread:
            self.stopping.set()
            self.thread.join()
            self.thread = None


@pytest.fixture
def owner(admin, ha):
    admin.user.is_superuser = True
    admin.user.save()
    owner = Owner(admin, ha)
    yield owner
    owner.stop()


@pytest.fixture
def midnight():
    """Yesterday's start, so that a test can fill a whole day."""
    return (int(time.time()) // 86_400 - 1) * 86_400
