"""The always-on load, and the changes that would save most in a year."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from energy.alerts import wording
from energy.alerts.models import Alert
from energy.detection.outline import Flag
from energy.history import days
from energy.history.buckets import buckets
from energy.history.habits import weekly_habits
from energy.history.meter.loads import always_on_w, meter_among
from energy.money.prices import Outlook, Prices
from energy.money.waste import Waste, waste
from energy.series.spans import DAY_S
from households.kinds import Kind
from households.models import Appliance
from households.roles import Role

LOOK_BACK_S = 30 * DAY_S
YEAR_S = 365 * DAY_S
LEAST_YEARLY_WH = 15_000
_LEAST_EVIDENCE_S = 3 * DAY_S
_MOST_ADVICE = 5
_ALWAYS_ON_CUT, _MOVED_SHARE = 1 / 5, 1 / 10  # assumptions, which the advice states
_UNPLUGGABLE = {Kind.TV, Kind.LAPTOP, Kind.DESKTOP, Kind.LAMP, Kind.FAN, Kind.MICROWAVE, Kind.COFFEE_MAKER}
_MOVABLE = {Kind.DISHWASHER, Kind.WASHING_MACHINE, Kind.DRYER, Kind.WATER_HEATER, Kind.CAR_CHARGER}
_WASTE_ADVICE = {
    "vacancy": "Switch {} off when you leave: it used {} with nobody there.",
    "overrun": "Check why {} runs on: it used {} past its longest run.",
}
_HABIT_ADVICE = {
    "vacancy": "{} is on with nobody there every week, which used {}. Switch it off when you leave, or use a timer.",
    "overrun": "{} runs on every week, which used {} past its longest run. A timer would save that.",
}
_METER_ADVICE = {
    "vacancy": "Switch things off before you go away: the empty home used {} above its resting level in the last year.",
    "unusual": "Find what gets left on: unusual loads used {} in the last year.",
}


@dataclass(frozen=True)
class _Idea:
    appliance: Appliance | None
    kind: str
    advice: str
    yearly_wh: float  # that it saves, or moves to other hours
    gain_per_kwh: float


def always_on(appliances: Sequence[Appliance], prices: Prices, end: int) -> dict[str, Any] | None:
    """Over the 30 days up to `end`. None without a day of readings an hour apart or less."""
    if (power_w := always_on_w(appliances, prices.zone, end - LOOK_BACK_S, end)) is None:
        return None
    return {"power_w": round(power_w, 1), **_yearly(power_w * YEAR_S / 3600, prices.outlook(end - 1).mean)}


def savings(
    appliances: Sequence[Appliance], prices: Prices, end: int, always_on_w: float | None
) -> list[dict[str, Any]]:
    """By money, best first, or by energy where there is no price."""
    year, meter = prices.outlook(end - 1), meter_among(appliances)
    ideas = list(_of_appliances([each for each in appliances if each.role == Role.APPLIANCE], prices, year, end))
    if always_on_w and meter:
        ideas += _of_meter(meter, appliances, prices, year, end)
        ideas.append(_of_always_on(meter, always_on_w, year, end))
    elif always_on_w:
        # The plugs' own advice may be about the same watts.
        rest_wh = always_on_w * YEAR_S / 3600 - sum(idea.yearly_wh for idea in ideas if idea.kind != "shift")
        advice = f"Your appliances always draw {wording.power(always_on_w)}. Switch off a fifth of what is idle."
        ideas.append(_Idea(None, "always_on", advice, rest_wh * _ALWAYS_ON_CUT, year.mean))
    found: list[dict[str, Any]] = [
        {"appliance": idea.appliance and idea.appliance.name, "kind": idea.kind, "advice": idea.advice}
        | _yearly(idea.yearly_wh, idea.gain_per_kwh)
        | ({"yearly_wh": 0} if idea.kind == "shift" else {})
        for idea in ideas
        if _worthwhile(idea, year)
    ]
    found.sort(key=lambda each: (-(each["yearly_cost"] or 0), -each["yearly_wh"]))
    return [each for place, each in enumerate(found) if place < _MOST_ADVICE or each["kind"] in ("always_on", "habit")]


def _worthwhile(idea: _Idea, year: Outlook) -> bool:
    if idea.kind == "shift":
        return idea.yearly_wh * idea.gain_per_kwh >= LEAST_YEARLY_WH * abs(year.mean)
    # A habit raises no alerts, so this is the only place that tells of it.
    return (idea.kind == "habit" or idea.yearly_wh >= LEAST_YEARLY_WH) and not idea.gain_per_kwh < 0


def _of_appliances(plugs: Sequence[Appliance], prices: Prices, year: Outlook, end: int) -> Iterator[_Idea]:
    """Each is scaled to a year from the time, in the last 30 days, for which that appliance has readings."""
    start, ids = end - LOOK_BACK_S, [plug.pk for plug in plugs]
    totals, costs = buckets(ids, np.array([start, end])), prices.of_energy(ids, start, end)
    wasted = {kind: waste(prices, start, end, [kind]) for kind in _WASTE_ADVICE}
    for plug in plugs:
        used_wh, known_s, cost = totals[plug.pk].energy_wh[0], totals[plug.pk].known_s[0], costs[plug.pk]
        if known_s < _LEAST_EVIDENCE_S:
            continue
        scale = YEAR_S / known_s
        habits = weekly_habits(plug, start, end)
        for kind, text in _WASTE_ADVICE.items():
            lost = wasted[kind].get(plug.pk)
            if habit_wh := sum(episode.energy_wh for episode in habits if episode.kind == kind):
                wh = habit_wh + (lost.energy_wh if lost else 0)
                advice = _HABIT_ADVICE[kind].format(plug, wording.energy(wh))
                yield _Idea(plug, "habit", advice, wh * scale, year.mean)
            elif lost and (wh := lost.energy_wh):
                yield _Idea(plug, kind, text.format(plug, wording.energy(wh)), wh * scale, _paid(lost, year))
        if plug.kind in _UNPLUGGABLE and (wh := _standby_wh(plug, start, end)):
            advice = f"Switch {plug} off at the wall: standby used {wording.energy(wh)}."
            yield _Idea(plug, "standby", advice, wh * scale, year.mean)
        if plug.kind in _MOVABLE and cost and used_wh and _varies_by_hour(prices, end):
            gain = 1000 * cost / used_wh - year.cheapest
            yield _Idea(plug, "shift", f"Run {plug} in your cheapest hours.", used_wh * scale, gain)


def _of_meter(
    meter: Appliance, appliances: Sequence[Appliance], prices: Prices, year: Outlook, end: int
) -> Iterator[_Idea]:
    """From the last year as it was read. A holiday does not come every month, so nothing is scaled up."""
    start = end - YEAR_S
    if Alert.objects.filter(channel=meter, kind__in=_METER_ADVICE).during(start, end).exists():
        for kind, text in _METER_ADVICE.items():
            if (lost := waste(prices, start, end, [kind]).get(meter.pk)) and (wh := lost.energy_wh):
                yield _Idea(meter, kind, text.format(wording.energy(wh)), wh, _paid(lost, year))
    if _varies_by_hour(prices, end) and not any(each.kind in _MOVABLE for each in appliances):
        drawn = prices.supposing(prices.in_force(end - 1, end)[0]).charges(appliances, start, end).drawn
        if drawn.priced_cost and (wh := (drawn.total_wh or 0) - drawn.unpriced_wh):
            advice = "Move a tenth of your use, such as washing, hot water or charging, to each day's cheapest hours."
            yield _Idea(meter, "shift", advice, wh * _MOVED_SHARE, 1000 * drawn.priced_cost / wh - year.cheapest)


def _of_always_on(meter: Appliance, power_w: float, year: Outlook, end: int) -> _Idea:
    """Undo a rise that still holds, or else cut the load by a fifth."""
    rises = Alert.objects.filter(channel=meter, kind=Alert.Kind.DRIFT, normal=False).during(end - 7 * DAY_S, end)
    rise_w = min(max((alert.extra_w for alert in rises), default=0), power_w)
    advice = f"Your home draws {wording.power(power_w)} day and night. " + (
        f"Find what added {wording.power(rise_w)} to that."
        if rise_w > power_w * _ALWAYS_ON_CUT
        else "Cut that by a fifth: look for standby, pumps, fans, heating and old fridges."
    )
    return _Idea(meter, "always_on", advice, max(rise_w, power_w * _ALWAYS_ON_CUT) * YEAR_S / 3600, year.mean)


def _varies_by_hour(prices: Prices, end: int) -> bool:
    return any(terms.varies_by_hour for terms in prices.in_force(end - 1, end))


def _paid(lost: Waste, year: Outlook) -> float:
    """The price of a kWh in the hours of this waste."""
    return year.mean if lost.cost is None else 1000 * lost.cost / lost.energy_wh


def _standby_wh(appliance: Appliance, start: int, end: int) -> float:
    """Means are left out: a low one may hide a short run."""
    outline = days.outline(appliance.pk, start, end)
    idle = outline.has(Flag.KNOWN) & ~outline.has(Flag.ON) & ~outline.has(Flag.AVERAGED)
    inside = outline.lengths_within(start, end) / outline.stretches["length_s"]
    return float(outline.stretches["energy_wh"][idle] @ inside[idle])


def _yearly(energy_wh: float, price_per_kwh: float) -> dict[str, Any]:
    cost = None if np.isnan(price_per_kwh) else round(float(energy_wh * price_per_kwh / 1000), 2)
    return {"yearly_wh": round(float(energy_wh)), "yearly_cost": cost}
