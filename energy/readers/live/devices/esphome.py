"""ESPHome's messages: a topic for each sensor, with a bare value whose unit only a discovery message tells."""

import math
from dataclasses import dataclass, replace
from typing import Any

from energy.readers.live.devices.device import Device
from energy.readers.live.entities import sense_of
from energy.readers.live.senders import sender_of
from energy.readers.meaning.words import less_quantity

_LONGEST_TEXT = 400


@dataclass(frozen=True)
class Description:
    unit: str = ""
    device_class: str = ""
    state_class: str = ""


def described(body: Any) -> tuple[str, Description] | None:
    """The state topic that a discovery message is about, and what it says of it. Its keys may be abbreviated."""

    def text(*keys: str) -> str:
        return next((body[key][:_LONGEST_TEXT] for key in keys if isinstance(body.get(key), str)), "")

    if not (isinstance(body, dict) and (topic := text("state_topic", "stat_t"))):
        return None
    classes = text("device_class", "dev_cla"), text("state_class", "stat_cla")
    return topic.replace("~", text("~"), 1), Description(text("unit_of_measurement", "unit_of_meas"), *classes)


def sensor(device: Device, body: Any, part: str, description: Description) -> None:
    title = _title(device.name, part)
    sender = sender_of(less_quantity(title), title, description.unit, description.device_class, description.state_class)
    if sender.unused:
        device.batch.unused[title] = sender.unused
    else:
        device.reads(replace(sender, on_change=True, known_as=(title,)), math.nan if body == "nan" else body)


def binary_sensor(device: Device, body: Any, part: str, description: Description) -> None:
    if (sense := sense_of(part, description.device_class)) and body in ("ON", "OFF"):
        device.senses(sense, body == "ON", _title(device.name, part))


def _title(node: str, sensor_id: str) -> str:
    """As Home Assistant names the entity: the sensor's id after the node's, unless it has that already."""
    node, sensor_id = node.replace("-", "_"), sensor_id.replace("-", "_")
    return sensor_id if sensor_id.startswith(node) else f"{node}_{sensor_id}"
