"""Settles the role of each series that its title left open, from its setting, its neighbours and its numbers."""

from itertools import combinations

import numpy as np

from energy.readers.meaning import curves
from energy.readers.meaning.case import SAME_AS_ANOTHER, Case, curves_of
from energy.readers.meaning.claims import Claim
from energy.readers.meaning.evidence import OF_ENERGY
from energy.readers.meaning.setting import setting_of
from energy.readers.options import ROLES, Number
from households.roles import Flow, Role

_NAMELESS = (Claim.USE, Claim.UNNAMED, Claim.DELIVERED)
_SUPPLIES = ("import", "export", "solar", "home", "appliance", "ignored")
_LEAST_SOLAR_PEAK_W = 150
_MOST_COMPARED = 40


def settle_roles(cases: list[Case]) -> None:
    for step in (
        _as_before,
        _by_setting,
        _meters_parts,
        _sums,
        _storage,
        _balance,
        _unknown_titles,
        _delivered,
        _generation,
        _use,
        _the_rest,
        _circuits,
    ):
        step([case for case in cases if case.is_read])


def _claiming(cases: list[Case], *claims: Claim) -> list[Case]:
    return [case for case in cases if case.claim in claims]


def _having(cases: list[Case], role: Role, *flows: Flow) -> list[Case]:
    return [case for case in cases if case.has(role, *flows)]


def _imports(cases: list[Case]) -> list[Case]:
    return _having(cases, Role.GRID, Flow.DRAWS, Flow.BOTH)


def _as_before(cases: list[Case]) -> None:
    """The household's channel of the same name settles what its title leaves open."""
    for case in cases:
        if case.claim is not Claim.ROLE and case.evidence.known_role and not case.meaning.part:
            role, flow = ROLES[case.evidence.known_role]
            if role is not Role.APPLIANCE or case.claim is not Claim.GENERATION:
                case.settle(role, flow)


def _by_setting(cases: list[Case]) -> None:
    """Where no title says whose readings these are, the file's name or its preamble may."""
    nameless = [case for case in _claiming(cases, *_NAMELESS) if not case.evidence.live]
    if not nameless:
        return
    setting, alone = setting_of(nameless[0].evidence), len(nameless) == len(cases)
    subjects = setting.subjects if alone else frozenset()
    only_solar = all(case.has(Role.SOLAR) or case.claim in (Claim.GENERATION, Claim.UNNAMED) for case in cases)
    generated = only_solar and (setting.of_an_inverter or "generation" in subjects or not alone)
    for case in nameless:
        used = case.claim is Claim.USE or bool({"use", "import"} & subjects)
        if alone and setting.of_fuel and not case.words.has("electricity"):
            case.ignore(f"going by the file's {setting.of_fuel}, it is a download of gas or water")
        elif alone and setting.of_an_appliance and not setting.of_a_utility:
            case.settle(Role.APPLIANCE)
        elif "export" in subjects and not {"use", "import"} & subjects:
            case.settle(Role.GRID, Flow.FEEDS)
        elif generated and not used and not _busy_at_night(case):
            case.claim = Claim.GENERATION


def _busy_at_night(case: Case) -> bool:
    curve = case.curve
    if not curve or curve.step_s > curves.HOUR_S or curve.span_s < curves.DAY_S:
        return False
    return not curves.rests_at_night(curve, case.evidence.utc_offset_s)


def _meters_parts(cases: list[Case]) -> None:
    """Phases and registers of nothing in particular are the meter's, and so is a bare total beside them."""
    bare = [case for case in _claiming(cases, *_NAMELESS, Claim.WHOLE) if case.meaning.part]
    for case in bare:
        if case.claim is not Claim.DELIVERED and not (case.meaning.phase and case.claim is not Claim.UNNAMED):
            case.settle(Role.GRID, Flow.DRAWS if case.meaning.register else None)
    if any(case.has(Role.GRID) for case in bare):
        for case in _claiming(cases, Claim.UNNAMED, Claim.WHOLE):
            if not case.words.has("house"):
                case.settle(Role.GRID)


def _sums(cases: list[Case]) -> None:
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
        parts = [others[place] for place in curves.addends(curve, curves_of(others))]
        if parts and not any(part.meaning.part_of for part in parts):
            _take_as_whole(case, parts, cases)


