"""The four limits that the rules judge an appliance by."""

from dataclasses import asdict, dataclass, replace

OVERLOAD_SHARE = 0.95


@dataclass(frozen=True)
class Thresholds:
    standby_max_w: float
    active_min_w: float
    active_max_w: float | None = None  # None until there is evidence for one
    max_run_minutes: float | None = None  # None also for a load that is always on

    @property
    def overload_w(self) -> float | None:
        return None if self.active_max_w is None else OVERLOAD_SHARE * self.active_max_w

    def overridden(self, chosen: dict[str, float]) -> "Thresholds":
        """With an admin's values, which always win: a learned limit that contradicts one gives way."""
        limits = Thresholds(**asdict(self) | chosen)
        if "active_min_w" not in chosen:
            if limits.overload_w is not None and limits.active_min_w >= limits.overload_w:
                limits = replace(limits, active_min_w=limits.overload_w / 2)
            if "standby_max_w" in chosen and limits.active_min_w <= limits.standby_max_w:
                limits = replace(limits, active_min_w=limits.standby_max_w + 1)
        if "standby_max_w" not in chosen and limits.standby_max_w >= limits.active_min_w:
            limits = replace(limits, standby_max_w=limits.active_min_w / 2)
        if "active_max_w" not in chosen and limits.overload_w is not None and limits.overload_w <= limits.active_min_w:
            limits = replace(limits, active_max_w=None)
        return limits
