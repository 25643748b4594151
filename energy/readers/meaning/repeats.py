"""Chooses among series that measure the same thing, so that each watt is counted once, and finds their signs."""

import re
from collections import defaultdict
from itertools import product

import numpy as np

from energy.readers.meaning import curves
from energy.readers.meaning.case import SAME_AS_ANOTHER, Case, curves_of, having
from energy.readers.meaning.claims import less_phase
from energy.readers.meaning.evidence import OF_ENERGY
from energy.readers.meaning.setting import setting_of
from energy.readers.meaning.words import words_in
from energy.readers.options import Number
from households.roles import Flow, Role

# One way to read a channel: a series, or the phases or registers that add up to it.
Reading = list[Case]


def ignore_repeats(cases: list[Case]) -> None:
    groups: dict[tuple[object, ...], list[Case]] = defaultdict(list)
    appliances = {case.meaning.device for case in having(cases, Role.APPLIANCE) if len(case.known)}
    for case in (case for case in cases if case.is_read and case.meaning.role):
        meaning = case.meaning
        if case.has(Role.APPLIANCE) and less_phase(meaning.device) in appliances - {meaning.device}:
            case.ignore(SAME_AS_ANOTHER)
            continue
        apart = case.has(Role.APPLIANCE) or meaning.chosen or bool(case.evidence.stated and case.evidence.stated.name)
        groups[meaning.role, meaning.device if apart else None, case.evidence.meter_id].append(case)
    with_battery = any(case.has(Role.BATTERY) for case in cases)
    for group in groups.values():
        filled = [case for case in group if len(case.known)] or group
        feeding = _kept([case for case in filled if case.feeds], with_battery=with_battery)
        drawing = _kept([case for case in filled if not case.feeds], with_battery=with_battery, fed=bool(feeding))
        if any(map(_is_two_way, drawing)) and not group[0].has(Role.APPLIANCE):
            feeding = []
        for case in filled:
            if case not in feeding + drawing:
                case.ignore(SAME_AS_ANOTHER)
            elif feeding and case.meaning.flow is Flow.BOTH and not case.has(Role.APPLIANCE):
                case.update(flow=Flow.DRAWS)
        _find_two_way(feeding, drawing)


def _is_two_way(case: Case) -> bool:
    return case.meaning.flow is Flow.BOTH and (case.meaning.net or bool((case.known < -0.02 * case.peak).any()))


def _find_two_way(feeding: list[Case], drawing: list[Case]) -> None:
    """A lone "feed-in" or "discharge" that goes both ways is a net flow, counted the other way round."""
    for case in feeding if not drawing else []:
        rate = case.meaning.number is not Number.COUNTER and not case.has(Role.APPLIANCE) and len(case.known)
        if rate and min(np.mean(case.known > 0.02 * case.peak), np.mean(case.known < -0.02 * case.peak)) > 0.05:
            case.update(flow=Flow.BOTH, inverted=True)


def _kept(side: list[Case], *, with_battery: bool, fed: bool = False) -> list[Case]:
    """The best reading, and any other that is of a separate supply."""
    readings = sorted(_readings(side), key=lambda reading: _rank(reading, side, with_battery=with_battery, fed=fed))
    kept = readings[:1]
    for reading in readings[1:]:
        if _is_another_register(reading, kept[0]):
            for case in (*kept[0], *reading):
                case.update(part="tariff", device=kept[0][0].meaning.device)
            kept[0] = kept[0] + reading
        elif all(_is_separate(reading, each) for each in kept):
            if reading[0].meaning.device in [each[0].meaning.device for each in kept]:
                for case in reading:
                    case.update(device=reading[0].meaning.title.casefold())
            kept.append(reading)
    return [case for reading in kept for case in reading]


def _readings(side: list[Case]) -> list[Reading]:
    found: dict[object, Reading] = defaultdict(list)
    for case in sorted(side, key=lambda case: (-len(case.known) * (not case.meaning.part), len(case.meaning.title))):
        meaning = case.meaning
        # The rows of one device that come in different units are stretches of one series.
        parts = found[meaning.device, meaning.part or case.evidence.title, meaning.number, meaning.net]
        told_apart = meaning.part and (meaning.chosen or not (meaning.phase or meaning.register))
        if told_apart or _which(case) not in map(_which, parts):
            parts.append(case)
        elif not meaning.part:
            found[case].append(case)  # a second column of one title
    return [_less_their_sum(sorted(parts, key=side.index)) for parts in found.values()]


