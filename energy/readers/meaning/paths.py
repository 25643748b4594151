"""Columns such as "PV to battery", each of which is a part of the channel at either end of its path."""

from dataclasses import replace

from energy.readers.meaning.case import Case
from energy.readers.meaning.claims import SHARE, Claim
from energy.readers.meaning.evidence import Meaning
from households.roles import Flow, Role

End = tuple[Role, Flow]

_SOLAR, _CHARGE, _DISCHARGE = (Role.SOLAR, Flow.BOTH), (Role.BATTERY, Flow.DRAWS), (Role.BATTERY, Flow.FEEDS)
_SOURCES = {"solar": _SOLAR, "battery": _DISCHARGE}
# Without its main path, the others are only a share of a channel.
_MAIN_PATHS = {_SOLAR: ("solar", "home"), _CHARGE: ("solar", "battery"), _DISCHARGE: ("battery", "home")}


def settle_paths(cases: list[Case]) -> None:
    """Generation, charge and discharge are added up from their paths, unless a column gives them whole."""
    paths = {case: case.meaning.path for case in cases if case.is_read and case.meaning.path}
    others = [case for case in cases if case.is_read and case not in paths]
    wanted = [end for end, main in _MAIN_PATHS.items() if main in paths.values() and not _is_given(end, others)]
    for case, (source, sink) in paths.items():
        ends = [end for end in (_SOURCES.get(source), _CHARGE if sink == "battery" else None) if end in wanted and end]
        if case.evidence.stated_role:
            case.update(also=next((end for end in ends if end[0] is not case.meaning.role), None))
        elif case.has(Role.GRID):
            case.update(also=ends[0] if ends else None)
        elif ends:
            case.settle(*ends[0], also=ends[1] if ends[1:] else None)
        else:
            case.ignore(SHARE)
    if _SOLAR in wanted and all(source != "solar" or sink == "home" for source, sink in paths.values()):
        _add_the_surplus(others, [case for case, path in paths.items() if path == _MAIN_PATHS[_SOLAR]])


def other_end(meaning: Meaning, role: Role, flow: Flow) -> Meaning:
    """A column as a part of the second channel that it counts in."""
    name = f"{role} discharge" if flow is Flow.FEEDS else str(role)
    return replace(
        meaning, role=role, flow=flow, name=name, device=str(role), kind=None, part="tariff", register="", skipped=None
    )


def _is_given(end: End, others: list[Case]) -> bool:
    role, flow = end
    claim = Claim.GENERATION if role is Role.SOLAR else Claim.STORAGE
    return any(
        (case.has(role) or case.claim is claim) and (role is Role.SOLAR or case.meaning.flow in (flow, Flow.BOTH))
        for case in others
        if case.peak
    )


def _add_the_surplus(others: list[Case], direct: list[Case]) -> None:
    """What was generated and not used directly was exported or stored. With no export, generation is unknown."""
    exported = [case for case in others if case.has(Role.GRID, Flow.FEEDS)]
    stored = [case for case in others if case.has(Role.BATTERY, Flow.DRAWS)]
    if exported and not exported[0].meaning.part:
        for case in exported[:1] + stored[:1]:
            case.update(also=_SOLAR)
    else:
        for case in direct:
            case.ignore(SHARE)
