"""Settles what kind of number each series is, and then its unit."""

import numpy as np

from energy.readers.meaning.case import MOST_MEAN_W, Case
from energy.readers.meaning.claims import Claim, names_appliance
from energy.readers.meaning.curves import DAY_S, FEWEST_ROWS, HOUR_S, runs_like_a_home
from energy.readers.meaning.evidence import OF_ENERGY
from energy.readers.meaning.setting import setting_of
from energy.readers.meaning.units import ENERGY_UNITS, SCALES
from energy.readers.options import UNITS, Number
from households.kinds import Kind, guess_kind
from households.roles import Role

# The peaks that are ordinary in kilowatts, and that no such appliance reaches in watts by switching on.
_KILOWATT_PEAKS = dict.fromkeys((Kind.KETTLE, Kind.IRON, Kind.MICROWAVE, Kind.COFFEE_MAKER), (0.4, 3.7))
_KILOWATT_PEAKS |= dict.fromkeys((Kind.DISHWASHER, Kind.WASHING_MACHINE), (0.9, 3.7))
_KILOWATT_PEAKS |= dict.fromkeys((Kind.OVEN, Kind.HEATER, Kind.DRYER, Kind.WATER_HEATER), (0.4, 12))
_KILOWATT_PEAKS |= {Kind.AIR_CONDITIONER: (0.4, 8), Kind.MAINS: (0, 25), Kind.FRIDGE: (0, 1), Kind.FREEZER: (0, 1)}
_KILOWATT_PEAKS |= {Kind.CAR_CHARGER: (1.2, 23), Kind.HEAT_PUMP: (0.4, 15)}
_NO_STANDBY = (Kind.KETTLE, Kind.IRON, Kind.MAINS, Kind.FRIDGE, Kind.FREEZER)
_LIGHT_LOADS = (Kind.TV, Kind.LAPTOP, Kind.LAMP, Kind.FAN, Kind.FRIDGE, Kind.FREEZER)
_BILLED = ("use", "import", "export", "delivered", "generation", "register", "tariff")


def settle_numbers(cases: list[Case]) -> None:
    """Tells counters from the energy of each interval. Bare numbers stay open until their role is known."""
    read = [case for case in cases if case.is_read and not case.meaning.certain]
    _take_a_plugs_own_counters(read)
    mixed = len(
        {case.meaning.number in OF_ENERGY for case in read if case.meaning.number or not case.evidence.of_a_hub}
    )
    for case in read:
        _apply_defaults(case, mixed=mixed > 1)
        if not case.meaning.certain and case.meaning.number in (None, Number.ENERGY) and _counts_up(case):
            case.update(number=Number.COUNTER, doubtful=False)
    moving = [case for case in read if case.meaning.number in OF_ENERGY and len(case.known) and np.ptp(case.known)]
    counters = [case for case in moving if case.meaning.number is Number.COUNTER]
    if counters and all(case in counters or _stands_still(case) for case in moving):
        # A register to which hardly anything is booked is a counter like the others.
        for case in filter(_stands_still, read):
            case.update(number=Number.COUNTER)


def _stands_still(case: Case) -> bool:
    if case.meaning.number not in (None, Number.ENERGY) or case.has(Role.APPLIANCE) or case.claim is Claim.UNKNOWN:
        return False
    return bool(len(case.known) and (np.diff(case.known) >= 0).all() and np.ptp(case.known) < case.known[0] / 10)


def settle_units(cases: list[Case]) -> None:
    """Gives a unit to what states none, or a question where watts are impossible or two units are likely."""
    bare = [case for case in cases if case.is_read and not case.meaning.unit and len(case.known)]
    for case in (case for case in bare if case.meaning.doubtful):
        case.ask_unit(f"Nothing says what {case.meaning.title} measures. Which unit is it in?", *UNITS)
    _settle_billed([case for case in bare if case.may_be_billed and not case.has(Role.APPLIANCE)], bare)
    energies = [case for case in bare if case.meaning.number in OF_ENERGY and not case.meaning.unit]
    for case in energies:
        _settle_energy(case, energies)
    powers = [case for case in bare if case.meaning.number not in OF_ENERGY]
    in_watts = any(case.peak > 50 and not case.evidence.of_a_hub for case in powers)
    for case in powers:
        if case.evidence.by_date and case.meaning.number is None:
            case.ask_unit(f"Nothing says what {case.meaning.title} measures. Which unit is it in?", *UNITS)
        elif not in_watts and not case.evidence.live and _too_little_for_watts(case):
            text = f"{case.meaning.name} peaks at {case.peak:.3g}, which is too little for watts. Which unit is it in?"
            case.ask_unit(text, *UNITS)
    for case in cases:
        if case.is_read and case.meaning.number is None and not case.evidence.live:
            case.update(number=Number.POWER)
        if case.has(Role.GRID) and case.meaning.number is Number.POWER and case.step_s >= 900:
            case.update(number=Number.MEAN if setting_of(case.evidence).of_a_utility else Number.POWER)


