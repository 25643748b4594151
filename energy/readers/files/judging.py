"""What a column's values say of it where its title is silent, and the questions that remain."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from energy.readers.files.counters import rises_and_falls
from energy.readers.files.layout import Column
from energy.readers.files.series import Series
from energy.readers.options import UNITS, Number, Options
from energy.readers.readings import PLAUSIBLE_POWER_W
from energy.readers.titles import says_counter
from households.kinds import Kind, guess_kind
from households.refusal import Question, Refusal

# The peaks that are ordinary in kilowatts, and that no such appliance reaches in watts by switching on.
_KILOWATT_PEAKS = dict.fromkeys((Kind.KETTLE, Kind.IRON, Kind.MICROWAVE, Kind.COFFEE_MAKER), (0.4, 3.7))
_KILOWATT_PEAKS |= dict.fromkeys((Kind.DISHWASHER, Kind.WASHING_MACHINE), (0.9, 3.7))
_KILOWATT_PEAKS |= dict.fromkeys((Kind.OVEN, Kind.HEATER, Kind.DRYER, Kind.WATER_HEATER), (0.4, 12))
_KILOWATT_PEAKS |= {Kind.AIR_CONDITIONER: (0.4, 8), Kind.MAINS: (0, 25), Kind.FRIDGE: (0, 1), Kind.FREEZER: (0, 1)}
_NO_STANDBY = (Kind.KETTLE, Kind.IRON, Kind.MAINS, Kind.FRIDGE, Kind.FREEZER)


def judged(column: Column, series: Series, *, changes_only: bool) -> Column:
    """With its kind of number. A change-only source has no intervals to give energy for."""
    if column.certain or column.number not in (None, Number.ENERGY):
        return column
    if (changes_only and column.number) or (series.end_ms is None and _counts_up(column, series)):
        return replace(column, number=Number.COUNTER, doubtful=False)
    return replace(column, number=column.number or Number.POWER)


def _kind_of(column: Column, options: Options) -> Kind:
    known = {name.casefold(): kind for name, kind in options.kinds.items()}.get(column.name.casefold())
    return Kind(known) if known else column.kind or guess_kind(column.name)


def check_watts(ranges: Mapping[Column, tuple[float, float]], options: Options, *, one_unit: bool) -> None:
    """Asks if a column with no unit can only be kilowatts. `ranges` has each one's least and greatest value."""
    if one_unit and any(peak > 50 for _, peak in ranges.values()):
        return
    for column, (least, peak) in ranges.items():
        kind = _kind_of(column, options)
        low, high = _KILOWATT_PEAKS.get(kind, (0, 0))
        of_a_bill = column.unnamed and peak <= 25 and re.search("usage|consumption|verbr", column.title, re.I)
        if of_a_bill or (low < peak <= high and (kind in _NO_STANDBY or least < peak / 10)):
            text = f"{column.name} peaks at {peak:.3g}, which is too little for watts. Which unit is it in?"
            raise Question(text, "unit", UNITS)


def check_repeats(series: Series, ordered: Series) -> None:
    """Refuses a table whose rows mostly contradict each other, since keeping the last of each would lose the rest."""
    if len(ordered) > 1 and np.median(np.diff(ordered.at_ms)) < 10_000:
        return  # read more often than its stamps can show
    kept = ordered.values[np.searchsorted(ordered.at_ms, series.at_ms)]
    lost = (series.values < kept) | (series.values > kept)
    # A load that is mostly off agrees with itself in most rows, however many of them have run together.
    run_together = np.count_nonzero(np.diff(series.at_ms) == 0) > 0.6 * len(series)
    if np.count_nonzero(lost) > max(3, 0 if run_together else len(series) / 4):
        raise Refusal(
            f"Row {series.rows[lost][0]} and many others share their time with rows that have other values. "
            "Part of the time is missing, as when a spreadsheet saves it without its seconds, "
            "or a column named appliance that tells them apart."
        )


def _counts_up(column: Column, series: Series) -> bool:
    series = series.known()
    rises, falls = rises_and_falls(series.values)
    if rises >= 20 and falls <= rises / 15:
        return True
    if column.number is not Number.ENERGY or falls >= rises:
        return False
    creeps = not falls and rises > 1 and len(series) >= 8 and np.diff(series.values).max() <= series.values.mean() / 4
    if creeps or says_counter(column.title):
        return True
    if not column.unit:
        return False
    # As energy used in each interval, even the middling row would be more than a home draws.
    step_h = np.median(np.diff(series.at_ms)) / 3_600_000
    return bool(np.median(series.values) * (1000 if column.unit == "kWh" else 1) > 2 * PLAUSIBLE_POWER_W * step_h)


def energy_unit(column: Column, series: Series, options: Options) -> str:
    """The unit is settled where the other one would mean next to no power, or more than a home draws."""
    series = series.known()
    hours = np.ptp(series.at_ms) / 3_600_000
    used = series.values
    if column.number is Number.COUNTER:
        # The largest steps, one for each fall, may be returns from a glitch.
        rises, falls = rises_and_falls(used)
        used = np.sort(np.diff(used))[::-1][falls:rises]
    per_hour = used.sum() / hours if hours else np.nan
    if per_hour <= (15 if _kind_of(column, options) is Kind.MAINS else 1):
        return "kWh"
    if per_hour * 1000 > PLAUSIBLE_POWER_W:
        return "Wh"
    raise Question(f"{column.title} is energy, with no unit. Which is it in?", "unit", ("Wh", "kWh"))
