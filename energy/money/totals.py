"""The whole household's use and cost: over a period, a bill, and a week against the one before."""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np

from energy.history.buckets import buckets
from energy.history.whole import whole
from energy.money.prices import Prices
from households.models import Appliance
from households.times import instant, midnight, second_of

# If a meter's or a plug's coverage differs by more than this, the weeks would be compared on their gaps.
_COVERAGE_SLACK = 0.05


def total(appliances: Sequence[Appliance], prices: Prices, start: int, end: int) -> dict[str, Any]:
    used = whole(appliances, np.array([start, end]))
    return {
        "from": instant(start, prices.zone).isoformat(),
        "to": instant(end, prices.zone).isoformat(),
        "basis": "mains" if used.metered else "appliances",
        "energy_wh": round(float(used.energy_wh[0]), 3) if used.counted else None,
        "coverage": round(float(used.known_s[0]) / (end - start), 4),
        "cost": prices.of_whole(appliances, start, end),
        "standing_charge": prices.standing(start, end),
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
    today = instant(second, prices.zone).date()

    def start(months_on: int) -> date:
        year, month = divmod(today.year * 12 + today.month - 1 + months_on, 12)
        return date(
            year, month + 1, min(prices.billing.billing_day if prices.billing else 1, monthrange(year, month + 1)[1])
        )

    first = 0 if start(0) <= today else -1
    return midnight(start(first), prices.zone), midnight(start(first + 1), prices.zone)
