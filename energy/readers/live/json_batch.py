"""A JSON batch: a list of single readings, or of stretches at a regular step."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any

from energy.readers.live.batch import MOST_READINGS, Batch
from energy.readers.live.senders import Sender, named_sender, with_stated_role
from energy.readers.options import ROLES
from energy.readers.readings import Origin
from households.kinds import Sense
from households.refusal import Refusal

_QUANTITIES = ("power_w", "counter_wh", "occupied")
_LONGEST_TEXT = 2000
_TEXTS = ("appliance", "sensor", "room", "sense", "role", "part_of")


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
    quantities = [key for key in _QUANTITIES if key in entry] if isinstance(entry, dict) else []
    if len(quantities) != 1:
        raise Refusal("give an object with one of power_w, counter_wh and occupied.")
    if not all(isinstance(entry[key], str | None) for key in _TEXTS if key in entry):
        raise Refusal(f"{', '.join(_TEXTS)} must be text.")
    if quantities != ["occupied"]:
        if (phase := entry.get("phase")) not in (None, 1, 2, 3):
            raise Refusal("phase must be 1, 2 or 3.")
        # A name past the limit is set aside all the same, and the cache must not keep megabytes of it.
        texts = [(text := entry.get(key)) and text[:_LONGEST_TEXT] for key in ("appliance", "room", "role", "part_of")]
        sender = _meter(quantities[0], *texts, phase and int(phase), entry.get("on_change") is True)
    else:
        if (sense := entry.get("sense") or Sense.OCCUPIED) not in list(Sense):
            raise Refusal(f"sense must be one of {', '.join(Sense)}.")
        sender = Sender(Origin(entry.get("sensor") or str(sense), Sense(sense), room=entry.get("room")), on_change=True)
    given = entry[quantities[0]]
    values = given if isinstance(given, list) else [given]
    if not set(map(type, values)) <= {int, float, type(None), bool if sender.origin.sense else int}:
        raise Refusal("power_w and counter_wh must be numbers, and occupied true or false; null is unknown.")
    return sender, values


@lru_cache(maxsize=8192)
def _meter(
    quantity: str,
    name: str | None,
    room: str | None,
    role: str | None,
    part_of: str | None,
    phase: int | None,
    on_change: bool,
) -> Sender:
    if not name:
        raise Refusal(f"{quantity} needs the name of its appliance.")
    if role is not None and role not in ROLES:
        raise Refusal(f"role must be one of {', '.join(ROLES)}.")
    sender = named_sender(name, "W" if quantity == "power_w" else "Wh")
    sender = sender.with_origin(room=room, part_of=part_of, phase=phase or sender.origin.phase)
    return replace(with_stated_role(sender, role) if role else sender, on_change=on_change)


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