def _take_as_whole(whole: Case, parts: list[Case], cases: list[Case]) -> None:
    sorts = {(part.meaning.role, part.meaning.flow) for part in parts}
    role, flow = next(iter(sorts))
    if len(sorts) == 1 and role not in (None, Role.APPLIANCE) and not whole.has(Role.APPLIANCE):
        whole.settle(role, flow, device=parts[0].meaning.device)
        for part in parts:
            part.ignore(SAME_AS_ANOTHER)
    elif all(part.has(Role.APPLIANCE) or part.claim is Claim.UNKNOWN for part in parts):
        if whole.has(Role.APPLIANCE) or (whole.claim is Claim.UNKNOWN and _having(parts, Role.APPLIANCE)):
            whole.settle(Role.APPLIANCE)
            for part in parts:
                part.settle(Role.APPLIANCE, part_of=whole.meaning.name)
        elif _imports(cases):
            whole.ignore("it is the sum of other columns")
        elif not any(map(_rests_at_night, parts)):
            whole.claim = Claim.WHOLE if whole.claim is not Claim.UNKNOWN else whole.claim
            for part in parts:
                part.settle(Role.APPLIANCE, part_of=whole.meaning.name if whole.claim is Claim.UNKNOWN else None)


def _storage(cases: list[Case]) -> None:
    """A battery gives back what it took, or stands beside the home's other supplies. A charger does neither."""
    discharges = bool(_having(cases, Role.BATTERY))
    supplied = bool(_having(cases, Role.SOLAR) or _claiming(cases, Claim.GENERATION))
    for case in _claiming(cases, Claim.STORAGE):
        two_way = bool((case.known < -10).any())
        if not case.words.has("battery"):
            if discharges and not case.words.unknown:
                case.settle(Role.BATTERY)
            elif case.meaning.unit or case.meaning.number or not setting_of(case.evidence).of_a_utility:
                case.settle(Role.APPLIANCE, Flow.BOTH, device=str(case.words))
            else:
                case.ignore("it is a charge on the bill")
        elif case.evidence.live:
            if case.words.unknown:
                case.ask_role(f"Is {case.meaning.title} the home's battery?", "battery", "appliance", "ignored")
            else:
                case.settle(Role.BATTERY)
        elif not (case.meaning.unit or case.meaning.number or two_way) and 1 < case.peak <= 100 and supplied:
            case.ignore("it is a battery's level")
        elif case.words.unknown and case.peak < 50 and case.evidence.of_a_hub:
            case.ignore("it is the battery of a phone or the like")
        else:
            case.settle(Role.BATTERY if two_way or supplied or discharges else Role.APPLIANCE)


def _balance(cases: list[Case]) -> None:
    """Import and generation equal use and export, whatever their titles. Those two that rest at night are the sun's."""
    unknown = [case for case in _claiming(cases, Claim.UNKNOWN) if case.curve]
    fours = [case for case in cases if case.curve and not case.has(Role.APPLIANCE) and not case.has(Role.BATTERY)]
    if not unknown or not 4 <= len(fours) <= 8:
        return
    rows = np.abs(curves.known_together(curves_of(fours)))
    live = [place for place in range(len(fours)) if rows[:, place].any()]
    for left, right in combinations(combinations(live, 2), 2):
        four = [fours[place] for place in (*left, *right)]
        balanced = len({*left, *right}) == 4 and curves.agree(rows[:, left].sum(1), rows[:, right].sum(1), 0.01)
        if balanced and (open_ := [case for case in four if case in unknown]):
            sunny = sorted(filter(_rests_at_night, four), key=lambda case: rows[:, fours.index(case)].sum())
            if len(sunny) != 2 or (sunny[0] in four[:2]) == (sunny[1] in four[:2]):
                for case in open_:
                    case.ask_role(f"{case.meaning.title} balances other columns. What does it measure?", *_SUPPLIES)
                return
            export, solar = sunny
            drawn = four[four.index(solar) ^ 1]
            roles = {drawn: (Role.GRID, Flow.DRAWS), export: (Role.GRID, Flow.FEEDS), solar: (Role.SOLAR, None)}
            for case in open_:
                case.settle(*roles.get(case, (Role.HOME, None)))
            return


def _rests_at_night(case: Case) -> bool:
    return bool((curve := case.curve) and curves.rests_at_night(curve, case.evidence.utc_offset_s))


def _is_sunny(case: Case) -> bool:
    curve = case.curve
    if not curve or not curves.follows_the_sun(curve, case.evidence.utc_offset_s):
        return False
    return bool(np.abs(curve.sample_w).max() >= _LEAST_SOLAR_PEAK_W and (case.meaning.number or case.peak > 50))


