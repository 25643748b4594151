"""What a download of 0.1.0 lacks: the timing of its readings, roles, and decisions apart from alerts."""

from collections.abc import Mapping
from dataclasses import replace

from energy.alerts.models import UNHANDLED
from energy.imports.download.records import Row
from energy.readers.meaning.decision import propose
from energy.readers.meaning.evidence import Evidence
from energy.readers.readings import Form
from energy.readers.timing import CHANGE_ONLY, infer_timing
from energy.series.tracing import Points
from households.kinds import Kind
from households.roles import Flow, Placement, Role


def timed(points: Points, *, presence: bool) -> Points:
    """With the timing that the stamps and values suggest."""
    timing = infer_timing(points.at_ms, points.values)
    if presence:
        timing = replace(timing, form=Form.CHANGES) if timing.form is Form.SAMPLES else CHANGE_ONLY
    return replace(points, timing=timing)


def directions(points: Points) -> set[Flow]:
    """The ways in which power flowed."""
    return {flow for flow, seen in ((Flow.DRAWS, points.values > 0), (Flow.FEEDS, points.values < 0)) if seen.any()}


def complete(tables: dict[str, list[Row]], flowed: Mapping[int, set[Flow]]) -> None:
    """Add the roles that keep its totals, and the decisions. `flowed` has each channel's `directions`."""
    channels = {row["id"]: row for row in tables["households.channel"]}
    phases = {}
    for row in tables["households.appliance"]:
        row["placement"] = Placement.KEPT.value
        if row.get("kind") == Kind.MAINS:
            pk = row["channel_ptr_id"]
            (meaning,) = propose([Evidence(channels[pk]["name"], "W")])
            flow = Flow.FEEDS if meaning.flow is Flow.FEEDS or flowed[pk] == {Flow.FEEDS} else Flow.BOTH
            row.update(role=Role.GRID.value, flow=flow.value, phase=meaning.phase)
            if meaning.phase and flow is Flow.BOTH:
                phases[pk] = row
    if len(phases) > 1 and any(Flow.FEEDS in flowed[pk] for pk in phases):
        for row in phases.values():
            row["register"] = f"Phase {row['phase']}"  # registers are added without netting, as 0.1.0 added phases
    tables["alerts.decision"] = [
        {name: alert.get(name) for name in ("id", "household_id", "kind", "start_s", "end_s")}
        | {name: alert.get(name, unset) for name, unset in UNHANDLED.items()}
        | {"alert_id": alert["id"], "channel_key": channels[alert["channel_id"]].get("key")}
        for alert in tables["alerts.alert"]
        if alert.get("channel_id") in channels and (alert.get("acknowledged_at") or alert.get("snoozed_until"))
    ]
