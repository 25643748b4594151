"""Backups are keyed by app label, so the models that belong to this layer but began elsewhere keep theirs."""

from energy.history.models.days import DAY_FORMAT, RUNS_FORMAT, Day, LabelledDay, Profile, SettingChange, Use
from energy.history.models.feeds import CounterBlock, Feed
from energy.history.models.meter import METER_FORMAT, Connection, MeterState, Stay
from energy.history.models.split import SPLIT_FORMAT, Finding, LargeLoad, RejectedRun, SplitDay, SplitState

__all__ = [
    "DAY_FORMAT",
    "METER_FORMAT",
    "RUNS_FORMAT",
    "SPLIT_FORMAT",
    "Connection",
    "CounterBlock",
    "Day",
    "Feed",
    "Finding",
    "LabelledDay",
    "LargeLoad",
    "MeterState",
    "Profile",
    "RejectedRun",
    "SettingChange",
    "SplitDay",
    "SplitState",
    "Stay",
    "Use",
]
