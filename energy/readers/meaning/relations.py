"""Settles roles by the numbers alone: sums, the home's balance, and the shape of the day."""

from itertools import combinations, product

import numpy as np

from energy.readers.meaning import curves
from energy.readers.meaning.case import SAME_AS_ANOTHER, Case, alike, claiming, curves_of, gives_way, having, imports
from energy.readers.meaning.claims import Claim, names_appliance
from energy.readers.meaning.evidence import OF_ENERGY
from energy.readers.meaning.setting import setting_of
from energy.readers.options import Number
from households.roles import Flow, Role

_CHOICES = ("import", "export", "solar", "home", "appliance", "ignored")
_TWO_WAY_CHOICES = ("grid", "battery", "solar", "appliance", "ignored")
_MOST_COMPARED = 40


def find_sums(cases: list[Case]) -> None:
    """A running sum of another series repeats it. A sum of others is their whole."""
    open_ = [case for case in cases if case.claim is not Claim.ROLE or case.words.has("circuit", "place")]
    if len(cases) > _MOST_COMPARED or len(cases) < 2 or cases[0].evidence.live:
        return
    for case in open_:
        others = [each for each in cases if each is not case and each.is_read and each.curve]
        if not (curve := case.curve) or not others:
            continue
        if case.meaning.number is Number.COUNTER and case.claim in (Claim.UNKNOWN, Claim.UNNAMED):
            rates = [each for each in others if each.meaning.number is not Number.COUNTER]
            if any(curves.counts(curve, each) for each in curves_of(rates)):
                case.ignore("it is the running sum of another column")
                continue
        if case.claim is Claim.UNKNOWN and _repeats_the_sun(curve, curves_of(having(others, Role.SOLAR))):
            case.ignore(SAME_AS_ANOTHER)
            continue
        parts = [others[place] for place in curves.addends(curve, curves_of(others))]
        if parts and not any(part.meaning.part_of for part in parts):
            _take_as_whole(case, parts, cases)


def _repeats_the_sun(curve: curves.Curve, solar: list[curves.Curve]) -> bool:
    """Whether a curve is the sum of the inverters beside it, even if there is only one."""
    rows = np.abs(curves.known_together([curve, *solar]))
    return bool(solar) and curves.agree(rows[:, 0], rows[:, 1:].sum(axis=1))


def _take_as_whole(whole: Case, parts: list[Case], cases: list[Case]) -> None:
    sorts = {(part.meaning.role, part.meaning.flow) for part in parts}
    role, flow = next(iter(sorts))
    unknown = all(part.claim is Claim.UNKNOWN for part in parts)
    if len(sorts) == 1 and role not in (None, Role.APPLIANCE) and not whole.has(Role.APPLIANCE):
        whole.settle(role, flow, device=parts[0].meaning.device)
        repeats = True
    elif not all(part.has(Role.APPLIANCE) or part.claim is Claim.UNKNOWN for part in parts):
        return
    elif any(part.claim is Claim.UNKNOWN and part.is_sunny for part in parts):
        repeats = whole.is_sunny
    elif unknown and whole.meaning.number in OF_ENERGY and curves.take_turns(curves_of(parts)):
        repeats = True  # its registers
    else:
        repeats = False
        _take_as_circuit(whole, parts, cases)
    for part in parts if repeats else []:
        part.ignore(SAME_AS_ANOTHER)


def _take_as_circuit(whole: Case, parts: list[Case], cases: list[Case]) -> None:
    is_circuit = whole.has(Role.APPLIANCE) or whole.claim is Claim.UNKNOWN
    for part in parts:
        part.settle(Role.APPLIANCE, part_of=whole.meaning.name if is_circuit else None)
    if is_circuit:
        whole.settle(Role.APPLIANCE)
    elif imports(cases) and not whole.words.has("house"):
        whole.ignore("it is the sum of other columns")
    else:
        whole.claim = Claim.WHOLE


