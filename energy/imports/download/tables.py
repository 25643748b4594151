"""Which tables of a download are imported again. A test holds every table of a household to one of the two lists."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Carried:
    """How a table's rows are imported. Foreign keys follow their rows; those to people are emptied."""

    identity: tuple[str, ...] = ()  # what makes a row one that the household has already; by default every column
    with_parent: bool = False  # it is part of its parent row, and is never added to one that was there
    reset: dict[str, Any] = field(default_factory=dict)  # columns that do not take the download's value
    numbers: dict[str, str] = field(default_factory=dict)  # plain columns that hold a table's id; 0 if its row is gone
    sound: Callable[[dict[str, Any]], bool] = lambda row: True  # checks what its fields cannot, as inside JSON


def _has_a_days_prices(row: dict[str, Any]) -> bool:
    prices = row.get("prices")
    numbers = isinstance(prices, list) and all(price is None or isinstance(price, int | float) for price in prices)
    return numbers and len(row["prices"]) in (24, 48, 96)


def _has_a_power_and_a_length(row: dict[str, Any]) -> bool:
    return all(isinstance(row.get(name), int) and row[name] > 0 for name in ("watts", "least_w", "most_w", "on_s"))


# A table stands below those that it needs.
CARRIED = {
    "households.room": Carried(),
    "households.channel": Carried(("household_id", "key")),
    "households.appliance": Carried(with_parent=True, reset={"proposal": None, "replaced": None}),
    "households.sensor": Carried(with_parent=True),
    "series.source": Carried(("household_id", "digest"), reset={"live": False, "summary": {}}),
    "households.repair": Carried(),
    "history.settingchange": Carried(with_parent=True),
    "history.connection": Carried(("household_id",)),
    "history.stay": Carried(),
    "history.largeload": Carried(("appliance_id",), sound=_has_a_power_and_a_length),
    "history.rejectedrun": Carried(),
    # An alert that was live when it was downloaded is history here, and notifies nobody.
    "alerts.alert": Carried(("channel_id", "kind", "start_s"), reset={"live_until_s": None}),
    "alerts.decision": Carried(numbers={"alert_id": "alerts.alert"}),
    "presence.away": Carried(("household_id", "start_s")),
    "presence.usualabsence": Carried(("household_id", "weekday", "start", "end")),
    "presence.return": Carried(),
    "money.billing": Carried(("household_id",)),
    "money.tariff": Carried(("household_id", "starts_on")),
    "money.rate": Carried(with_parent=True),
    "money.season": Carried(with_parent=True),
    "money.tier": Carried(with_parent=True),
    "money.candidate": Carried(("household_id", "name")),
    "money.pricesource": Carried(("household_id", "name", "created_at")),
    "money.priceday": Carried(("source_id", "day"), sound=_has_a_days_prices),
    "money.pricesensor": Carried(("household_id", "entity")),
    "cnn.version": Carried(with_parent=True),
}

# Of the household's own row, which a household with no readings takes from the download.
SETTINGS = ("timezone", "simulated")

# Whole apps, or single tables.
LEFT_BEHIND = {
    # Importing these would let people in, or send them messages.
    *("households.membership", "households.invitation", "households.token", "households.formermember"),
    "notifications",
    # Only an admin who can see the plug may let Wattward switch it.
    "switching",
    # These come from the readings, which have files of their own.
    *("series.segment", "series.stale", "history.profile", "history.day", "cnn.labelledday", "presence.use"),
    *("series.inversion", "alerts.withdrawnalert", "history.meterstate"),
    *("history.splitstate", "history.splitday", "history.finding"),
    # These belong to the site that made the download.
    *("households.job", "households.upload", "imports", "live", "operations", "homeassistant"),
    # No report or alert depends on captures.
    "identification",
}
