"""What a power channel measures, which decides how it counts in a household's totals."""

from enum import StrEnum


class Role(StrEnum):
    GRID = "grid"  # the meter at the boundary
    SOLAR = "solar"  # generation of any sort
    BATTERY = "battery"
    HOME = "home"  # everything that the home used, as an inverter reports it
    APPLIANCE = "appliance"  # a plug or a circuit
    IGNORED = "ignored"


class Flow(StrEnum):
    """Which directions a grid or battery channel measures."""

    BOTH = "both"  # net: drawing less feeding
    DRAWS = "draws"  # import, or charge
    FEEDS = "feeds"  # export, or discharge
