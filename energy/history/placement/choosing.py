"""A person's choice of how a channel counts, which can be undone. Totals are current once `refresh` has run."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from django.db import transaction

from energy.history.configure import save_appliance
from households.kinds import Kind, guess_kind
from households.models import Appliance
from households.refusal import Refusal
from households.roles import Flow, Placement, Role

FIELDS = ("role", "flow", "phase", "register", "supply", "part_of", "inverted")
_RECORD = ("placement", "proposal", "replaced")


@transaction.atomic
def choose(channel: Appliance, changes: dict[str, Any], *, by: str) -> None:
    """Change any of `FIELDS`. With no changes, the channel is confirmed as it is."""
    if changes.keys() & {"supply", "part_of", "inverted"} or not changes:
        placement = Placement.CHOSEN
    else:
        placement = Placement.GUESSED if "role" in changes else Placement(channel.placement)
    changes = _following(channel, changes) | changes
    before = _storable({name: getattr(channel, name) for name in (*changes, "placement", "proposal")})
    save_appliance(channel, changes, by=by)
    _record(channel, placement, None, before)


@transaction.atomic
def undo_choice(channel: Appliance, *, by: str) -> None:
    if channel.replaced is None:
        raise Refusal(f"There is no choice about {channel} to undo.")
    before = dict(channel.replaced)
    placement, proposal = before.pop("placement"), before.pop("proposal")
    save_appliance(channel, stored_changes(channel, before), by=by)
    _record(channel, placement, proposal, None)


@transaction.atomic
def presume(channel: Appliance, proposal: dict[str, Any]) -> bool:
    """Put a likely proposal in force, with the way back as what is asked. False if a person has chosen meanwhile."""
    stored = Appliance.objects.select_for_update(of=["self"]).filter(pk=channel.pk, role=channel.role)
    if not (current := stored.filter(placement=Placement.GUESSED).first()):
        return False
    changes = stored_changes(current, proposal["fields"])
    back = _storable({name: getattr(current, name) for name in changes})
    for name, value in changes.items():
        setattr(current, name, value)
    why = f"{proposal['why']} {proposal['meanwhile']}"
    # A channel with no role is asked about among the new devices.
    current.proposal = {"fields": back, "why": why, "presumed": True} if current.role else {}
    current.save(update_fields=[*changes, "proposal"])
    return True


def is_presumed(channel: Appliance) -> bool:
    """Whether its question stands until it is answered, since the readings as they now count no longer raise it."""
    return bool(channel.proposal and channel.proposal.get("presumed"))


def stored_changes(channel: Appliance, fields: dict[str, Any]) -> dict[str, Any]:
    """From a proposal or a record of a choice, which names a circuit by its key."""
    if "part_of" not in fields:
        return fields
    return fields | {"part_of": Appliance.objects.filter(household=channel.household_id, key=fields["part_of"]).first()}


def as_proposed(channels: Sequence[Appliance], accepted: Sequence[Appliance]) -> list[Appliance]:
    """Copies of the channels, as they would be if the proposals for some of them were accepted."""
    copies = [copy(channel) for channel in channels]
    for channel in copies:
        if channel in accepted and channel.proposal:
            for name, value in stored_changes(channel, channel.proposal["fields"]).items():
                setattr(channel, name, value)
    return copies


def _following(channel: Appliance, changes: dict[str, Any]) -> dict[str, Any]:
    """What described it in its old role says nothing of it in a new one."""
    role = changes.get("role", channel.role)
    if role == channel.role:
        return {}
    kind = Kind(channel.kind)
    if role == Role.GRID:
        kind = Kind.MAINS
    elif kind is Kind.MAINS:
        kind = Kind.OTHER if guess_kind(channel.name) is Kind.MAINS else guess_kind(channel.name)
    following: dict[str, Any] = {} if kind == channel.kind else {"kind": kind.value}
    if channel.counts and role != Role.IGNORED:
        following |= {"flow": Flow.BOTH.value, "phase": None, "register": "", "supply": "", "part_of": None}
    return following


def _storable(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | ({"part_of": fields["part_of"].key} if fields.get("part_of") else {})


def _record(channel: Appliance, *values: Any) -> None:
    for name, value in zip(_RECORD, values, strict=True):
        setattr(channel, name, value)
    Appliance.objects.filter(pk=channel.pk).update(**dict(zip(_RECORD, values, strict=True)))
