"""The connection to the broker. Paho's thread keeps it, and leaves what happens here for the subscriber to store."""

import logging
import threading
import time
from collections import deque
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from energy.live.broker import Broker
from energy.readers.live.messages import LARGEST_MESSAGE_BYTES

log = logging.getLogger(__name__)

_MOST_WAITING = 200_000  # messages kept while the database is away


class Message(NamedTuple):
    topic: str
    payload: bytes
    at_ms: int
    retained: bool


def client_for(broker: Broker) -> Client:
    # A clean session, since most messages carry no time: one that the broker had queued would be timed wrongly.
    client = Client(CallbackAPIVersion.VERSION2)
    if broker.username:
        client.username_pw_set(broker.username, broker.password or None)
    if broker.tls:
        client.tls_set()
    return client


class Link:
    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self.subscribed = threading.Event()
        self.changes: deque[tuple[bool, int]] = deque()  # whether it is subscribed, and from which second
        self.trouble = ""
        self.refused: list[str] = []
        self._waiting: deque[Message] = deque(maxlen=_MOST_WAITING)
        self._asked: dict[int | None, list[str]] = {}  # filters, by the id of their request
        self._added: set[str] = set()
        self._warned: set[str] = set()
        self._client = client = client_for(broker)
        client.reconnect_delay_set(1, 15)
        client.on_connect, client.on_subscribe, client.on_message = self._connected, self._answered, self._received
        client.on_disconnect = lambda *_: self._disconnected()
        client.on_connect_fail = lambda *_: self._failed(f"The broker at {broker.host}:{broker.port} does not answer")

    def open(self) -> None:
        self._client.connect_async(self.broker.host, self.broker.port, keepalive=30)
        self._client.loop_start()

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()
        self._disconnected()

    def take(self) -> list[Message]:
        return [self._waiting.popleft() for _ in range(len(self._waiting))]

    def put_back(self, messages: list[Message]) -> None:
        self._waiting.extendleft(reversed(messages))

    def warn(self, text: str) -> None:
        """Logs each text once a connection."""
        if text not in self._warned:
            self._warned.add(text)
            log.warning("MQTT: %s.", text)

    def _connected(self, client: Client, userdata: Any, flags: Any, reason: Any, properties: Any) -> None:
        if reason.is_failure:
            self._failed(f"The broker refused the connection: {reason}")
        else:
            self.trouble, self.refused, self._warned, self._asked, self._added = "", [], set(), {}, set()
            self._subscribe(self.broker.filters)

    def _subscribe(self, filters: list[str]) -> None:
        if new := [topics for topics in filters if topics not in self._added]:
            self._added.update(new)
            self._asked[self._client.subscribe([(topics, 1) for topics in new])[1]] = new

    def _answered(self, client: Client, userdata: Any, request: int, reasons: list[Any], properties: Any) -> None:
        for topics, reason in zip(self._asked.pop(request, []), reasons, strict=False):
            if reason.is_failure:
                self.refused.append(topics)
                self.warn(f"The broker refused the subscription to {topics}")
                if topics in self.broker.filters:
                    self._subscribe(self.broker.fallback_for(topics))
        if self._added - set(self.refused) and not (self._asked or self.subscribed.is_set()):
            self.changes.append((True, int(time.time())))
            self.subscribed.set()

    def _received(self, client: Client, userdata: Any, message: MQTTMessage) -> None:
        if len(message.payload) <= LARGEST_MESSAGE_BYTES:
            self._waiting.append(
                Message(message.topic, bytes(message.payload), int(time.time() * 1000), bool(message.retain))
            )
        if self.refused and message.topic.endswith("/bridge/state"):
            self._subscribe([message.topic.removesuffix("bridge/state") + "#"])  # Zigbee2MQTT's own base topic

    def _disconnected(self) -> None:
        if self.subscribed.is_set():
            self.subscribed.clear()
            self.changes.append((False, int(time.time())))

    def _failed(self, trouble: str) -> None:
        self.trouble = trouble
        self.warn(trouble)
