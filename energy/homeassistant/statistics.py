"""Mean powers from Home Assistant's hourly and 5-minute statistics, with each moment in one interval at most."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from energy.homeassistant.client import Session
from energy.homeassistant.finding import Finding
from energy.readers.readings import MOST_POWER_W
from energy.series.spans import DAY_S, Seconds
from households.times import instant

_FINE_KEPT_S = 31 * DAY_S  # 5-minute rows are purged with the states, after ten days by default
_IDS_AT_ONCE = 100


class Means(NamedTuple):
    """Intervals in order, which do not overlap, with the mean of each."""

    start: Seconds
    end: Seconds
    values: NDArray[np.float64]

    def where(self, chosen: NDArray[Any]) -> "Means":
        return Means(self.start[chosen], self.end[chosen], self.values[chosen])

    def covered_s(self, other: "Means") -> NDArray[np.float64]:
        """How much of each of these intervals the other's cover."""
        if not len(other.start):
            return np.zeros(len(self.start))
        knots = np.column_stack((other.start, other.end)).ravel()
        so_far = np.append(0, np.cumsum(other.end - other.start)).repeat(2)[1:-1]
        return np.interp(self.end, knots, so_far) - np.interp(self.start, knots, so_far)

    def over(self, other: "Means") -> "Means":
        """These intervals, and those of the other's that none of them touches."""
        rest = other.where(other.covered_s(self) == 0)
        joined = Means._make(map(np.concatenate, zip(self, rest, strict=True)))
        return joined.where(np.argsort(joined.start))

    def at(self, at_s: Seconds) -> NDArray[np.float64]:
        rows = np.searchsorted(self.start, at_s, "right")
        return np.where(at_s < np.append(0, self.end)[rows], np.append(np.nan, self.values)[rows], np.nan)


NONE = Means(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def means_of(session: Session, finding: Finding, start_s: int, end_s: int) -> Means:
    """Its means within this period. A counter's are preferred, as they are what the energy dashboard shows."""
    counted = [_of_statistic(session, each, "change", start_s, end_s) for each in finding.counters]
    means = _added(counted, [1] * len(counted), need_all=False)
    if not finding.one_way:  # an hour's mean of net power says nothing of either direction
        averaged = [_of_statistic(session, each, "mean", start_s, end_s) for each in finding.signs]
        means = means.over(_added(averaged, list(finding.signs.values()), need_all=True))
    return means


def hourly_wh(session: Session, ids: Sequence[str], start_s: int, end_s: int) -> dict[str, dict[int, float]]:
    """The energy of each statistic of power or energy, by the start of the hour."""
    found: dict[str, list[dict[str, Any]]] = {}
    for first in range(0, len(ids), _IDS_AT_ONCE):
        found |= _rows(session, ids[first : first + _IDS_AT_ONCE], "hour", ["change", "mean"], start_s, end_s)
    hours = {
        name: {row["start"] // 1000: row.get("mean") if row.get("change") is None else row["change"] for row in rows}
        for name, rows in found.items()
    }
    return {
        name: {hour: wh for hour, wh in own.items() if wh is not None and abs(wh) <= MOST_POWER_W}
        for name, own in hours.items()
    }


def _of_statistic(session: Session, statistic_id: str, column: str, start_s: int, end_s: int) -> Means:
    """By five minutes where those are complete, and otherwise by the hour."""
    early_s = start_s - 2 * DAY_S  # a row's interval begins where the row before it ends
    hourly, fine = (
        _means(_rows(session, [statistic_id], period, [column], since_s, end_s).get(statistic_id, []), column)
        for period, since_s in (("hour", early_s), ("5minute", max(early_s, end_s - _FINE_KEPT_S)))
    )
    hourly, fine = (each.where((each.start >= start_s) & (each.end <= end_s)) for each in (hourly, fine))
    return hourly.where(hourly.covered_s(fine) < hourly.end - hourly.start).over(fine)


def _rows(
    session: Session, ids: Sequence[str], period: str, columns: list[str], start_s: int, end_s: int
) -> dict[str, list[dict[str, Any]]]:
    times = {"start_time": instant(start_s).isoformat(), "end_time": instant(end_s).isoformat()}
    asked = {"statistic_ids": ids, "period": period, "types": columns, "units": {"energy": "Wh", "power": "W"}}
    return session.ask_if_there("recorder/statistics_during_period", **asked, **times) or {}


def _means(rows: list[dict[str, Any]], column: str) -> Means:
    rows = [row for row in rows if row.get(column) is not None]
    start, end = (np.array([row[edge] // 1000 for row in rows], np.int64) for edge in ("start", "end"))
    values = np.array([row[column] for row in rows], float)
    if column == "change":
        # After missing rows, the change is all that was counted since the last one.
        start[1:] = end[:-1]
        values = np.where(values >= 0, values * 3600 / (end - start), np.nan)
    return Means(start, end, values).where(np.abs(values) <= MOST_POWER_W)


def _added(parts: list[Means], signs: list[int], *, need_all: bool) -> Means:
    """A tariff's counter may have no rows while it stands still, but a sum of powers needs all its terms."""
    if not parts:
        return NONE
    edges = np.unique(np.concatenate([edge for part in parts for edge in (part.start, part.end)]))
    terms = np.array([sign * part.at(edges[:-1]) for sign, part in zip(signs, parts, strict=True)])
    known = (np.all if need_all else np.any)(~np.isnan(terms), axis=0)
    return Means(edges[:-1], edges[1:], np.nansum(terms, axis=0)).where(known)