def _take_a_plugs_own_counters(read: list[Case]) -> None:
    """ "Total" and "Today" beside "Power" are that plug's energy."""
    if any(case.meaning.unnamed and case.meaning.number is Number.POWER for case in read):
        for case in read:
            if case.words.is_one("total", "period") and case.meaning.number is not Number.POWER:
                case.claim = Claim.UNNAMED
                case.update(number=Number.ENERGY, unnamed=True)


def _apply_defaults(case: Case, *, mixed: bool) -> None:
    """In a `mixed` file, with both power and energy, `--unit` and `--counter` each apply to their own sort."""
    meaning, unit = case.meaning, case.evidence.default_unit
    of_energy = meaning.number in OF_ENERGY
    if unit and not meaning.unit and (not mixed or of_energy == (unit in ENERGY_UNITS) or _is_a_bills(case)):
        meaning = meaning.with_unit(unit)
    if case.evidence.default_counter and (
        meaning.unit in ENERGY_UNITS or not mixed or (of_energy and not meaning.unit)
    ):
        meaning = meaning.with_number(Number.COUNTER)
    case.meaning = meaning


def _is_a_bills(case: Case) -> bool:
    return case.meaning.number is None and case.may_be_billed and case.words.has(*_BILLED)


def _counts_up(case: Case) -> bool:
    meaning, evidence = case.meaning, case.evidence
    if meaning.number and (evidence.of_a_hub or evidence.live):
        return True  # a source that reports changes has no intervals to give energy for
    presumed_power = evidence.stated and evidence.stated.number is Number.POWER and not evidence.of_a_hub
    if evidence.at_ms is None or evidence.values is None or (not meaning.number and presumed_power):
        return False
    values, steps = case.known, np.diff(case.known)
    rises, falls = int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))
    if (
        evidence.has_ends
        and not case.words.has("counter")
        and (falls or values.min(initial=np.inf) < 20 * steps.max(initial=0))
    ):
        return False
    if (
        not meaning.number
        and len(np.unique(steps[:200])) < 3
        and values.min(initial=np.inf) < 1000
        and not case.words.has(*_BILLED)
    ):
        return False  # an even ramp of watts
    if _is_too_small_for_a_meters_counter(case):
        return False
    if rises >= 20 and falls <= rises / 15:
        return True
    if falls and rises >= 4 * falls and _starts_anew_each_day(case):
        return True
    if falls >= max(rises, 1) or not len(steps):
        return False
    daily_total = case.words.has("period") and "interval" not in str(case.words) and case.step_s < HOUR_S and not falls
    if meaning.number and (case.words.has("counter") or (daily_total and rises > 3)):
        return True
    creeps = not falls and rises > 1 and len(values) >= FEWEST_ROWS and steps.max() <= values.mean() / 4
    if creeps or not meaning.unit:
        return bool(creeps) and not (meaning.number is None and case.has(Role.APPLIANCE))
    # As energy used in each interval, even the middling row would be more than a home draws.
    return bool(np.median(values) * SCALES[meaning.unit] > 2 * MOST_MEAN_W * case.step_s / HOUR_S)


def _is_too_small_for_a_meters_counter(case: Case) -> bool:
    """Whether a utility's numbers are ordinary for each interval, and would count next to nothing as a counter."""
    if not setting_of(case.evidence).of_a_utility or case.words.has("counter") or not len(case.known):
        return False
    scale, hours = SCALES[case.meaning.unit or "kWh"], case.step_s / HOUR_S
    return bool(case.peak * scale < MOST_MEAN_W * hours and np.ptp(case.known) * scale < 20 * hours * len(case.known))


def _starts_anew_each_day(case: Case) -> bool:
    falls = np.flatnonzero(np.diff(case.known) < 0)
    days = np.diff(case.known_at_ms[falls + 1]) / (DAY_S * 1000)
    to_nothing = np.median(case.known[falls + 1] / np.maximum(case.known[falls], 1e-9)) < 0.15
    daily = abs(np.median(days) - 1) < 0.1 if len(days) else case.words.has("period")
    return bool(to_nothing and daily and case.step_s <= HOUR_S)


