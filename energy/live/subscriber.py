"""Storing what comes through the broker."""

import threading
import time
from collections import defaultdict

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from energy.live import uptime
from energy.live.broker import Broker
from energy.live.commands import RelayFinder
from energy.live.link import Link, Message
from energy.live.models import BrokerState
from energy.live.writing import write
from energy.readers.live.batch import Batch
from energy.readers.live.messages import MessageReader
from energy.series.outages import Transport
from households.models import Household
from households.refusal import Refusal

_EVERY_S = 0.5


def listen(stopping: threading.Event) -> None:
    """Store what comes through the site's broker, if it has one."""
    if settings.MQTT_URL:
        with Subscriber(Broker.at(settings.MQTT_URL)) as subscriber:
            subscriber.run(stopping)


class Subscriber:
    def __init__(self, broker: Broker) -> None:
        self.broker, self.link = broker, Link(broker)
        self._readers: dict[str | None, MessageReader] = defaultdict(MessageReader)
        self._relays = RelayFinder()
        self._renewed_s, self._has_owner = 0.0, False
        self._shown: tuple[str, list[str]] | None = None

    def __enter__(self) -> "Subscriber":
        self.link.open()
        return self

    def __exit__(self, *error: object) -> None:
        self.link.close()
        self.store()

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(_EVERY_S):
            self.store()

    def store(self) -> None:
        messages = self.link.take()
        try:
            self._record_link()
            self._store(messages)
        except DatabaseError as error:
            # Storing a reading twice changes nothing.
            self.link.warn(f"Readings wait for the database ({type(error).__name__})")
            self.link.put_back(messages)
            connection.close()

    def _record_link(self) -> None:
        link = self.link
        while link.changes:
            subscribed, at_s = link.changes[0]
            if subscribed:
                uptime.receiving(Transport.MQTT, since_s=at_s)
            else:
                uptime.lost(Transport.MQTT, at_s)
            link.changes.popleft()
        if time.monotonic() - self._renewed_s >= uptime.EVERY_S:
            # This settles the owner while there is one household, though nothing is sent.
            self._has_owner = self._has_owner or bool(self.broker.owners_now())
            if link.subscribed.is_set() and not link.changes:
                uptime.receiving(Transport.MQTT)
            self._renewed_s = time.monotonic()
        if (shown := (link.trouble, list(link.refused))) != self._shown:
            BrokerState.change(trouble=shown[0], refused=shown[1])
            self._shown = shown

    def _store(self, messages: list[Message]) -> None:
        now_ms = int(time.time() * 1000)
        owners = self.broker.owners_now() if messages else {}
        batches: dict[Household | None, Batch] = defaultdict(lambda: Batch(now_ms))
        prefixes = {topic: self.broker.prefix_of(topic) for topic in {message.topic for message in messages}}
        for message in messages:
            if (prefix := prefixes[message.topic]) is None:
                continue
            # Retained messages come once, perhaps before there is a household, so the readers go by the address.
            reader = self._readers[self.broker.owners.get(prefix)]
            reader.read(batches[owners.get(prefix)], *message)
            if prefix not in owners:
                self.link.warn(f"No household has the topics under {prefix or '#'}; a site admin chooses on Connect")
        for household, batch in batches.items():
            try:
                if household:
                    write(household, batch, Transport.MQTT)
                    self._relays.take(household, batch)
            except Refusal as refusal:
                self.link.warn(f"Readings for {household} were refused: {str(refusal).rstrip('.')}")