def _unknown_titles(cases: list[Case]) -> None:
    """A title in unknown words is an appliance's, unless its numbers or its setting are a supply's."""
    unknown = _claiming(cases, Claim.UNKNOWN)
    if not unknown:
        return
    evidence = unknown[0].evidence
    billed = setting_of(evidence).of_a_utility and not _having(cases, Role.APPLIANCE)
    for case in unknown:
        if _is_sunny(case) or (billed and _rests_at_night(case)):
            case.claim = Claim.GENERATION
    unknown = _claiming(unknown, Claim.UNKNOWN)
    metered = _imports(cases) or _claiming(cases, Claim.WHOLE, Claim.USE, Claim.DELIVERED)
    energies = [case for case in unknown if case.meaning.number in OF_ENERGY or billed]
    phases = [case for case in unknown if case.meaning.phase]
    if evidence.live:
        for case in unknown:
            if case.meaning.part or (case.known < -10).any():
                case.ask_role(f"What does {case.meaning.title} measure?", "grid", "solar", "battery", "appliance")
    elif phases and not metered and len({case.meaning.device for case in phases}) == 1:
        if any(curves.runs_like_a_home(curve) for curve in curves_of(phases)):
            for case in unknown:
                if case.meaning.device == phases[0].meaning.device:
                    case.settle(Role.GRID)
    elif evidence.of_a_hub or not energies:
        return
    elif not metered and len(curves_of(energies)) > 1 and curves.take_turns(curves_of(energies)):
        for case in energies:
            case.settle(Role.GRID, Flow.DRAWS, device="", part="tariff", register=case.meaning.name)
    elif not metered and len(energies) == 1 and (billed or _runs_like_a_home(energies[0], strictly=True)):
        energies[0].claim = Claim.USE
    elif billed or (not metered and _having(cases, Role.GRID)):
        for case in (case for case in energies if case.peak):
            case.ask_role(f"What does {case.meaning.title} measure?", *_SUPPLIES)


def _runs_like_a_home(case: Case, *, strictly: bool = False) -> bool:
    curve = case.curve
    if not curve or case.evidence.of_a_hub:
        return False
    # A meter gives its power as means of a quarter hour or more. Anything quicker is as likely a plug.
    slow = curve.number in OF_ENERGY or curve.step_s >= 900
    return slow and curves.runs_like_a_home(curve, strictly=strictly)


def _delivered(cases: list[Case]) -> None:
    """ "Delivered" is the export beside a column of import or use, and otherwise the import."""
    delivered = _claiming(cases, Claim.DELIVERED)
    drawn = _having(cases, Role.GRID, Flow.DRAWS) + _claiming(cases, Claim.USE)
    for case in delivered:
        if (
            not drawn
            or _having([each for each in cases if each not in delivered], Role.GRID, Flow.FEEDS)
            or any(_alike([case], [each]) for each in drawn)
        ):
            case.settle(Role.GRID, Flow.DRAWS)
        else:
            case.settle(Role.GRID, Flow.FEEDS)


def _alike(first: list[Case], second: list[Case]) -> bool:
    ours, theirs = curves_of(first), curves_of(second)
    return bool(ours and theirs) and abs(curves.mean_ratio(ours, theirs) - 1) < 0.03


def _gives_way(cases: list[Case], to: Case) -> bool | None:
    found = {curves.gives_way(curve, other) for curve in curves_of(cases) for other in curves_of([to])}
    return True if True in found else False if False in found else None


def _generation(cases: list[Case]) -> None:
    """A utility sees only the generation that was exported, and calls that production or solar."""
    uses = _claiming(cases, Claim.USE, Claim.WHOLE)
    exported, drawn = _having(cases, Role.GRID, Flow.FEEDS), _having(cases, Role.GRID, Flow.DRAWS)
    named = [case for case in _having(cases, Role.SOLAR) if not case.evidence.stated_role]
    for case in named if len(named) == 1 and not exported and not drawn else []:
        if not _imports(cases) and _gives_way(uses, case):
            case.settle(Role.GRID, Flow.FEEDS, device="")
    for case in _claiming(cases, Claim.GENERATION):
        setting = setting_of(case.evidence)
        billed = setting.of_a_utility or case.meaning.register or any(each.meaning.register for each in drawn)
        yields = _gives_way(uses + drawn, case)
        if exported or _having(cases, Role.SOLAR) or _having(cases, Role.BATTERY) or (uses and drawn and not billed):
            case.settle(Role.SOLAR)
        elif (
            billed
            or (yields and (not drawn or case.words.unknown))
            or (uses and any(e.meaning.net for e in cases) and yields)
        ):
            case.settle(Role.GRID, Flow.FEEDS, device=case.meaning.device * case.words.unknown)
        elif case.evidence.live and case.words.has("meter"):
            case.ask_role(f"Is {case.meaning.title} all that was generated, or what was exported?", "solar", "export")
        elif not uses or _imports(cases) or setting.of_an_inverter or (yields is False and _rests_at_night(case)):
            case.settle(Role.SOLAR)
        elif not case.peak:
            case.ignore("nothing was exported")
        else:
            case.ask_role(f"Is {case.meaning.title} all that was generated, or what was exported?", "solar", "export")


