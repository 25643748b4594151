"""Why a period differs from the one before it and from a year before."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from energy.money.prices import Prices
from energy.money.totals import total
from energy.reports.difference import periods
from energy.reports.difference.makeup import Makeup
from energy.reports.difference.parts import Cause, Part, Share, rounded, split
from energy.series.spans import DAY_S
from households.models import Appliance
from households.names import shown
from households.times import instant

LONGEST_DAYS = 367
NOT_A_CHANGE = (Cause.MISSING, Cause.UNPRICED)
_EARLIER = {"previous": periods.previous, "year_before": periods.year_before}
_CENT, _LEAST_WH = 0.01, 10
_LABELS = {
    Part(Cause.DAYS): "Number of days",
    Part(Cause.PRICE): "Average price of a kWh",
    Part(Cause.ALWAYS_ON): "Always-on load",
    Part(Cause.ALERTS): "Alerts",
    Part(Cause.REST): "Use, at any time of day",
    Part(Cause.REST, "night"): "Other night use (0–6)",
    Part(Cause.REST, "morning"): "Other morning use (6–12)",
    Part(Cause.REST, "afternoon"): "Other afternoon use (12–18)",
    Part(Cause.REST, "evening"): "Other evening use (18–24)",
    Part(Cause.SOLAR): "Met by your own power",
    Part(Cause.BATTERY): "Charging the battery from the grid",
    Part(Cause.STANDING): "Standing charge",
    Part(Cause.EXPORT): "What export earned",
    Part(Cause.MISSING): "Missing readings",
    Part(Cause.UNPRICED): "Time with no price",
}


def differences(
    appliances: Sequence[Appliance], prices: Prices, period: tuple[int, int], recorded: tuple[int, int]
) -> dict[str, Any]:
    """Each is None if either period has no readings, or is longer than a year. Days still to come are left out."""
    found: dict[str, Any] = dict.fromkeys(_EARLIER)
    start, end = period[0], recorded[1] if recorded[1] < period[1] - DAY_S else period[1]
    if period[1] - start > LONGEST_DAYS * DAY_S or not recorded[0] < start < end:
        return found
    now = _Period(appliances, prices, start, end, recorded)
    for name, earlier in _EARLIER.items() if now.read else ():
        # Where readings began after the first days of the earlier bill, an open one is compared with all of it.
        candidates = (_Period(appliances, prices, *earlier(prices, start, each), recorded) for each in (end, period[1]))
        if before := next((each for each in candidates if each.read), None):
            found[name] = _explained(before, now)
    return found


class _Period:
    def __init__(
        self, appliances: Sequence[Appliance], prices: Prices, start: int, end: int, recorded: tuple[int, int]
    ) -> None:
        first, last = max(start, recorded[0]), min(end, recorded[1])
        self.total = total(appliances, prices, first, last) if first < last else {}
        self.read = self.total.get("energy_wh") is not None
        if self.read:
            self.makeup, self.length_s = Makeup(appliances, prices, first, last), end - start
            self.summary = {
                "from": instant(start, prices.zone).isoformat(),
                "to": instant(end, prices.zone).isoformat(),
                "energy_wh": round(self.total["energy_wh"] / _LEAST_WH) * _LEAST_WH,
                "to_pay": self.total["to_pay"],
                "coverage": round(self.total["coverage"] * (last - first) / self.length_s, 4),
            }


def _explained(before: _Period, now: _Period) -> dict[str, Any]:
    detail = before.makeup.detail & now.makeup.detail
    both = [(each, each.makeup.streams(detail)) for each in (before, now)]
    shares = [each.makeup.energies(streams, each.length_s) for each, streams in both]
    energies = _changes(shares, [each.total["energy_wh"] for each in (before, now)], _LEAST_WH)
    costs = None
    if before.total["to_pay"] is not None and now.total["to_pay"] is not None:
        shares = [each.makeup.costs(streams, each.length_s) for each, streams in both]
        exact = [_unrounded(each.total) for each in (before, now)]
        costs = _changes(shares, exact, _CENT, round((now.total["to_pay"] - before.total["to_pay"]) / _CENT))
    sizes = {part: (abs((costs or {}).get(part, 0)), abs(energies.get(part, 0))) for part in energies | (costs or {})}
    parts = [
        {
            "kind": part.cause.value,
            "name": part.name or None,
            "label": _LABELS.get(part, shown(part.name)),
            "energy_wh": energies.get(part, 0) * _LEAST_WH,
            "cost": None if costs is None else round(costs.get(part, 0) * _CENT, 2),
        }
        for part in sorted(sizes, key=sizes.__getitem__, reverse=True)
        if any(sizes[part])
    ]
    return {
        "before": before.summary,
        "now": now.summary,
        "energy_wh": sum(energies.values()) * _LEAST_WH,
        "cost": None if costs is None else round(sum(costs.values()) * _CENT, 2),
        "parts": parts,
    }


def _changes(
    shares: Sequence[Mapping[Part, Share]], totals: Sequence[float], unit: float, units: int | None = None
) -> dict[Part, int]:
    """In whole units that add up to `units`, by default the difference of the rounded totals."""
    changes: dict[Part, float] = defaultdict(float)
    for part, change in split(*shares).items():
        changes[Part(part.cause) if part.cause == Cause.ALERTS else part] += change / unit
    # What is in no share was read in a way that the other period lacks, as by plugs while the meter was out.
    if abs(apart := (totals[1] - totals[0]) / unit - sum(changes.values())) >= 0.5:
        changes[Part(Cause.MISSING)] += apart
    return rounded(changes, round(totals[1] / unit) - round(totals[0] / unit) if units is None else units)


def _unrounded(figures: dict[str, Any]) -> float:
    return float(figures["priced_cost"] + (figures["priced_standing_charge"] or 0) - (figures["earned"] or 0))
