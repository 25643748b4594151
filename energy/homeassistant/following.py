"""Turning the events of one subscription into batches of readings."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from energy.homeassistant.feeding import sender_for
from energy.homeassistant.finding import States, value_of
from energy.homeassistant.models import Link
from energy.readers.live.batch import Batch


class Follower:
    """Home Assistant sends each entity whole at first (`a`), then what changes (`c`), and at last its removal (`r`)."""

    def __init__(self, links: Sequence[Link]) -> None:
        self.links = [link for link in links if link.finding.entities]
        self._links_of: dict[str, list[Link]] = defaultdict(list)
        for link in self.links:
            for entity_id in link.finding.entities:
                self._links_of[entity_id].append(link)
        self.entity_ids = sorted(self._links_of)
        self._states = dict.fromkeys(self.entity_ids, _single(0, math.nan))
        self._units: dict[str, str] = {}
        self._latest: dict[Link, tuple[int, float]] = dict.fromkeys(self.links, (0, math.nan))
        self._waiting: dict[Link, list[tuple[int, float]]] = defaultdict(list)
        self._now_ms = 0

    def read(self, event: dict[str, Any], now_ms: int) -> None:
        self._follow_clock(now_ms)
        changes = {entity_id: change.get("+", {}) for entity_id, change in event.get("c", {}).items()}
        removed = {entity_id: {"s": "unavailable"} for entity_id in event.get("r", ())}
        due: dict[Link, int] = {}
        for entity_id, told in (changes | event.get("a", {}) | removed).items():
            if unit := told.get("a", {}).get("unit_of_measurement"):
                self._units[entity_id] = unit
            if "s" in told and entity_id in self._states:
                changed_ms = min(round(told.get("lc", now_ms / 1000) * 1000), now_ms)
                value = value_of(entity_id, told["s"], self._units.get(entity_id))
                self._states[entity_id] = _single(changed_ms, value)
                # What it was before the subscription is the recorder's to say.
                due |= dict.fromkeys(self._links_of[entity_id], changed_ms if entity_id in changes else now_ms)
        for link, at_ms in due.items():
            self._note(link, at_ms)

    def batch(self, now_ms: int) -> Batch:
        """Take the readings since the last batch."""
        self._follow_clock(now_ms)
        for link in self.links:
            if link.finding.switch and self._latest[link][1] and self._states[link.finding.switch].values[0] == 0:
                self._note(link, now_ms)  # its power may have gone stale by now
        batch = Batch(now_ms)
        for link in [link for link in self._waiting if link.channel_id]:
            batch.add(sender_for(link), *zip(*self._waiting.pop(link), strict=True))
        return batch

    def prices(self, *, also: str = "") -> list[tuple[str, str, float]]:
        """Take the name, unit and value of each price that has changed, and of the one that is named."""
        return [
            (finding.name, self._units.get(finding.key, finding.price_unit), self._latest[link][1])
            for link in self.links
            if (finding := link.finding).price_unit and (self._waiting.pop(link, []) or finding.name == also)
        ]

    def _follow_clock(self, now_ms: int) -> None:
        """When the clock steps back, so do the times that are remembered here. The write keeps readings in order."""
        if (back_ms := self._now_ms - now_ms) > 0:
            self._states = {key: States(at_ms - back_ms, values) for key, (at_ms, values) in self._states.items()}
            self._latest = {link: (at_ms - back_ms, value) for link, (at_ms, value) in self._latest.items()}
            for changes in self._waiting.values():
                changes[:] = [(at_ms - back_ms, value) for at_ms, value in changes]
        self._now_ms = now_ms

    def _note(self, link: Link, at_ms: int) -> None:
        last_ms, last = self._latest[link]
        # Its clock may be behind ours, and the readings must keep their order.
        at_ms = max(at_ms, last_ms + 1, *(int(self._states[each].at_ms[0]) for each in link.finding.entities))
        value = float(link.finding.values_at(np.array([at_ms]), self._states)[0])
        if value != last and not (math.isnan(value) and math.isnan(last)):
            self._latest[link] = at_ms, value
            self._waiting[link].append((at_ms, value))


def _single(at_ms: int, value: float) -> States:
    return States(np.array([at_ms]), np.array([value]))
