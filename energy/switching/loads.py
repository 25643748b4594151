"""What is on a relay, and whether Wattward may ever switch that off by itself."""

import re

from django.db.models.functions import Coalesce

from energy.live.models import Relay
from households.kinds import Kind, guess_kind
from households.models import Appliance
from households.roles import Role

_PROTECTED_KINDS = {
    Kind.FRIDGE: "a fridge",
    Kind.FREEZER: "a freezer",
    Kind.PUMP: "a pump",
    Kind.HEAT_PUMP: "a heat pump",
    Kind.MAINS: "a meter",
}
# No kind says these, or another word of the name may have decided the kind.
_PROTECTED_NAMES = {
    "a fridge": r"\w*fridge|refrigerator|cooler",
    "a freezer": r"\w*freezer",
    "a pump": r"(\w*pump|sump)",
    "a meter": r"(sub|smart|energy)?meter|\w*z(ä|ae?)hler",
    "a circuit": r"circuit|breaker|(sub)?panel|ring|sockets|outlets|stromkreis|sicherung|groep",
    "a power strip": r"(power)?strip|extension|multi(plug|socket|prise)|pdu|ups|\w*steckdosenleiste|stekkerdoos",
}


def on_relay(appliance: Appliance, relay: Relay) -> list[Appliance]:
    """The appliance, any others that share its relay, and all that is measured inside any of them."""
    same = Relay.objects.filter(channel__household=appliance.household_id, via=relay.via, address=relay.address)
    cut = {appliance.pk, *same.values_list(Coalesce("channel__merged_into", "channel"), flat=True)}
    every = list(Appliance.objects.filter(household=appliance.household_id))
    while inside := {each.pk for each in every if each.part_of_id in cut} - cut:
        cut |= inside
    return [appliance, *(each for each in every if each.pk in cut and each != appliance)]


def names_of(loads: list[Appliance]) -> str:
    *others, last = (each.name for each in loads)
    return f"{', '.join(others)} and {last}" if others else last


def protected_as(appliance: Appliance) -> str:
    """What it is, such as "a fridge", if that must never be switched off automatically. Its name counts too."""
    # The name that its readings come under may be from before the plug was moved, so a chosen kind overrules that.
    unsure = appliance.kind_guessed or appliance.kind == Kind.OTHER
    names = [appliance.name, appliance.key.removeprefix("power:")] if unsure else [appliance.name]
    kinds = [appliance.judged_as, *map(guess_kind, names)]
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(names)).casefold())
    by_kind = (_PROTECTED_KINDS[kind] for kind in kinds if kind in _PROTECTED_KINDS)
    by_name = (what for what, pattern in _PROTECTED_NAMES.items() if any(re.fullmatch(pattern, w) for w in words))
    return next(by_kind, "") or next(by_name, "")


def why_never(appliance: Appliance, relay: Relay) -> str:
    """Why automatic switch-off is not offered, if it is not."""
    if what := protected_as(appliance):
        return f"it is {what}, going by its kind or its name"
    others = [each for each in on_relay(appliance, relay)[1:] if each.role != Role.IGNORED or _keeps_running(each)]
    return f"it would also cut {names_of(others)}" if others else ""


def must_keep_running(loads: list[Appliance]) -> list[Appliance]:
    """Those that a resident should think twice about: fridges, freezers and pumps."""
    return list(filter(_keeps_running, loads))


def _keeps_running(appliance: Appliance) -> bool:
    return bool({Kind(appliance.kind), guess_kind(appliance.name)} & (_PROTECTED_KINDS.keys() - {Kind.MAINS}))