def _use(cases: list[Case]) -> None:
    """What a home used is what it drew, unless something else supplies it too."""
    drawn, exported = _imports(cases), _having(cases, Role.GRID, Flow.FEEDS)
    supplied = _having(cases, Role.SOLAR) + _having(cases, Role.BATTERY)
    for case in _claiming(cases, Claim.USE, Claim.WHOLE):
        whole = case.claim is Claim.WHOLE
        flow = Flow.DRAWS if not whole and not (case.known < 0).any() else None
        if case.evidence.live:
            if whole:
                case.settle(Role.HOME if case.words.has("house") and "main" not in str(case.words) else Role.GRID)
        elif drawn and not supplied:
            _beside_the_meter(case, drawn)
        elif supplied:
            two_way = (case.known < 0).any() and (case.known > 0).any()
            is_the_meter = two_way or case.words.has("meter") or (exported and _gives_way([case], exported[0]))
            case.settle(*((Role.GRID, flow) if is_the_meter and not drawn else (Role.HOME, None)))
        elif whole or exported or case.meaning.phase:
            case.settle(Role.GRID, flow)


def _beside_the_meter(case: Case, drawn: list[Case]) -> None:
    ours = curves_of([case])
    ratios = [curves.mean_ratio(ours, [each]) for each in curves_of(drawn)] if ours else []
    only_net = all(each.meaning.net for each in drawn)
    parts = [each for each in drawn if each.meaning.part and each.meaning.number is drawn[0].meaning.number]
    counted = any(each.meaning.number is Number.COUNTER for each in drawn) and case.meaning.number is Number.ENERGY
    if only_net or _alike([case], parts) or any(abs(ratio - 1) < (0.15 if counted else 0.03) for ratio in ratios):
        case.settle(Role.GRID, Flow.DRAWS if only_net else drawn[0].meaning.flow, device=drawn[0].meaning.device)
    elif case.words.has("house") or not ratios or max(ratios) > 1:
        case.settle(Role.HOME)
    else:
        case.settle(Role.APPLIANCE)


def _the_rest(cases: list[Case]) -> None:
    """A series with no name is the meter's if it averages a household's load, and else some appliance's."""
    supplies = [case for case in cases if case.meaning.role not in (None, Role.APPLIANCE)]
    nameless = _claiming(cases, Claim.USE, Claim.UNNAMED)
    if nameless and not supplies and not nameless[0].evidence.live:
        _settle_nameless(nameless)
    for case in _claiming(nameless, Claim.UNNAMED):
        twin = next((each for each in supplies if _alike([case], [each])), None)
        if twin:
            case.settle(twin.meaning.role or Role.GRID, twin.meaning.flow, device=twin.meaning.device)
        elif supplies and not _imports(cases) and not _having(cases, Role.HOME) and _runs_like_a_home(case):
            case.settle(Role.GRID, Flow.DRAWS if not (case.known < 0).any() else None)
    for case in cases:
        if case.claim is not Claim.ROLE:
            case.settle(Role.APPLIANCE)


def _settle_nameless(nameless: list[Case]) -> None:
    """They are one device's, so they share a role."""
    first = max(nameless, key=lambda case: (case.claim is Claim.USE, case.meaning.number in OF_ENERGY))
    setting = setting_of(first.evidence)
    billed = setting.of_a_utility or setting.of_a_meter
    billed = billed or (
        first.claim is Claim.USE and first.evidence.has_ends and first.meaning.number is not Number.POWER
    )
    flow = Flow.BOTH if (first.known < 0).any() or first.meaning.number is Number.POWER else Flow.DRAWS
    if billed and _rests_at_night(first) and (setting.called_export or _is_sunny(first)):
        role, flow = Role.GRID, Flow.FEEDS
    elif first.claim is Claim.UNNAMED and _is_sunny(first):
        role, flow = Role.SOLAR, Flow.BOTH
    elif billed or _runs_like_a_home(first):
        role = Role.GRID
    else:
        return
    for case in nameless:
        case.settle(role, flow)


def _circuits(cases: list[Case]) -> None:
    """A plug is on a circuit that is never below it, and that steps up and down with it."""
    appliances = [case for case in _having(cases, Role.APPLIANCE) if not case.feeds]
    circuits = [case for case in appliances if case.words.has("circuit")]
    for plug in appliances if circuits and len(appliances) <= _MOST_COMPARED else []:
        if plug not in circuits and not plug.meaning.part_of and (inner := plug.curve):
            on = [each for each in circuits if (outer := each.curve) and curves.contains(outer, inner)]
            on = [each for each in on if each.meaning.device != plug.meaning.device]
            if on:
                plug.update(part_of=min(on, key=lambda each: each.known.mean()).meaning.name)
