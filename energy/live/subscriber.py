"""Listening to the broker. Paho's thread keeps the connection and reconnects; this one stores what came."""

import logging
import threading
import time
from collections import defaultdict, deque
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from energy.live.broker import Broker
from energy.live.writing import write
from energy.readers.live.batch import Batch
from energy.readers.live.messages import LARGEST_MESSAGE_BYTES, read_message
from households.models import Household
from households.refusal import Refusal

log = logging.getLogger(__name__)

_EVERY_S = 0.5
_MOST_WAITING = 200_000  # messages kept while the database is away


class Subscriber:
    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self.subscribed = threading.Event()
        self._waiting: deque[tuple[str, bytes, int]] = deque(maxlen=_MOST_WAITING)
        self._warned: set[str] = set()
        # A clean session, since most messages carry no time: one that the broker had queued would be timed wrongly.
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if broker.username:
            client.username_pw_set(broker.username, broker.password or None)
        if broker.tls:
            client.tls_set()
        client.reconnect_delay_set(1, 15)
        client.on_connect, client.on_message = self._connected, self._received
        client.on_subscribe = lambda *_: self.subscribed.set()
        client.on_disconnect = lambda *_: self.subscribed.clear()
        client.on_connect_fail = lambda *_: self._warn(f"The broker at {broker.host}:{broker.port} does not answer")

    def __enter__(self) -> "Subscriber":
        self._client.connect_async(self.broker.host, self.broker.port, keepalive=30)
        self._client.loop_start()
        return self

    def __exit__(self, *error: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()
        self.store()

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(_EVERY_S):
            self.store()

    def store(self) -> None:
        messages = [self._waiting.popleft() for _ in range(len(self._waiting))]
        now_ms = int(time.time() * 1000)
        batches: dict[str | None, Batch] = defaultdict(lambda: Batch(now_ms))
        for message in messages:
            read_message(batches[self.broker.prefix_of(message[0])], *message)
        told = {prefix: batch for prefix, batch in batches.items() if batch.arrivals or batch.alive}
        try:
            owners = self.broker.owners_now() if told else {}
            for prefix, batch in told.items():
                if prefix in owners:
                    self._write(owners[prefix], batch)
                else:
                    self._warn(f"No household has the topics under {prefix or '#'}; name one in WATTWARD_MQTT_URL")
        except DatabaseError as error:
            # Storing a reading twice changes nothing.
            self._warn(f"Readings wait for the database ({type(error).__name__})")
            self._waiting.extendleft(reversed(messages))
            connection.close()

    def _write(self, household: Household, batch: Batch) -> None:
        try:
            write(household, batch)
        except Refusal as refusal:
            self._warn(f"Readings for {household} were refused: {str(refusal).rstrip('.')}")

    def _connected(self, client: Client, userdata: Any, flags: Any, reason: Any, properties: Any) -> None:
        if reason.is_failure:
            self._warn(f"The broker refused the connection: {reason}")
        else:
            self._warned.clear()
            client.subscribe([(topics, 1) for topics in self.broker.filters])

    def _received(self, client: Client, userdata: Any, message: MQTTMessage) -> None:
        # A retained message can be any age.
        if not message.retain and len(message.payload) <= LARGEST_MESSAGE_BYTES:
            self._waiting.append((message.topic, bytes(message.payload), int(time.time() * 1000)))

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            log.warning("MQTT: %s.", text)
