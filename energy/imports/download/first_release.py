"""What a download of 0.1.0 lacks: the timing of its readings, roles, and decisions apart from alerts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from energy.alerts.models import UNHANDLED
from energy.imports.download.records import Row
from energy.readers.files.intervals import lengths_s, means
from energy.readers.meaning.decision import propose
from energy.readers.meaning.evidence import Evidence
from energy.readers.options import Number
from energy.readers.readings import Form, Origin, Timing
from energy.readers.timing import CHANGE_ONLY, infer_timing
from energy.series.tracing import Points
from households.kinds import Kind
from households.roles import Flow, Placement, Role

_TIMING_OF_FORMAT = {"Home Assistant history": CHANGE_ONLY, "tracebase": Timing(Form.CHANGES, 1, 60, 1)}


def timed(points: Points, summary: Any, channel: int, *, presence: bool) -> list[Points]:
    """With the timing that their import's summary implies, or else that the stamps and values suggest."""
    number, format_name = _how_read(summary, channel)
    at_s = points.at_ms // 1000
    if number in (Number.COUNTER, Number.ENERGY, Number.MEAN) and len(at_s) > 1 and np.diff(at_s).all():
        ends_s = at_s + lengths_s(at_s, None)
        if number == Number.COUNTER:  # its means leave no gaps
            ends_s[:-1] = at_s[1:]
        parts = means(Origin(""), at_s, ends_s, points.values.astype(np.float64))
        return [Points(part.timing, part.at_ms, part.values) for part in parts]
    timing = _TIMING_OF_FORMAT.get(format_name) or infer_timing(points.at_ms, points.values)
    if presence:
        timing = replace(timing, form=Form.CHANGES) if timing.form is Form.SAMPLES else CHANGE_ONLY
    return [replace(points, timing=timing)]


def lost_intervals(points: Points, summary: Any, channel: int) -> int:
    """Of a counter's means, which leave no gaps. Where their length changed, 0.1.0 wrote an empty value over one."""
    return int(np.isnan(points.values[:-1]).sum()) if _how_read(summary, channel)[0] == Number.COUNTER else 0


def _how_read(summary: Any, channel: int) -> tuple[Any, str]:
    """What the channel's numbers were, and the file's format. Live readings have neither."""
    match summary:
        case {"format": str(format_name), "channels": list(channels), "columns": list(columns)}:
            names = [str(each.get("name")).casefold() for each in _rows(channels) if each.get("id") == channel]
            own = (each for each in _rows(columns) if str(each.get("appliance")).casefold() in names)
            return next((each.get("number") for each in own if not each.get("skipped")), None), format_name
    return None, ""


def _rows(given: list[Any]) -> list[Row]:
    return [each for each in given if isinstance(each, dict)]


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
