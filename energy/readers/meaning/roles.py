"""Settles the role of each series that its title left open, from its setting, its neighbours and its numbers."""

from itertools import permutations

from energy.readers.meaning import curves
from energy.readers.meaning.case import Case, alike, claiming, curves_of, gives_way, having, imports
from energy.readers.meaning.claims import Claim
from energy.readers.meaning.evidence import OF_ENERGY
from energy.readers.meaning.relations import (
    doubt_the_sun,
    find_balance,
    find_circuits,
    find_sums,
    judge_beside_a_two_way_meter,
    judge_unknown_titles,
)
from energy.readers.meaning.setting import setting_of
from energy.readers.meaning.strays import UNEXPLAINED
from energy.readers.options import ROLES, Number
from households.roles import Flow, Role

_NAMELESS = (Claim.USE, Claim.UNNAMED, Claim.DELIVERED)
_GAS_IDLE_SHARE = 0.2


def settle_roles(cases: list[Case]) -> None:
    """An empty column says nothing of the others, unless it is a meter's export or one of its parts."""
    filled = any(len(case.known) for case in cases if case.is_read)
    empty = [case for case in cases if filled and not (len(case.known) or case.meaning.part or case.feeds)]
    _settle([case for case in cases if case not in empty])
    _settle(empty)


def _settle(cases: list[Case]) -> None:
    for step in (
        _as_before,
        _own_feeding,
        _by_setting,
        _doubt_inverters,
        _meters_parts,
        find_sums,
        _storage,
        find_balance,
        judge_unknown_titles,
        _delivered,
        _generation,
        _use,
        judge_beside_a_two_way_meter,
        _the_rest,
        doubt_the_sun,
        find_circuits,
    ):
        step([case for case in cases if case.is_read])


def _as_before(cases: list[Case]) -> None:
    """The household's channel of the same name settles what its title leaves open."""
    for case in cases:
        open_ = case.claim is not Claim.ROLE or (
            case.words.has("plug") and not case.evidence.stated_role and not case.feeds
        )
        if open_ and case.evidence.known_role and not case.meaning.part:
            role, flow = ROLES[case.evidence.known_role]
            if role is not Role.APPLIANCE or case.claim is not Claim.GENERATION:
                case.settle(role, flow)


def _own_feeding(cases: list[Case]) -> None:
    """A plug or a clamp counts what flows back through it too, which does not make it the meter."""
    devices = {case.meaning.device for case in cases if case.claim is Claim.UNKNOWN and not case.meaning.phase}
    drawing = {case.meaning.device for case in imports(cases)}
    for case in having(cases, Role.GRID, Flow.FEEDS):
        if case.meaning.device in devices - drawing and not case.evidence.stated_role:
            case.claim = Claim.UNKNOWN
            case.update(role=None)


def _doubt_inverters(cases: list[Case]) -> None:
    """What is only named after an inverter, and runs all night, is not what the sun gave."""
    solar = having(cases, Role.SOLAR)
    for case in solar if not any(each.words.has("solar", "generation") for each in solar) else []:
        if case.evidence.stated_role or not case.is_busy_at_night:
            continue
        if case.meaning.unit or case.evidence.of_a_hub:
            case.ask_role(
                f"{case.meaning.title} runs at night too. What does it measure?",
                "solar",
                "home",
                "appliance",
                "ignored",
            )
        else:
            case.settle(Role.APPLIANCE)


def _by_setting(cases: list[Case]) -> None:
    """Where no title says whose readings these are, the file's name or its preamble may."""
    nameless = [case for case in claiming(cases, *_NAMELESS) if not case.evidence.live]
    if not nameless:
        return
    setting, alone = setting_of(nameless[0].evidence), len(nameless) == len(cases)
    subjects = setting.subjects if alone else frozenset()
    only_solar = all(case.has(Role.SOLAR) or case.claim in (Claim.GENERATION, Claim.UNNAMED) for case in cases)
    generated = only_solar and (setting.of_an_inverter or "generation" in subjects or not alone)
    for case in nameless:
        used = case.claim is Claim.USE or bool({"use", "import"} & subjects)
        if alone and setting.of_fuel and not case.words.has("electricity"):
            case.ignore(
                f"going by the file's {setting.of_fuel}, it is a download of gas or water; if not, give it a role"
            )
        elif alone and setting.of_an_appliance and not setting.of_a_utility:
            case.settle(Role.APPLIANCE)
        elif "export" in subjects and not {"use", "import"} & subjects:
            case.settle(Role.GRID, Flow.FEEDS)
        elif generated and not used and not case.is_busy_at_night:
            case.claim = Claim.GENERATION


def _meters_parts(cases: list[Case]) -> None:
    """Phases and registers of nothing in particular are the meter's, and so is a bare total beside them."""
    bare = [case for case in claiming(cases, *_NAMELESS, Claim.WHOLE) if case.meaning.part]
    for case in bare:
        if case.claim is not Claim.DELIVERED and not (case.meaning.phase and case.claim is not Claim.UNNAMED):
            case.settle(Role.GRID, Flow.DRAWS if case.meaning.register else None)
    if any(case.has(Role.GRID) for case in bare):
        for case in claiming(cases, Claim.UNNAMED, Claim.WHOLE):
            if not case.words.has("house"):
                case.settle(Role.GRID)