def find_balance(cases: list[Case]) -> None:
    """Import and generation equal use and export, whatever their titles. Those two that rest at night are the sun's."""
    unknown = [case for case in claiming(cases, Claim.UNKNOWN) if case.curve]
    fours = [case for case in cases if case.curve and not case.has(Role.APPLIANCE) and not case.has(Role.BATTERY)]
    if not unknown or not 4 <= len(fours) <= 8:
        return
    rows = np.abs(curves.known_together(curves_of(fours)))
    live = [place for place in range(len(fours)) if rows[:, place].any()]
    for left, right in combinations(combinations(live, 2), 2):
        four = [fours[place] for place in (*left, *right)]
        balanced = len({*left, *right}) == 4 and curves.agree(rows[:, left].sum(1), rows[:, right].sum(1), 0.01)
        if balanced and (open_ := [case for case in four if case in unknown]):
            sunny = sorted(
                (case for case in four if case.rests_at_night), key=lambda case: rows[:, fours.index(case)].sum()
            )
            if len(sunny) != 2 or (sunny[0] in four[:2]) == (sunny[1] in four[:2]):
                for case in open_:
                    case.ask_role(f"{case.meaning.title} balances other columns. What does it measure?", *_CHOICES)
                return
            export, solar = sunny
            drawn = four[four.index(solar) ^ 1]
            roles = {drawn: (Role.GRID, Flow.DRAWS), export: (Role.GRID, Flow.FEEDS), solar: (Role.SOLAR, None)}
            for case in open_:
                case.settle(*roles.get(case, (Role.HOME, None)))
            return


def judge_unknown_titles(cases: list[Case]) -> None:
    """A title in unknown words is an appliance's, unless its numbers or its setting are a supply's."""
    unknown = claiming(cases, Claim.UNKNOWN)
    if not unknown:
        return
    evidence, listed = unknown[0].evidence, bool(having(cases, Role.APPLIANCE))
    billed = setting_of(evidence).of_a_utility and not listed
    for case in unknown:
        if case.is_sunny:
            case.claim = Claim.GENERATION
    used = [case for case in claiming(unknown, Claim.UNKNOWN) if case.words.has("use") and not case.words.has("solar")]
    # "Usage" among unknown words is still the home's, where the table has nothing else that it could be.
    alone = len(used) == len(unknown) and all(
        case.meaning.number in OF_ENERGY and not case.evidence.shown for case in used
    )
    if (
        len({case.meaning.device for case in used}) == 1
        and (billed or alone)
        and not (evidence.live or evidence.of_a_hub or listed)
    ):
        for case in used:
            case.claim = Claim.USE
    sunny, unknown = claiming(unknown, Claim.GENERATION), claiming(unknown, Claim.UNKNOWN)
    metered = bool(imports(cases) or claiming(cases, Claim.WHOLE, Claim.USE, Claim.DELIVERED))
    if evidence.live:
        _ask([case for case in unknown if case.meaning.part or case.goes_both_ways or case.words.has("clamp")])
    elif not metered and _take_as_phases(unknown):
        return
    elif not evidence.of_a_hub and (billed or not listed):
        suspects = [case for case in unknown if case.meaning.number in OF_ENERGY or billed or sunny]
        _judge_suspects(suspects, cases, billed=billed, metered=metered)


def _take_as_phases(unknown: list[Case]) -> bool:
    """The phases of one nameless device that run like a home are its meter's."""
    phases = [case for case in unknown if case.meaning.phase]
    if len({case.meaning.device for case in phases}) != 1 or not any(map(curves.runs_like_a_home, curves_of(phases))):
        return False
    for case in unknown:
        if case.meaning.device == phases[0].meaning.device:
            case.settle(Role.GRID)
    return True