def _which(case: Case) -> object:
    return (case.meaning.phase, case.meaning.register) if case.meaning.part else case.meaning.unit


def _less_their_sum(parts: Reading) -> Reading:
    registers = [case for case in parts if case.meaning.register and case.curve]
    for case in registers if len(registers) > 2 else []:
        others = [each for each in registers if each is not case]
        if curves.addends(curves_of([case])[0], curves_of(others)):
            return [each for each in parts if each is not case]
    return parts


def _rank(reading: Reading, side: list[Case], *, with_battery: bool, fed: bool) -> tuple[object, ...]:
    """Lower is better."""
    first = reading[0]
    meaning, words = first.meaning, first.words
    # A meter's power at long steps may be one sample of each, while its energy is exact.
    exact = not first.has(Role.APPLIANCE) and first.step_s >= 900 and not first.evidence.of_a_hub
    order = (Number.ENERGY, Number.COUNTER) if exact else (Number.POWER, Number.MEAN, Number.ENERGY)
    peers = [case for case in side if not case.evidence.of_a_hub]
    return (
        not first.evidence.by_person,
        meaning.part is not None and len(reading) == 1 and not meaning.chosen,
        len(reading) == 1 and bool(peers) and 2 * len(first.known) < max(len(case.known) for case in peers),
        not any(case.peak for case in reading),
        meaning.question is not None,
        not first.has(Role.APPLIANCE) and words.unknown and not first.evidence.of_a_hub,
        # A hybrid inverter's output holds its battery's. Any other's is what is left of its panels' after losses.
        first.has(Role.SOLAR) and (not words.has("solar") if with_battery else words.has("direct")),
        first.has(Role.SOLAR) and words.has("number"),
        not fed and not _is_two_way(first) and any(map(_is_two_way, side)),
        order.index(meaning.number) if meaning.number in order else len(order),
        _is_two_way(first),
        meaning.part is not None,
        words.has("period"),
        len(meaning.title),
    )


def _is_another_register(reading: Reading, best: Reading) -> bool:
    """A series that is often below the registers beside it is not their total, but the general register."""
    whole = best[0]
    if whole.meaning.part or whole.words.has("total") or not reading[0].meaning.register or _is_two_way(whole):
        return False
    found = curves_of([whole, *reading])
    if whole.meaning.number is not reading[0].meaning.number or len(found) <= len(reading):
        return False
    rows = np.abs(np.nan_to_num(curves.together(found)))
    return "controlled" in reading[0].meaning.register or bool(np.mean(rows[:, 1:].sum(1) > 1.1 * rows[:, 0]) > 0.05)


