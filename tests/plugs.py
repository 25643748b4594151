"""Simulated plugs on a real broker. Each speaks as its maker's documentation says."""

import json
import threading

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

# For each make: its reports for a power, and the command that it obeys.
MAKES = {
    "shelly": (
        lambda w: {"shellies/iron/relay/0": "on" if w else "off", "shellies/iron/relay/0/power": w},
        ("shellies/iron/relay/0/command", lambda text: text == "off"),
    ),
    "shelly plus": (
        lambda w: {"loft/iron/status/switch:0": {"id": 0, "output": bool(w), "apower": w}},
        ("loft/iron/rpc", lambda text: json.loads(text)["params"] == {"id": 0, "on": False}),
    ),
    "tasmota": (
        lambda w: (
            {"tele/iron/STATE": {"POWER": "ON"}, "tele/iron/SENSOR": {"ENERGY": {"Power": w}}}
            if w
            else {"stat/iron/POWER": "OFF"}
        ),
        ("cmnd/iron/POWER", lambda text: text == "OFF"),
    ),
    "zigbee": (
        lambda w: {"zigbee2mqtt/iron": {"state": "ON" if w else "OFF", "power": w or 1000}},
        ("zigbee2mqtt/iron/set", lambda text: json.loads(text) == {"state": "OFF"}),
    ),
}


class Plug:
    """Its session outlasts its connection, so the broker would keep a command for it if that were allowed."""

    def __init__(self, broker, make="tasmota"):
        self.port, (self._reports, (self._topic, self._obeys)) = broker.port, MAKES[make]
        self.commands, self.stuck, self._subscribed = [], False, threading.Event()
        self._client = client = Client(CallbackAPIVersion.VERSION2, f"plug-{make}", clean_session=False)
        client.on_connect = lambda *_: client.subscribe(self._topic, 1)
        client.on_subscribe = lambda *_: self._subscribed.set()
        client.on_message = self._received

    def __enter__(self):
        self._subscribed.clear()
        self._client.connect("127.0.0.1", self.port)
        self._client.loop_start()
        assert self._subscribed.wait(20)
        return self

    def __exit__(self, *error):
        self._client.disconnect()
        self._client.loop_stop()

    def draws(self, watts):
        for topic, body in self._reports(watts).items():
            self._client.publish(topic, body if isinstance(body, str) else json.dumps(body), 1)

    def heard(self):
        """The commands that have reached it, once all that the broker had for it has."""
        self._subscribed.clear()
        self._client.subscribe("nothing")
        assert self._subscribed.wait(20)
        return self.commands

    def _received(self, client, userdata, message):
        self.commands.append(message.payload.decode())
        if self._obeys(self.commands[-1]) and not self.stuck:
            self.draws(0)
