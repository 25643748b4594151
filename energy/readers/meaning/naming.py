"""Names each channel, and lays a person's name for it over what its title said."""

from collections import Counter, defaultdict

from energy.readers.meaning.case import Case, having
from energy.readers.meaning.claims import Claim, claimed
from energy.readers.meaning.evidence import Evidence
from energy.readers.meaning.setting import setting_of
from energy.readers.meaning.words import words_in
from households.kinds import Kind, guess_kind
from households.roles import Flow, Role


def take_given_names(cases: list[Case]) -> None:
    """The name for a whole file goes to its only device, or else to what has no name."""
    read = [case for case in cases if case.is_read]
    meters = {(case.meaning.device, case.feeds) for case in having(read, Role.GRID) if case.peak}
    only_one = len(meters) == len({feeds for _, feeds in meters})
    for case in read:
        if case.has(Role.GRID) and (_is_generic(case.meaning.device) or (only_one and _names_no_meter(case))):
            case.update(device="mains")
        elif case.has(Role.GRID) and case.meaning.device.isdigit():
            case.update(device=f"mains {case.meaning.device}")
        elif not case.meaning.device and case.meaning.role not in (None, Role.APPLIANCE):
            case.update(device=str(case.meaning.role))
    one_device = len({case.meaning.device for case in read}) == 1
    for case in read:
        if name := case.evidence.given_name:
            _rename(case, name)
            case.update(part="tariff" if case.meaning.part == "tariff" else "phase")  # series of one name add up
        elif (name := case.evidence.default_name) and (one_device or case.meaning.unnamed):
            _rename(case, name)


def _names_no_meter(case: Case) -> bool:
    """What else a utility's title holds is a number, an address or a word that is not known."""
    evidence = case.evidence
    if evidence.of_a_hub or evidence.live or (evidence.stated and evidence.stated.name) or case.words.has("grid"):
        return False
    return case.words.has("import", "export") or setting_of(evidence).of_a_utility


def _is_generic(device: str) -> bool:
    words = words_in(device)
    return not words.without("total", "solar", "generation") or (
        words.is_one("grid", "house", "meter") and device.isalpha() and device != "dsmr"
    )


def _rename(case: Case, name: str) -> None:
    """A clamp or a socket meter may measure one appliance, so the new name decides the role. A utility's cannot."""
    said, claim = claimed(Evidence(name, "W"))
    role = Role.GRID if claim is Claim.WHOLE else Role.SOLAR if claim is Claim.GENERATION else said.role
    if case.evidence.by_person or (case.has(Role.GRID) and setting_of(case.evidence).of_a_utility):
        role = case.meaning.role
    elif role is None:
        role = Role.APPLIANCE if case.has(Role.GRID) or case.meaning.unnamed else case.meaning.role
    flow = said.flow if said.flow is not Flow.BOTH else case.meaning.flow
    flow = Flow.BOTH if role is Role.APPLIANCE and flow is Flow.DRAWS else flow
    question = None if role else case.meaning.question
    case.update(name=name, device=name.casefold(), role=role, flow=flow, kind=None, question=question)
    case.update(unnamed=False, chosen=True, phase=said.phase if role is not Role.APPLIANCE else None, register="")


def name_channels(cases: list[Case]) -> None:
    """Series that add up get their device's name, and separate meters of one source each get a supply."""
    read = [case for case in cases if case.is_read and case.meaning.role]
    sizes = Counter(_channel(case) for case in read)
    for case in read:
        meaning = case.meaning
        added_up = meaning.part and (sizes[_channel(case)] > 1 or (meaning.path and not case.has(Role.GRID)))
        if added_up and not meaning.chosen:
            case.update(name=meaning.device or meaning.name, phase=None, register="")
        elif (
            case.has(Role.GRID) and not (meaning.chosen or meaning.part or case.evidence.live) and _says_only_how(case)
        ):
            case.update(name=meaning.device)
        elif meaning.register and meaning.device == "mains" and setting_of(case.evidence).of_a_utility:
            case.update(name=f"mains {meaning.register}")
        elif case.has(Role.SOLAR) and meaning.unnamed and not (case.evidence.shown or case.evidence.known_role):
            case.update(name="solar")
        if case.has(Role.APPLIANCE):
            case.update(phase=None, register="", inverted=False)
            decided = case.evidence.by_person or not case.evidence.stated_role
            if meaning.kind is Kind.MAINS or (decided and guess_kind(meaning.name) is Kind.MAINS):
                case.update(kind=Kind.OTHER)
        else:
            case.update(kind=Kind.MAINS if case.has(Role.GRID) else None, unnamed=False)
        drawing = any(each.meaning.device == meaning.device and not each.feeds for each in read)
        if case.feeds and (drawing or meaning.path or case.has(Role.GRID)) and not case.evidence.live:
            concept = "discharge" if case.has(Role.BATTERY) else "export"
            if not words_in(case.meaning.name).has(concept):
                case.update(name=f"{case.meaning.name} {concept}")
    _name_supplies([case for case in read if not case.has(Role.APPLIANCE)])


def _channel(case: Case) -> tuple[object, ...]:
    return case.meaning.role, case.meaning.device, case.feeds, case.evidence.meter_id


def _says_only_how(case: Case) -> bool:
    """A title such as "Import" or "Usage" is no name for a meter."""
    stated = case.evidence.stated
    told = case.words.has("import", "export", "net", "generation", "solar") or case.meaning.unnamed
    told = told or (case.meaning.device == "mains" and _names_no_meter(case))
    return bool(told and case.meaning.device and not (stated and stated.name) and not case.evidence.known_role)


def _name_supplies(supplies: list[Case]) -> None:
    devices: dict[tuple[object, ...], dict[tuple[str, str], None]] = defaultdict(dict)
    for case in supplies:
        if not (case.meaning.phase or case.meaning.register) and len(case.known):
            devices[case.meaning.role, case.feeds][case.meaning.device, case.evidence.meter_id] = None
    for case in supplies:
        own = case.meaning.device, case.evidence.meter_id
        if own in list(devices[case.meaning.role, case.feeds])[1:]:
            case.update(supply=" ".join(own).strip())
        if case.evidence.meter_id:
            case.update(device=" ".join(own))