def _judge_suspects(suspects: list[Case], cases: list[Case], *, billed: bool, metered: bool) -> None:
    """A table of energy that names no appliance may be a utility's, in a language that the vocabulary lacks."""
    generation = claiming(cases, Claim.GENERATION) + having(cases, Role.GRID, Flow.FEEDS)
    if not metered and len(curves_of(suspects)) > 1 and curves.take_turns(curves_of(suspects)):
        if any(case.rests_at_night for case in suspects):
            _ask(suspects)  # a day tariff, or export
            return
        for case in suspects:
            case.settle(Role.GRID, Flow.DRAWS, device="", part="tariff", register=case.meaning.name)
    elif not metered and len(suspects) == 1:
        yields = any(gives_way(suspects, each) for each in generation)
        if billed or yields or having(cases, Role.GRID) or suspects[0].runs_like_a_home(strictly=True):
            suspects[0].claim = Claim.USE
        elif any(not case.evidence.stated_role and case.words.has("generation", "inverter") for case in cases):
            _ask(suspects)  # a solar portal lists no appliances
    elif billed:
        _ask([case for case in suspects if case.peak and (case.meaning.unit or not metered)])
    elif not metered or any(case.evidence.by_person for case in cases):
        large = [
            case for case in suspects if (curve := case.curve) and np.abs(curve.sample_w).mean() >= curves.LEAST_HOME_W
        ]
        if metered or generation or any(case.runs_like_a_home(strictly=True) for case in large):
            _ask(large)


def judge_beside_a_two_way_meter(cases: list[Case]) -> None:
    """A nameless series beside import and export is the generation or the home's use, and never below its part."""
    drawn, exported = having(cases, Role.GRID, Flow.DRAWS), having(cases, Role.GRID, Flow.FEEDS)
    open_ = [case for case in claiming(cases, Claim.UNNAMED, Claim.UNKNOWN) if case.meaning.unit and case.peak]
    if len(open_) != 1 or len(drawn) != 1 or len(exported) != 1 or having(cases, Role.APPLIANCE):
        return
    (case,), found = open_, curves_of(open_ + drawn + exported)
    if len(found) < 3 or case.evidence.of_a_hub or case.goes_both_ways or alike(open_, drawn) or not exported[0].peak:
        return
    own, *parts = np.abs(curves.known_together(found)).T
    roles = [role for role, part in zip((Role.HOME, Role.SOLAR), parts, strict=True) if (own >= 0.95 * part).all()]
    roles = [role for role in roles if not having(cases, role)]
    if len(roles) == 1 and len(own) >= curves.FEWEST_ROWS:
        case.settle(roles[0])
    elif roles:
        _ask(open_)


def _ask(cases: list[Case]) -> None:
    for case in cases:
        case.ask_role(
            f"What does {case.meaning.title} measure?", *(_TWO_WAY_CHOICES if case.goes_both_ways else _CHOICES)
        )


def doubt_the_sun(cases: list[Case]) -> None:
    """Asks about a series that only its shape calls solar, where it could as well be a load that runs on sunshine.

    That is so among appliances, on a plug, as balcony panels are, and wherever a meter reads enough to include it.
    """
    meters = imports(cases) + having(cases, Role.HOME)
    for case in having(cases, Role.SOLAR) + having(cases, Role.APPLIANCE):
        evidence, words = case.evidence, case.words
        if evidence.stated_role or evidence.known_role or names_appliance(words):
            continue
        if case.has(Role.APPLIANCE):
            doubted = words.has("plug")
        elif not words.unknown or words.has("solar", "generation", "inverter") or case.known.sum() < 0:
            doubted = False
        elif meters:
            doubted = all(curves.contains(*pair) for pair in product(curves_of(meters), curves_of([case])))
        else:
            doubted = evidence.live or bool(having(cases, Role.APPLIANCE))
        if doubted and case.is_sunny:
            case.ask_role(f"{case.meaning.title} follows the sun. What does it measure?", "solar", "appliance")


def find_circuits(cases: list[Case]) -> None:
    """A plug is on a circuit that is never below it, and that steps up and down with it."""
    appliances = [case for case in having(cases, Role.APPLIANCE) if not case.feeds]
    circuits = [case for case in appliances if case.words.has("circuit")]
    for plug in appliances if circuits and len(appliances) <= _MOST_COMPARED else []:
        if plug not in circuits and not plug.meaning.part_of and (inner := plug.curve):
            on = [each for each in circuits if (outer := each.curve) and curves.contains(outer, inner)]
            on = [each for each in on if each.meaning.device != plug.meaning.device]
            if on:
                plug.update(part_of=min(on, key=lambda each: each.known.mean()).meaning.name)
