"""The always-on load, and the changes that would save most, from a household's last 30 days of readings."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from energy.alerts import wording
from energy.detection.outline import Flag
from energy.history import days
from energy.history.buckets import buckets, even_edges
from energy.history.whole import whole
from energy.money.prices import Prices
from energy.money.waste import waste
from energy.series.spans import DAY_S
from households.kinds import Kind
from households.models import Appliance

LOOK_BACK_S = 30 * DAY_S
YEAR_S = 365 * DAY_S
_LEAST_EVIDENCE_S = 3 * DAY_S
_LEAST_YEARLY_WH = 1000
_MOST_ADVICE = 5
_UNPLUGGABLE = {Kind.TV, Kind.LAPTOP, Kind.DESKTOP, Kind.LAMP, Kind.FAN, Kind.MICROWAVE, Kind.COFFEE_MAKER}
_MOVABLE = {Kind.DISHWASHER, Kind.WASHING_MACHINE, Kind.DRYER, Kind.WATER_HEATER}
_WASTE_ADVICE = {
    "vacancy": "Switch {} off when you leave: it used {} with nobody there.",
    "overrun": "Check why {} runs on: it used {} past its longest run.",
}


def always_on(appliances: Sequence[Appliance], prices: Prices, end: int) -> dict[str, Any] | None:
    """The mean power that the load exceeds in nine quarter hours out of ten. None with under a day of readings."""
    edges = even_edges(end - LOOK_BACK_S, end, LOOK_BACK_S // days.QUARTER_S)
    found = buckets([appliance.pk for appliance in appliances], edges)
    floors = []
    for pk in whole(appliances, edges, found).counted:
        # While a home exports, its meter does not show what it uses.
        importing = (found[pk].known_s > 0) & (found[pk].export_wh == 0)
        if found[pk].known_s[importing].sum() >= DAY_S:
            floors.append(float(np.quantile(found[pk].mean_w[importing], 0.1)))
    if not floors:
        return None
    power_w = sum(floors)
    return {"power_w": round(power_w, 1), **_yearly(power_w * YEAR_S / 3600, prices.outlook(end - 1).mean)}


def savings(appliances: Sequence[Appliance], prices: Prices, end: int) -> list[dict[str, Any]]:
    """Best first. Each is scaled to a year from the time for which that appliance has readings."""
    start = end - LOOK_BACK_S
    ids, year = [appliance.pk for appliance in appliances], prices.outlook(end - 1)
    totals, costs = buckets(ids, np.array([start, end])), prices.of_energy(ids, start, end)
    wasted = {kind: waste(prices, start, end, [kind]) for kind in _WASTE_ADVICE}

    def ideas(appliance: Appliance) -> Iterator[tuple[str, str, float, float]]:
        """What to do and why, with the energy that it concerns and the gain on each kWh."""
        used_wh, cost = totals[appliance.pk].energy_wh[0], costs[appliance.pk]
        paid = 1000 * cost / used_wh if cost is not None and used_wh else year.mean
        for kind, text in _WASTE_ADVICE.items():
            if (lost := wasted[kind].get(appliance.pk)) and (wh := lost.energy_wh):
                price = year.mean if lost.cost is None else 1000 * lost.cost / wh
                yield kind, text.format(appliance, wording.energy(wh)), wh, price
        if appliance.kind in _UNPLUGGABLE and (wh := _standby_wh(appliance, start, end)):
            yield "standby", f"Switch {appliance} off at the wall: standby used {wording.energy(wh)}.", wh, year.mean
        if appliance.kind in _MOVABLE and cost is not None and paid > year.cheapest * 1.05:
            yield "shift", f"Run {appliance} in your cheapest hours.", used_wh, paid - year.cheapest

    advice: list[dict[str, Any]] = []
    for appliance in appliances:
        known_s = totals[appliance.pk].known_s[0]
        if known_s >= _LEAST_EVIDENCE_S and appliance.kind != Kind.MAINS:
            for kind, text, wh, gain in ideas(appliance):
                if (yearly_wh := wh * YEAR_S / known_s) >= _LEAST_YEARLY_WH:
                    figures = _yearly(yearly_wh, gain) | ({"yearly_wh": 0} if kind == "shift" else {})
                    advice.append({"appliance": appliance.name, "kind": kind, "advice": text, **figures})
    return sorted(advice, key=lambda each: (-(each["yearly_cost"] or 0), -each["yearly_wh"]))[:_MOST_ADVICE]


def _standby_wh(appliance: Appliance, start: int, end: int) -> float:
    """Means are left out: a low one may hide a short run."""
    outline = days.outline(appliance.pk, start, end)
    idle = outline.has(Flag.KNOWN) & ~outline.has(Flag.ON) & ~outline.has(Flag.AVERAGED)
    inside = outline.lengths_within(start, end) / outline.stretches["length_s"]
    return float(outline.stretches["energy_wh"][idle] @ inside[idle])


def _yearly(energy_wh: float, price_per_kwh: float) -> dict[str, float | None]:
    cost = None if np.isnan(price_per_kwh) else round(float(energy_wh * price_per_kwh / 1000), 2)
    return {"yearly_wh": round(float(energy_wh)), "yearly_cost": cost}
