"""The whole household's use and cost: over a period, a bill, and a week against the one before."""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np

from energy.history.buckets import buckets
from energy.money.prices import Prices, midnight
from households.kinds import Kind
from households.models import Appliance
from households.times import instant, second_of

# Weeks whose coverage differs by more than this would be compared on their gaps.
_COVERAGE_SLACK = 0.05


def total(appliances: Sequence[Appliance], prices: Prices, start: int, end: int) -> dict[str, Any]:
    """From the whole-house meter where it has readings, and else the appliances: never both."""
    found = buckets([appliance.pk for appliance in appliances], np.array([start, end]))
    known = [appliance for appliance in appliances if found[appliance.pk].known_s[0]]
    meters = [
        a.pk for a in known if a.kind == Kind.MAINS and (found[a.pk].energy_wh[0] or not found[a.pk].export_wh[0])
    ]
    counted = meters or [appliance.pk for appliance in known]
    costs = list(prices.of_energy(counted, start, end).values())
    return {
        "from": instant(start, prices.zone).isoformat(),
        "to": instant(end, prices.zone).isoformat(),
        "basis": "mains" if meters else "appliances",
        "energy_wh": round(sum(float(found[pk].energy_wh[0]) for pk in counted), 3) if counted else None,
        "coverage": round(sum(float(found[pk].known_s[0]) for pk in counted) / (end - start) / (len(counted) or 1), 4),
        "cost": round(sum(filter(None, costs)), 4) if costs and None not in costs else None,
        "standing_charge": prices.standing(start, end),
    }


def weeks(appliances: Sequence[Appliance], prices: Prices, end: int) -> dict[str, Any]:
    """The seven days up to `end` and the seven before. `change` is a share, or None if they are not comparable."""
    last, middle, first = (second_of(instant(end, prices.zone) - timedelta(weeks=n)) for n in range(3))
    this, before = total(appliances, prices, middle, last), total(appliances, prices, first, middle)
    comparable = this["basis"] == before["basis"] and abs(this["coverage"] - before["coverage"]) <= _COVERAGE_SLACK
    change = (
        this["energy_wh"] / before["energy_wh"] - 1 if comparable and before["energy_wh"] and this["coverage"] else None
    )
    return {"this": this, "last": before, "change": None if change is None else round(change, 4)}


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
