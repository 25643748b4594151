"""Past states from Home Assistant's recorder, less the time in which Home Assistant was not running."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from energy.homeassistant.client import Session
from energy.homeassistant.finding import States, value_of
from energy.series.spans import DAY_S, Seconds
from households.times import instant

_STEADIEST = 5  # entities that are asked when Home Assistant started
_STARTING_S = 60  # how far apart a start writes different entities' first states

Row = dict[str, Any]


class Recorder:
    def __init__(self, session: Session) -> None:
        self._session = session
        present = session.ask("get_states")
        self._units = {state["entity_id"]: _unit(state["attributes"]) for state in present}
        oldest = sorted(present, key=lambda state: state["last_changed"])
        self._steadiest = [state["entity_id"] for state in oldest[:_STEADIEST]]

    def states(self, entity_id: str, start_s: int, end_s: int) -> States:
        """From the state at the start, or from the first that has not been purged."""
        # A sensor may change every second, so it is read a day at a time.
        step_s = DAY_S if entity_id.startswith("sensor.") else 30 * DAY_S
        parts: list[States] = []
        unit = self._units.get(entity_id)
        for until_s in range(end_s, start_s, -step_s):
            since_s = max(until_s - step_s, start_s)
            if not (rows := self._rows([entity_id], since_s, until_s).get(entity_id)):
                break
            if unit and self._had_another_unit(entity_id, rows[0], unit):
                rows = self._rows([entity_id], since_s, until_s, attributes=True)[entity_id]
            at_ms = np.array([row["lu"] * 1000 for row in rows]).round().astype(np.int64)
            values = [value_of(entity_id, row["s"], _unit(row.get("a") or {}) or unit) for row in rows]
            part = States(at_ms, np.array(values))
            # The state that a later day starts with is no new one.
            if parts and parts[-1].at_ms[0] == until_s * 1000:
                parts[-1] = States(parts[-1].at_ms[1:], parts[-1].values[1:])
            parts.append(part)
        empty = States(np.zeros(0, np.int64), np.zeros(0))
        return States(*map(np.concatenate, zip(empty, *reversed(parts), strict=True)))

    def starts(self, start_s: int, end_s: int) -> list[int]:
        """When Home Assistant started. Only then does an entity that never changes get a row with the same state."""
        found = self._rows(self._steadiest, start_s, end_s).values() if self._steadiest else ()
        return sorted({int(row["lu"]) for rows in found for last, row in pairwise(rows) if row["s"] == last["s"]})

    def _had_another_unit(self, entity_id: str, first: Row, unit: str) -> bool:
        """Attributes are most of a reply's size, so they are asked for only of a day's first state."""
        rows = self._rows([entity_id], first["lu"] + 0.001, first["lu"] + 0.002, attributes=True).get(entity_id)
        return any(_unit(row.get("a") or {}) != unit for row in rows or ())

    def _rows(self, ids: list[str], start_s: float, end_s: float, *, attributes: bool = False) -> dict[str, Any]:
        times = {"start_time": instant(start_s).isoformat(), "end_time": instant(end_s).isoformat()}
        asked = {"entity_ids": ids, "no_attributes": not attributes, **times}
        return self._session.ask_if_there("history/history_during_period", **asked) or {}


def stops(starts_s: Sequence[int], changes_s: Seconds) -> Seconds:
    """When Home Assistant was last seen running before each start, given when any entity changed, in order.

    The recorder does not mark a stop, so the last states before one would otherwise seem to hold until the start.
    """
    starts = np.array(starts_s, np.int64)
    # The states that a start itself writes are no sign of the run before, and nor is a second start just after it.
    starts = starts[np.diff(starts, prepend=0) > _STARTING_S]
    last_s = np.append(0, changes_s)[np.searchsorted(changes_s, starts)]
    return last_s[(last_s > 0) & (last_s < starts - _STARTING_S)] + 1


def _unit(attributes: dict[str, Any]) -> str | None:
    return attributes.get("unit_of_measurement")
