"""The whole household's use and cost: over a period, a bill, and a week against the one before."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from energy.history.buckets import Buckets, buckets
from energy.history.whole import whole
from energy.money.charges import figure
from energy.money.prices import Prices
from households.models import Appliance
from households.times import instant, second_of

# If a meter's or a plug's coverage differs by more than this, the weeks would be compared on their gaps.
_COVERAGE_SLACK = 0.05


def total(
    appliances: Sequence[Appliance], prices: Prices, start: int, end: int, found: dict[int, Buckets] | None = None
) -> dict[str, Any]:
    """`found` has one bucket for the period, and spares reading it again."""
    charges = prices.charges(appliances, start, end, found=found)
    used = whole(appliances, np.array([start, end]), found) if len(charges.edges) > 2 else charges.used
    export_wh, solar_wh, used_wh = used.export_wh[0], used.solar_wh[0], used.used_wh[0]
    return {
        "from": instant(start, prices.zone).isoformat(),
        "to": instant(end, prices.zone).isoformat(),
        "basis": "mains" if used.metered else "appliances",
        "energy_wh": figure(used.energy_wh[0], 3) if used.counted else None,
        "export_wh": figure(export_wh, 3),
        "solar_wh": figure(solar_wh, 3),
        "used_wh": figure(used_wh, 3),
        # Where use is unknown, generation and export were not read over the same time.
        "self_used_wh": None if np.isnan(used_wh) else figure(np.maximum(solar_wh - export_wh, 0), 3),
        "coverage": round(float(used.known_s[0]) / (end - start), 4),
        "cost": charges.drawn.cost,
        "priced_cost": charges.drawn.priced_cost,
        "unpriced_wh": charges.drawn.unpriced_wh,
        "earned": charges.earned,
        "unpriced_export_wh": charges.exported.unpriced_wh,
        "standing_charge": figure(charges.standing_by_day.sum()),
        "priced_standing_charge": charges.standing,
        "to_pay": charges.to_pay,
    }


def weeks(appliances: Sequence[Appliance], prices: Prices, end: int) -> dict[str, Any]:
    """The seven days up to `end` and the seven before. `change` is a share, or None if they are not comparable."""
    first, middle, last = edges = np.array(
        [second_of(instant(end, prices.zone) - timedelta(weeks=n)) for n in (2, 1, 0)]
    )
    found = buckets([appliance.pk for appliance in appliances], edges)
    used = whole(appliances, edges, found)
    alike = all(np.ptp(found[pk].known_s / np.diff(edges)) <= _COVERAGE_SLACK for pk in used.counted)
    before_wh, now_wh = used.energy_wh.tolist()
    return {
        "this": total(appliances, prices, int(middle), int(last)),
        "last": total(appliances, prices, int(first), int(middle)),
        "change": round(now_wh / before_wh - 1, 4) if alike and before_wh and used.known_s.all() else None,
    }


def bill_period(prices: Prices, second: int) -> tuple[int, int]:
    """The bill that an instant falls in."""
    start, end = prices.bill_edges(second, second + 1).tolist()
    return start, end
