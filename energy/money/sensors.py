"""Market prices from a hub's sensor. Each value holds until the next."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction

from energy.history.days import QUARTER_S
from energy.money import market
from energy.money.importing import Answers, per_kwh
from energy.money.models import PriceSensor
from energy.readers.prices.series import DEAREST, PriceSeries
from energy.readers.prices.units import unit_in
from households.models import Household
from households.refusal import Question, Refusal

MOST_SENSORS = 50
# A hub says nothing while a price stays the same, and also when its source of prices has failed.
HOLD_S = 4 * 3600
_CLOCK_SLACK_S = 60


@transaction.atomic
def take(
    household: Household,
    entity: str,
    unit: str,
    stamps_s: Sequence[float],
    values: Sequence[float],
    *,
    hold_s: int = HOLD_S,
) -> None:
    """Note a sensor so that it can be chosen, and store its values if it has been. None holds beyond `hold_s`."""
    usable = ((int(at), float(value)) for at, value in zip(stamps_s, values, strict=True) if abs(value) < DEAREST)
    if not (readings := sorted(usable)):
        return
    sensor = household.price_sensors.filter(entity=entity).first()
    if sensor is None:
        if household.price_sensors.count() >= MOST_SENSORS:
            return
        first = {"unit": unit, "last_s": 0, "last_value": 0}
        sensor, _ = household.price_sensors.get_or_create(entity=entity, defaults=first)
    late = readings[-1][0] < sensor.last_s
    if not late:
        sensor.unit, (sensor.last_s, sensor.last_value) = unit, readings[-1]
    if sensor.chosen:
        try:
            _store(sensor, readings, hold_s, QUARTER_S if late else hold_s)
        except Refusal:  # The household's currency or the sensor's unit has changed.
            sensor.chosen = False
    sensor.save()


@transaction.atomic
def choose(household: Household, sensor: PriceSensor | None) -> None:
    """Take market prices from this sensor from its latest value on, or from none."""
    household.price_sensors.update(chosen=False)
    if sensor:
        household.price_sensors.filter(pk=sensor.pk).update(chosen=True)
        _store(sensor, [(sensor.last_s, sensor.last_value)], HOLD_S, HOLD_S)


def _store(sensor: PriceSensor, readings: list[tuple[int, float]], hold_s: int, last_hold_s: int) -> None:
    """A price is announced a moment after its quarter hour has begun, so it counts from that start."""
    by_quarter = {(at + _CLOCK_SLACK_S) // QUARTER_S * QUARTER_S: value for at, value in readings}
    starts_s = np.array(list(by_quarter))
    ends_s = np.append(starts_s[:-1] + hold_s, starts_s[-1] + last_hold_s)
    series = PriceSeries.of(starts_s, np.array(list(by_quarter.values())), unit_in(sensor.unit), ends_s)
    try:
        market.add_live(sensor.household, per_kwh(sensor.household, series, Answers(confirm=True))[0])
    except Question:
        raise Refusal(f"{sensor} gives {sensor.unit}, which is not in the household's currency.") from None
