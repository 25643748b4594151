"""Switching off through the MQTT broker. A command has a connection of its own, so nothing can hold it for later."""

import socket
import struct
import time
from collections.abc import Callable
from typing import Any

import orjson
from django.conf import settings
from paho.mqtt.client import Client

from energy.history.live.feeds import FeedState
from energy.live import relays
from energy.live.broker import Broker
from energy.live.link import client_for
from energy.live.models import Relay
from energy.live.routing import Router
from energy.readers.live.batch import Batch, OffCommand
from energy.readers.live.devices.tasmota import sibling_topics
from energy.readers.live.senders import Sender
from energy.readers.readings import Origin
from households.models import Household
from households.refusal import Refusal

VIA = "mqtt"
_TIMEOUT_S = 5
_RECORD_EVERY_S = 60
_NAMESAKE_S = 3600


def reaches(household: Household, address: str) -> bool:
    """Whether the device's topics are this household's, and no other household has a closer claim to any of them."""
    if not settings.MQTT_URL:
        return False
    broker, (topic, _) = Broker.at(settings.MQTT_URL), orjson.loads(address)
    owners = broker.owners_now()
    prefixes = [prefix for each in sibling_topics(topic) if (prefix := broker.prefix_of(each)) is not None]
    deepest = max(map(_depth, prefixes), default=0)
    return {owners.get(prefix) for prefix in prefixes if _depth(prefix) == deepest} == {household}


def switch_off(household: Household, address: str) -> None:
    """Publish at QoS 0, as a broker keeps a QoS 1 message for a plug that is away and delivers it on its return."""
    broker, (topic, payload) = Broker.at(settings.MQTT_URL), orjson.loads(address)
    client, answers = client_for(broker), list[Any]()
    client.on_unsubscribe = lambda *answer: answers.append(answer)
    try:
        client.connect(broker.host, broker.port)
        if not _loop_until(client, client.is_connected):
            raise Refusal("The MQTT broker did not let Wattward in.")
        client.publish(topic, payload, qos=0, retain=False)
        # QoS 0 has no receipt, but a broker answers in order, so any later answer is one.
        client.unsubscribe(topic)
        if _loop_until(client, lambda: bool(answers)):
            client.disconnect()
    except OSError as error:
        raise Refusal("The MQTT broker does not answer.") from error
    finally:
        if isinstance(connection := client.socket(), socket.socket):
            # Discards what is still unsent, which the kernel would otherwise go on trying to deliver.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            connection.close()


class RelayFinder:
    """Records the commands that devices' messages show, for the channels that their readings went to."""

    def __init__(self) -> None:
        self._recorded: dict[tuple[int, str], tuple[set[OffCommand], float]] = {}  # by household and outlet
        self._heard: dict[int, dict[str, float]] = {}  # by channel, when each address was last heard

    def take(self, household: Household, batch: Batch) -> None:
        """Call it once the batch is stored."""
        now_s = time.monotonic()
        news = {name: each for name, each in batch.off_commands.items() if self._is_news(household, name, each, now_s)}
        if not news:
            return
        router, addresses = Router(household, batch.now_ms // 1000), {}
        known = dict(Relay.objects.filter(channel__household=household, via=VIA).values_list("channel", "address"))
        for name, commands in news.items():
            if feed := router.known(Sender(Origin(name))):
                self._recorded[household.pk, name] = set(commands), now_s
                addresses[feed.pk] = self._address(feed, list(commands), known.get(feed.pk), now_s)
        relays.record(household, VIA, addresses)

    def _is_news(self, household: Household, name: str, commands: dict[OffCommand, None], now_s: float) -> bool:
        recorded, at_s = self._recorded.get((household.pk, name), (None, 0))
        return recorded != commands.keys() or now_s - at_s >= _RECORD_EVERY_S

    def _address(self, feed: FeedState, commands: list[OffCommand], known: str | None, now_s: float) -> str:
        heard = self._heard.setdefault(feed.pk, {})
        heard |= {_address_of(command): now_s for command in commands if command.topic}
        if sum(now_s - at_s < _NAMESAKE_S for at_s in heard.values()) > 1:
            return relays.NONE  # two devices share a name, so either may be the one that is on
        latest = commands[-1]
        # Memory is lost in a restart, so a presumed command may keep a stored relay, but never add one.
        if not latest.topic or (latest.presumed and known != _address_of(latest)):
            return relays.NONE
        return _address_of(latest)


def _address_of(command: OffCommand) -> str:
    return orjson.dumps([command.topic, command.payload]).decode()


def _depth(prefix: str) -> int:
    return len(prefix.split("/")) if prefix else 0


def _loop_until(client: Client, done: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _TIMEOUT_S
    while not done() and time.monotonic() < deadline and not client.loop(0.1):
        pass
    return done()