def _is_separate(reading: Reading, kept: Reading) -> bool:
    """Whether a reading is of another meter, array or battery. Asks where it is a meter's and nothing tells."""
    own, other = reading[0], kept[0]
    by_person = own.evidence.by_person and other.evidence.by_person
    same_sort = (own.meaning.number in OF_ENERGY, _is_two_way(own)) == (
        other.meaning.number in OF_ENERGY,
        _is_two_way(other),
    )
    ours, theirs = curves_of(reading), curves_of(kept)
    ratio = curves.mean_ratio(ours, theirs) if ours and theirs else 1
    if not ratio or own.has(Role.APPLIANCE) or (other.evidence.by_person and not by_person):
        return False
    first, second = (words_in(case.meaning.device) for case in (own, other))
    numbers = {str(words.only("number")) for words in (first, second)}
    numbered = len(numbers) == 2 and all(re.fullmatch(r"[\d ]+|[a-d]", number) for number in numbers)
    if numbered and str(first.without("number")) == str(second.without("number")):
        # A utility may number its registers of export after those of import.
        if own.words.has("use") and setting_of(own.evidence).of_a_utility and str(first.only("number")) in ("3", "4"):
            own.ask_role(f"Is {own.meaning.title} drawn or exported?", "import", "export", "ignored")
        return True
    places = str(first.only("place", "side")), str(second.only("place", "side"))
    if own.has(Role.SOLAR) and all(places) and places[0] != places[1]:
        return True
    titles = {re.sub(r" \d+$", "", case.meaning.title) for case in (own, other)}
    if own.has(Role.SOLAR) and len(titles) == 1 and own.evidence.beside.count(*titles) > 1 and ratio != 1:
        return True  # a log has the same columns for each inverter
    if abs(ratio - 1) < (0.12 if own.has(Role.SOLAR) else 0.05) and not (by_person and same_sort and ratio != 1):
        return False
    if by_person or (own.has(Role.SOLAR) and first.unknown and second.unknown and str(first) != str(second)):
        return by_person or same_sort
    is_a_share = ratio < 1 and (own.meaning.part or (first.unknown and not second.unknown))
    counter_and_use = own.meaning.number is not other.meaning.number
    if own.has(Role.GRID) and same_sort and not is_a_share and not counter_and_use and not own.evidence.of_a_hub:
        text = f"{own.meaning.title} differs from {other.meaning.title}. What does it measure?"
        text += " If they are two meters, give each its role."
        own.ask_role(text, "export" if own.feeds else "import", "solar", "home", "appliance", "ignored")
        return True
    return False


def settle_signs(cases: list[Case]) -> None:
    """Turns round a net meter or a battery where the home's balance holds only that way."""
    supplies = [case for case in cases if case.meaning.role in (Role.GRID, Role.SOLAR, Role.BATTERY) and case.curve]
    two_way = [case for case in supplies if case.meaning.flow is Flow.BOTH and not case.has(Role.SOLAR)]
    two_way = [case for case in two_way if (case.known < 0).any() and not case.meaning.inverted]
    homes = [case for case in cases if case.has(Role.HOME) and case.curve]
    if not two_way or len(supplies) + len(homes) < 2:
        return
    rows = curves.together(curves_of(supplies + homes))
    rows = np.nan_to_num(rows[np.isnan(rows).sum(axis=1) <= sum(bool(case.meaning.register) for case in supplies)])
    if len(rows) < curves.FEWEST_ROWS:
        return
    flows = {case: _into_the_home(case, rows[:, place]) for place, case in enumerate(supplies)}
    used = np.abs(rows[:, len(supplies) :]).sum(axis=1)

    def misfit(turned: tuple[Role, ...]) -> float:
        supplied = sum(
            -flow if case in two_way and case.meaning.role in turned else flow for case, flow in flows.items()
        )
        return float(np.abs(supplied - used).sum() if homes else -np.minimum(supplied, 0).sum())

    # A meter that is read rightly falls as the sun rises, whatever else the file leaves out.
    sun, drawn = (
        sum((flows[case] for case in having(supplies, role)), np.zeros(len(rows))) for role in (Role.SOLAR, Role.GRID)
    )
    if not having(supplies, Role.GRID):
        # With no meter nothing has to balance, but a battery charges from what is spare and covers what is lacking.
        given, spare = np.sum([flows[case] for case in two_way], axis=0), sun - used
        if homes and sun.any() and np.ptp(given) and np.ptp(spare) and np.corrcoef(given, spare)[0, 1] > 0.5:
            for case in two_way:
                case.update(inverted=True)
        return
    may_turn = (sun - sun.mean()) @ drawn > 0 if sun.any() else bool(homes)
    ways = [
        tuple(filter(None, roles)) for roles in product((None, Role.GRID)[: 1 + int(may_turn)], (None, Role.BATTERY))
    ]
    best = min(ways, key=misfit)
    if 3 * misfit(best) < misfit(()):
        for case in two_way:
            case.update(inverted=case.meaning.role in best)


def _into_the_home(case: Case, watts: curves.Floats) -> curves.Floats:
    if case.has(Role.SOLAR):
        return np.abs(watts)
    drawn = {Flow.DRAWS: np.abs(watts), Flow.FEEDS: -np.abs(watts)}.get(case.meaning.flow, watts)
    return -drawn if case.has(Role.BATTERY) != case.meaning.inverted else drawn
