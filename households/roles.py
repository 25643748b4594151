"""What a power channel measures, which decides how it counts in a household's totals."""

from enum import StrEnum


class Role(StrEnum):
    GRID = "grid"  # the meter at the boundary
    SOLAR = "solar"  # generation of any sort
    BATTERY = "battery"
    HOME = "home"  # everything that the home used, as an inverter reports it
    APPLIANCE = "appliance"  # a plug or a circuit
    IGNORED = "ignored"

    @property
    def label(self) -> str:
        return _ROLE_LABELS[self]


_ROLE_LABELS = {
    Role.GRID: "Grid meter",
    Role.SOLAR: "Solar",
    Role.BATTERY: "Home battery",
    Role.HOME: "Everything the home uses",
    Role.APPLIANCE: "Appliance or circuit",
    Role.IGNORED: "Ignored",
}


class Flow(StrEnum):
    """Which directions a grid or battery channel measures."""

    BOTH = "both"  # net: drawing less feeding
    DRAWS = "draws"  # import, or charge
    FEEDS = "feeds"  # export, or discharge


def only_feeds(role: str | None, flow: str) -> bool:
    """Whether such a channel measures nothing but generation, export or discharge."""
    return role == Role.SOLAR or (role in (Role.GRID, Role.BATTERY) and flow == Flow.FEEDS)


class Placement(StrEnum):
    """Who decided how a channel counts."""

    GUESSED = "guessed"  # Wattward, which may revise what it is part of as readings come
    KEPT = "kept"  # an upgrade, so as to keep the totals; only a person changes it
    CHOSEN = "chosen"  # a person, or a source that names its supply
