"""A JSON batch: a list of single readings, or of stretches at a regular step."""

from collections import defaultdict
from datetime import datetime, tzinfo
from typing import Any

from energy.readers.live.batch import MOST_READINGS, Batch, Sender
from energy.readers.readings import Origin
from households.kinds import Sense
from households.refusal import Refusal


def read_json(data: Any, zone: tzinfo | None, now_ms: int) -> Batch:
    """`zone` is for times with no offset. A malformed entry refuses the whole batch, as its author can mend it."""
    entries = data.get("readings") if isinstance(data, dict) else data
    if not isinstance(entries, list):
        raise Refusal('Send {"readings": [{"appliance": "tv", "time": "2026-03-01T08:00:00Z", "power_w": 61.5}]}.')
    columns: dict[Sender, tuple[list[float], list[float | None]]] = defaultdict(lambda: ([], []))
    count = 0
    for number, entry in enumerate(entries, 1):
        try:
            sender, values = _sender_and_values(entry)
            if (count := count + max(len(values), 1)) > MOST_READINGS:
                raise Refusal(f"send at most {MOST_READINGS:,} readings a request.")
            start_ms, step_s = _stamp_ms(entry.get("time"), zone, now_ms), entry.get("step_s", 1)
            if not (_is_number(step_s) and 0.001 <= step_s <= 86_400):
                raise Refusal("step_s must be a number of seconds, up to a day.")
        except Refusal as refusal:
            raise Refusal(f"Reading {number}: {refusal} Nothing was stored.") from None
        columns[sender][0].extend(start_ms + round(index * step_s * 1000) for index in range(len(values)))
        columns[sender][1].extend(values)
    batch = Batch(now_ms)
    for sender, (at_ms, values) in columns.items():
        batch.add(sender, at_ms, values)  # type: ignore[arg-type]
    return batch


def _sender_and_values(entry: Any) -> tuple[Sender, list[float | None]]:
    if not isinstance(entry, dict) or ("power_w" in entry) == ("occupied" in entry):
        raise Refusal("give an object with either power_w or occupied.")
    if not all(isinstance(entry.get(key), str | None) for key in ("appliance", "sensor", "room", "sense")):
        raise Refusal("appliance, sensor, room and sense must be text.")
    if "power_w" in entry:
        if not entry.get("appliance"):
            raise Refusal("power_w needs the name of its appliance.")
        sender = Sender(Origin(entry["appliance"], room=entry.get("room")), on_change=entry.get("on_change") is True)
    else:
        if (sense := entry.get("sense") or Sense.OCCUPIED) not in list(Sense):
            raise Refusal(f"sense must be one of {', '.join(Sense)}.")
        sender = Sender(Origin(entry.get("sensor") or str(sense), Sense(sense), room=entry.get("room")), on_change=True)
    given = entry.get("power_w", entry.get("occupied"))
    values = given if isinstance(given, list) else [given]
    if not set(map(type, values)) <= {int, float, type(None), bool if sender.origin.sense else int}:
        raise Refusal("power_w must be a number, and occupied true or false; null is unknown.")
    return sender, values


def _stamp_ms(time: Any, zone: tzinfo | None, now_ms: int) -> float:
    if time is None:
        return float(now_ms)
    if _is_number(time):
        # As seconds, so large a number would be thousands of years away.
        return round(float(time if time > 1e11 else time * 1000), 0)
    try:
        moment = datetime.fromisoformat(time)
    except (TypeError, ValueError):
        raise Refusal("time must be like 2026-03-01T08:00:00+01:00, or seconds since 1970.") from None
    if not (moment.tzinfo or zone):
        raise Refusal("time needs an offset, as the household has no time zone yet.")
    return round(moment.replace(tzinfo=moment.tzinfo or zone).timestamp() * 1000, 0)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
