"""Backups are keyed by app label, so the models that belong to this layer but began elsewhere keep theirs."""

from energy.history.models.days import DAY_FORMAT, RUNS_FORMAT, Day, LabelledDay, Profile, SettingChange, Use
from energy.history.models.feeds import CounterBlock, Feed

__all__ = ["DAY_FORMAT", "RUNS_FORMAT", "CounterBlock", "Day", "Feed", "LabelledDay", "Profile", "SettingChange", "Use"]