def _storage(cases: list[Case]) -> None:
    """A battery gives back what it took, or stands beside the home's other supplies. A charger does neither."""
    discharges = bool(having(cases, Role.BATTERY))
    supplied = bool(having(cases, Role.SOLAR) or claiming(cases, Claim.GENERATION))
    for case in claiming(cases, Claim.STORAGE):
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


def _delivered(cases: list[Case]) -> None:
    """ "Delivered" is the export beside a column of import or use, and otherwise the import."""
    delivered = claiming(cases, Claim.DELIVERED)
    drawn = having(cases, Role.GRID, Flow.DRAWS) + claiming(cases, Claim.USE)
    for case in delivered:
        if (
            not drawn
            or having([each for each in cases if each not in delivered], Role.GRID, Flow.FEEDS)
            or any(alike([case], [each]) for each in drawn)
        ):
            case.settle(Role.GRID, Flow.DRAWS)
        else:
            case.settle(Role.GRID, Flow.FEEDS)


def _generation(cases: list[Case]) -> None:
    """A utility sees only the generation that was exported, and calls that production or solar."""
    uses = claiming(cases, Claim.USE, Claim.WHOLE)
    exported, drawn = having(cases, Role.GRID, Flow.FEEDS), having(cases, Role.GRID, Flow.DRAWS)
    named = [case for case in having(cases, Role.SOLAR) if not (case.evidence.stated_role or case.evidence.known_role)]
    for case in named if len(named) == 1 and not exported and not drawn else []:
        yields = gives_way(uses, case) if uses and not imports(cases) else False
        if yields:
            case.settle(Role.GRID, Flow.FEEDS, device="")
        elif yields is None and case.peak and setting_of(case.evidence).of_a_utility:
            _ask_if_exported(case)
    for case in claiming(cases, Claim.GENERATION):
        setting = setting_of(case.evidence)
        billed = setting.of_a_utility or case.meaning.register or any(each.meaning.register for each in drawn)
        yields = gives_way(uses + drawn, case)
        if exported or having(cases, Role.SOLAR) or having(cases, Role.BATTERY) or (uses and drawn and not billed):
            case.settle(Role.SOLAR)
        elif (
            billed
            or (yields and (not drawn or case.words.unknown))
            or (uses and any(e.meaning.net for e in cases) and yields)
        ):
            case.settle(Role.GRID, Flow.FEEDS, device=case.meaning.device * case.words.unknown)
        elif case.evidence.live and case.words.has("meter"):
            _ask_if_exported(case)
        elif not uses or imports(cases) or setting.of_an_inverter or (yields is False and case.rests_at_night):
            case.settle(Role.SOLAR)
        elif not case.peak:
            case.ignore("nothing was exported")
        else:
            _ask_if_exported(case)


def _ask_if_exported(case: Case) -> None:
    case.ask_role(f"Is {case.meaning.title} all that was generated, or what was exported?", "solar", "export")


def _use(cases: list[Case]) -> None:
    """What a home used is what it drew, unless something else supplies it too."""
    drawn, exported = imports(cases), having(cases, Role.GRID, Flow.FEEDS)
    supplied = having(cases, Role.SOLAR) + having(cases, Role.BATTERY)
    for case in claiming(cases, Claim.USE, Claim.WHOLE):
        whole = case.claim is Claim.WHOLE
        flow = Flow.DRAWS if not whole and not (case.known < 0).any() else None
        if case.evidence.live:
            if whole:
                case.settle(Role.HOME if case.words.has("house") and "main" not in str(case.words) else Role.GRID)
        elif drawn and not whole and all(each.meaning.register for each in drawn) and not supplied:
            case.settle(Role.GRID, flow)  # their total, or the general register
        elif drawn and not supplied:
            _beside_the_meter(case, drawn)
        elif supplied:
            two_way = (case.known < 0).any() and (case.known > 0).any()
            is_the_meter = (
                two_way
                or (case.words.has("meter") and not case.words.has("use"))
                or (exported and gives_way([case], exported[0]))
            )
            case.settle(*((Role.GRID, flow) if is_the_meter and not drawn else (Role.HOME, None)))
        elif whole or exported or case.meaning.phase:
            case.settle(Role.GRID, flow)


