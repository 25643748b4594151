"""A stand-in for Home Assistant's WebSocket API on loopback, with a home for it or for the real core to simulate.

Its answers have the shapes that core 2026.12.4 gave. `benchmarks/home_assistant` checks against the real one.
"""

import json
import threading
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

TOKEN = "a.long-lived.token"
HOUR = 3600


def entity(state, unit=None, device_class=None, *, device=None, area=None, category=None, title=None):
    attributes = {"unit_of_measurement": unit, "device_class": device_class, "friendly_name": title}
    attributes = {name: value for name, value in attributes.items() if value}
    return {"state": str(state), "attributes": attributes, "device": device, "area": area, "category": category}


def plug(name, watts=0, area=None):
    device = name.replace("_", " ").capitalize()
    return {
        f"sensor.{name}_power": entity(watts, "W", "power", device=device, area=area),
        f"sensor.{name}_energy": entity(12.5, "kWh", "energy", device=device),
        f"switch.{name}": entity("on", device=device),
        f"switch.{name}_child_lock": entity("off", device=device, category="config"),
    }


class StandIn:
    """`entities` are as `entity` gives them. Statistics are in Wh and W, as Wattward asks for them."""

    def __init__(self):
        self.entities, self.settings, self.is_admin = {}, None, True
        self.past = defaultdict(list)  # each entity's (time, state, unit)
        self.statistics = defaultdict(list)  # rows, by id and period
        self.calls, self.events, self.tokens_seen = [], [], []
        self.redirects = self.down = False
        self.lists_actions = True
        self._connections, self._subscriptions = set(), {}
        self._server = serve(self._talk, "127.0.0.1", 0, process_request=self._front_door, close_timeout=0.1)
        self.address = f"http://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self.hang_up()
        self._server.shutdown()

    def hang_up(self):
        self.down = True
        for connection in list(self._connections):
            connection.close()

    def set(self, entity_id, state, at_s=None):
        """Change a state now, or record that it had one then."""
        own = self.entities[entity_id]
        self.past[entity_id].append((at_s or time.time(), str(state), own["attributes"].get("unit_of_measurement")))
        if at_s is None:
            own["state"] = str(state)
            change = {"c": {entity_id: {"+": {"s": str(state), "lc": self.past[entity_id][-1][0], "c": "context"}}}}
            for connection, (number, entity_ids) in list(self._subscriptions.items()):
                if entity_id in entity_ids:
                    with suppress(ConnectionClosed):
                        connection.send(json.dumps({"id": number, "type": "event", "event": change}))

    def record(self, statistic_id, start_s, values, step_s=HOUR):
        """Each interval's Wh for an id that ends in "energy", and otherwise its mean. None leaves a row out."""
        column = "mean" if statistic_id.endswith(("power", "price")) else "change"
        self.statistics[statistic_id, "hour" if step_s == HOUR else "5minute"] += [
            {"start": 1000 * (start_s + n * step_s), "end": 1000 * (start_s + (n + 1) * step_s), column: value}
            for n, value in enumerate(values)
            if value is not None
        ]

    def _front_door(self, connection, request):
        if self.redirects:
            response = connection.respond(302, "")
            response.headers["Location"] = "/elsewhere"
            return response
        return connection.respond(502, "") if self.down or request.path != "/api/websocket" else None

    def _talk(self, connection):
        self._connections.add(connection)
        with suppress(ConnectionClosed):
            connection.send(json.dumps({"type": "auth_required", "ha_version": "2026.12.4"}))
            self.tokens_seen.append(token := json.loads(connection.recv())["access_token"])
            if token != TOKEN:
                connection.send(json.dumps({"type": "auth_invalid", "message": "Invalid access token or password"}))
                return
            connection.send(json.dumps({"type": "auth_ok", "ha_version": "2026.12.4"}))
            for asked in map(json.loads, connection):
                outcome = {"success": True, "result": self._answer(asked)}
                if asked["type"] == "energy/get_prefs" and self.settings is None:
                    outcome = {"success": False, "error": {"code": "not_found", "message": "No prefs"}}
                if asked["type"] == "get_services" and not self.lists_actions:
                    outcome = {"success": False, "error": {"code": "unknown_error", "message": "Unknown error"}}
                connection.send(json.dumps({"id": asked["id"], "type": "result", **outcome}))
                if asked["type"] == "subscribe_entities":
                    present = {each: self.entities[each] for each in asked["entity_ids"] if each in self.entities}
                    whole = {
                        name: {"s": each["state"], "a": each["attributes"], "lc": 1e9} for name, each in present.items()
                    }
                    connection.send(json.dumps({"id": asked["id"], "type": "event", "event": {"a": whole}}))
                    self._subscriptions[connection] = asked["id"], asked["entity_ids"]

    def _answer(self, asked):
        registered = {name: each for name, each in self.entities.items() if each["device"]}
        match asked["type"]:
            case "get_states":
                began = datetime.fromtimestamp(1e9, UTC).isoformat()
                return [
                    {"entity_id": name, "state": each["state"], "attributes": each["attributes"], "last_changed": began}
                    for name, each in self.entities.items()
                ]
            case "config/entity_registry/list":
                return [
                    {"entity_id": name, "device_id": each["device"], "entity_category": each["category"]}
                    for name, each in registered.items()
                ]
            case "config/device_registry/list":
                areas = {each["device"]: each["area"] for each in reversed(registered.values())}
                devices = [
                    {"id": name, "name": name, "area_id": area, "identifiers": []} for name, area in areas.items()
                ]
                return [*devices, {"id": "phone", "name": "Pixel", "identifiers": [["mobile_app", "1"]]}]
            case "config/area_registry/list":
                return [{"area_id": each["area"], "name": each["area"]} for each in registered.values() if each["area"]]
            case "history/history_during_period":
                return {name: rows for name in asked["entity_ids"] if (rows := self._history(name, asked))}
            case "recorder/statistics_during_period":
                start_s, end_s = _period(asked)
                rows = {name: self.statistics[name, asked["period"]] for name in asked["statistic_ids"]}
                rows = {name: [r for r in own if start_s <= r["start"] / 1000 < end_s] for name, own in rows.items()}
                return {name: own for name, own in rows.items() if own}
            case "call_service":
                self.calls.append((f"{asked['domain']}.{asked['service']}", asked["service_data"]))
            case "fire_event":
                self.events.append((asked["event_type"], asked["event_data"]))
        return {
            "energy/get_prefs": self.settings,
            "get_config": {"currency": "EUR"},
            "get_services": {"notify": {"mobile_app_pixel": {}, "persistent_notification": {}}},
            "auth/current_user": {"is_admin": self.is_admin},
        }.get(asked["type"])

    def _history(self, entity_id, asked):
        (start_s, end_s), past = _period(asked), sorted(self.past[entity_id])
        before = [(start_s, *rest) for at_s, *rest in past if at_s <= start_s][-1:]
        return [
            {"s": state, "a": {} if asked["no_attributes"] else {"unit_of_measurement": unit}, "lu": at_s}
            for at_s, state, unit in before + [row for row in past if start_s < row[0] < end_s]
        ]


def _period(asked):
    return [datetime.fromisoformat(asked[edge]).timestamp() for edge in ("start_time", "end_time")]