def _settle_billed(billed: list[Case], bare: list[Case]) -> None:
    """The bare numbers of a meter share one unit. They are energy if they are a day's, or too small for watts."""
    if not billed:
        return
    first = max(billed, key=lambda case: np.abs(case.known).mean())
    mean, step_s = np.abs(first.known).mean(), first.step_s
    as_kwh_w = mean * 1000 * HOUR_S / step_s
    of_a_utility = setting_of(first.evidence).of_a_utility or first.evidence.has_ends
    worded = first.meaning.unnamed or any(case.words.has(*_BILLED) for case in billed if not case.feeds)
    if step_s > 0.9 * DAY_S and (worded or of_a_utility or first.evidence.by_date):
        unit = "kWh" if as_kwh_w <= MOST_MEAN_W / 2 else "Wh"
    elif mean <= 15 and all(case.peak <= 50 for case in bare if case.meaning.number is None):
        # Kilowatts would give another total, unless the step is an hour, and inverters give those as often.
        only_energy = step_s == HOUR_S or all(case.has(Role.GRID) for case in billed)
        likely = of_a_utility or (worded and len(first.known) >= 12)
        if not (likely and only_energy and 20 <= as_kwh_w <= 15_000):
            return
        unit = "kWh"
    else:
        if step_s != HOUR_S and (of_a_utility or (first.meaning.unnamed and first.words.has("use"))):
            first.ask_unit(f"{first.meaning.title} has no unit, and may be power or energy. Which is it in?", "W", "Wh")
        return
    for case in billed:
        case.update(unit=unit, number=Number.ENERGY)


def _settle_energy(case: Case, energies: list[Case]) -> None:
    """The unit is settled where the other one would mean next to no power, or more than such a thing draws."""
    text = f"{case.meaning.title} is energy, with no unit. Which is it in?"
    if case.has(Role.APPLIANCE):
        unit = _appliances_energy_unit(case)
    else:
        alike = [
            each for each in energies if each.meaning.device == case.meaning.device and not each.has(Role.APPLIANCE)
        ]
        per_hour = max(map(_per_hour, alike))
        unit = "kWh" if per_hour <= 15 else "Wh" if per_hour * 1000 > MOST_MEAN_W else None
    if unit and (case.curve or not case.evidence.live):
        case.update(unit=unit)
    elif not case.evidence.live:
        case.ask_unit(text, "Wh", "kWh")


def _per_hour(case: Case) -> float:
    return abs(curve.mean_w) / curve.scale if (curve := case.curve) else 0


def _appliances_energy_unit(case: Case) -> str | None:
    """A steady 0.8 an hour is standby in Wh, or a heater in kWh. Only a load that rests is surely the latter."""
    per_hour, curve, kind = _per_hour(case), case.curve, _kind(case)
    if per_hour * 1000 > MOST_MEAN_W or (kind in _LIGHT_LOADS and per_hour > 0.6):
        return "Wh"
    if curve is None or per_hour <= 0.1:
        return "kWh"
    whole_numbers = not (case.known % 1).any()
    starts = np.linspace(curve.edges_s[0], curve.edges_s[-1], min(int(curve.span_s // HOUR_S), 500) + 2)
    rests = np.mean(curve.watts(starts[:-1], starts[1:]) < 0.2 * curve.mean_w) >= 0.25
    one_run = curve.span_s <= 6 * HOUR_S and kind is not Kind.OTHER
    return "kWh" if per_hour <= 1 and not whole_numbers and (rests or one_run) else None


def _too_little_for_watts(case: Case) -> bool:
    kind = _kind(case) if case.has(Role.APPLIANCE) else Kind.MAINS
    low, high = _KILOWATT_PEAKS.get(kind, (0, 0))
    if low < case.peak <= high and (kind in _NO_STANDBY or case.known.min() < case.peak / 10):
        return True
    if case.meaning.number or not 0 < case.peak <= 25:
        return False
    if case.words.has("use") and not case.words.has("power") and not case.words.without("use", "filler", "electricity"):
        return True
    # In another language, perhaps, a meter's kilowatt-hours.
    curve = case.curve
    if (
        not (curve and case.may_be_billed)
        or names_appliance(case.words)
        or not (case.words.unknown or case.meaning.unnamed)
    ):
        return False
    like_a_meter = curve.mean_w <= MOST_MEAN_W / 2 and runs_like_a_home(curve, strictly=True)
    return like_a_meter or case.evidence.has_ends or (case.rests_at_night and not case.words.has("place", "plug"))


def _kind(case: Case) -> Kind:
    return case.evidence.known_kind or case.meaning.kind or guess_kind(case.meaning.name)