def _beside_the_meter(case: Case, drawn: list[Case]) -> None:
    ours = curves_of([case])
    ratios = [curves.mean_ratio(ours, [each]) for each in curves_of(drawn)] if ours else []
    only_net = case.claim is Claim.USE and all(each.meaning.net for each in drawn)
    parts = [each for each in drawn if each.meaning.part and each.meaning.number is drawn[0].meaning.number]
    counted = any(each.meaning.number is Number.COUNTER for each in drawn) and case.meaning.number is Number.ENERGY
    if only_net or alike([case], parts) or any(abs(ratio - 1) < (0.15 if counted else 0.03) for ratio in ratios):
        case.settle(Role.GRID, Flow.DRAWS if only_net else drawn[0].meaning.flow, device=drawn[0].meaning.device)
    elif case.words.has("house") or not ratios or max(ratios) > 1:
        case.settle(Role.HOME)
    else:
        case.settle(Role.APPLIANCE)


def _the_rest(cases: list[Case]) -> None:
    """A series with no name is the meter's if it averages a household's load, and else some appliance's."""
    supplies = [case for case in cases if case.meaning.role not in (None, Role.APPLIANCE)]
    nameless = claiming(cases, Claim.USE, Claim.UNNAMED)
    if nameless and not supplies and not nameless[0].evidence.live:
        _settle_nameless(nameless)
    for case in claiming(nameless, Claim.USE, Claim.UNNAMED):
        twin = next((each for each in supplies if _repeats(case, each)), None)
        lacks_a_meter = supplies and not imports(cases) and not having(cases, Role.HOME)
        if twin:
            case.settle(twin.meaning.role or Role.GRID, twin.meaning.flow, device=twin.meaning.device)
        elif case.claim is Claim.UNNAMED and lacks_a_meter and case.runs_like_a_home():
            case.settle(Role.GRID, Flow.DRAWS if not (case.known < 0).any() else None)
    a_meters = not having(cases, Role.APPLIANCE) and any(each.meaning.number in OF_ENERGY for each in imports(cases))
    for case in (case for case in cases if case.claim is not Claim.ROLE):
        evidence, meaning = case.evidence, case.meaning
        if evidence.live and meaning.unnamed and meaning.number in OF_ENERGY:
            case.ask_role(f"What does {meaning.title} count?", "grid", "solar", "home", "appliance")
        elif a_meters and not (
            meaning.unit or meaning.number or evidence.of_a_hub or evidence.wanted or evidence.given_name
        ):
            case.ignore(UNEXPLAINED)
        else:
            case.settle(Role.APPLIANCE)


def _repeats(case: Case, supply: Case) -> bool:
    """A counter runs on through missing rows, so it is compared row by row as well as in total."""
    if case.claim is Claim.UNNAMED and alike([case], [supply]):
        return True
    pairs = [] if case.evidence.live else permutations(curves_of([case, supply]), 2)
    return any(first.number is Number.COUNTER and curves.counts(first, second) for first, second in pairs)


def _settle_nameless(nameless: list[Case]) -> None:
    """They are one device's, so they share a role."""
    first = max(nameless, key=lambda case: (case.claim is Claim.USE, case.meaning.number in OF_ENERGY))
    setting = setting_of(first.evidence)
    billed = setting.of_a_utility or setting.of_a_meter
    # A plug's log does not give each row an end.
    worded = first.claim is Claim.USE or first.meaning.unit in ("kW", "kWh")
    billed = billed or (first.evidence.has_ends and worded and (first.step_s >= 900 or len(first.known) == 1))
    large = first.meaning.number in OF_ENERGY and (curve := first.curve) and curve.mean_w >= curves.LEAST_HOME_W
    as_a_meter = billed or first.runs_like_a_home(strictly=first.words.unknown)
    flow = Flow.BOTH if (first.known < 0).any() or first.meaning.number is Number.POWER else Flow.DRAWS
    if billed and first.rests_at_night and (setting.called_export or first.is_sunny):
        role, flow = Role.GRID, Flow.FEEDS
    elif first.claim is Claim.UNNAMED and first.is_sunny:
        role, flow = Role.SOLAR, Flow.BOTH
    elif (billed and first.idle_share_by_night == 1) or ((as_a_meter or large) and first.rests_at_night):
        _ask_of_the_nights(nameless, "is about zero all night", billed=billed)
        return
    elif as_a_meter and _may_be_gas(first):
        _ask_of_the_nights(nameless, "is often zero at night", billed=billed)
        return
    elif as_a_meter:
        role = Role.GRID
    else:
        return
    for case in nameless:
        case.settle(role, flow)


def _may_be_gas(case: Case) -> bool:
    """Suppliers give gas in kWh, in the layout of electricity. A boiler stops, whereas a home's standby does not."""
    if (
        case.meaning.number not in OF_ENERGY
        or case.words.has("electricity")
        or setting_of(case.evidence).of_electricity
    ):
        return False
    idle = (curve := case.curve) and curve.span_s >= curves.DAY_S and case.idle_share_by_night > _GAS_IDLE_SHARE
    return bool(idle) and not case.rounds_standby_to_zero


def _ask_of_the_nights(nameless: list[Case], finding: str, *, billed: bool) -> None:
    for case in nameless:
        text = (
            f"{case.meaning.title} {finding}. If it is gas or water, leave the file out. If not, what does it measure?"
        )
        case.ask_role(text, "import", "export", "solar", *(() if billed else ("appliance",)))
