"""The one decision on what series of numbers are, for files, line protocol and MQTT alike."""

from collections.abc import Sequence
from dataclasses import replace

from energy.readers.meaning.claims import Claim, claimed
from energy.readers.meaning.evidence import Evidence, Meaning
from energy.readers.meaning.words import words_in
from energy.readers.options import Number
from households.kinds import Kind
from households.roles import Role


def propose(evidence: Sequence[Evidence]) -> list[Meaning]:
    """The role, unit and kind of number of each series. Those of one table or device are judged together."""
    return [_alone(each) for each in evidence]


def _alone(evidence: Evidence) -> Meaning:
    meaning, claim = claimed(evidence)
    words = words_in(evidence.title)
    role = meaning.role
    if meaning.skipped:
        role = Role.IGNORED
    elif claim is Claim.WHOLE:
        role = Role.HOME if words.has("house") and "main" not in str(words) else Role.GRID
    elif claim is Claim.GENERATION:
        role = Role.SOLAR if not words.has("meter") else None
    elif claim is Claim.STORAGE:
        role = Role.APPLIANCE if not words.has("battery") else None if words.unknown else Role.BATTERY
    elif claim is not Claim.ROLE:
        role = None if meaning.part else Role.APPLIANCE
    number = Number.COUNTER if meaning.number is Number.ENERGY else meaning.number
    return replace(meaning, role=role, number=number, kind=Kind.MAINS if role is Role.GRID else None)
