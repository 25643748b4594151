"""Emporia Vue: mean kW or kWh for the mains' legs and each circuit, in a zone that the header names."""

import re
from dataclasses import replace

from energy.readers.files.layout import Column, Layout, meter
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number
from households.kinds import Kind, guess_kind
from households.roles import Flow, Role

_TITLE = re.compile(r"(.*?) ?\((kWatts|kWhs)\)", re.I)
_LEG = re.compile(r"(.*)[- ]mains[_ ][abc]", re.I)
_STEPS_S = {"1SEC": 1, "1MIN": 60, "15MIN": 900, "1H": 3600, "1DAY": 86400}


def layout(table: Table) -> Layout | None:
    found = {place: match for place, title in enumerate(table.header) if (match := _TITLE.fullmatch(title))}
    if not found or not any(name.startswith("time bucket") for name in table.names):
        return None
    monitors = [leg[1] for match in found.values() if (leg := _LEG.fullmatch(match[1]))]
    columns = {place: _column(match, monitors) for place, match in found.items()}
    step_s = _STEPS_S.get(table.stem.rpartition("-")[2])
    return replace(timed(table, "Emporia Vue"), columns=columns, day_order="mdy", lone_step_s=step_s, unfinished=True)


def _column(match: re.Match[str], monitors: list[str]) -> Column:
    title, label = match[0], match[1]
    unit, number = ("kW", Number.MEAN) if match[2].lower() == "kwatts" else ("kWh", Number.ENERGY)
    if leg := _LEG.fullmatch(label):
        name = f"{leg[1]} mains"
        return replace(meter(title, unit, number, part="phase"), name=name, device=name, flow=Flow.BOTH)
    monitor = next((each for each in monitors if label.startswith(each)), label.partition("-")[0])
    # A circuit is "monitor-type-name", or "monitor-Circuit_5" until it is given a name. A plug has only a name.
    sort, _, name = label[len(monitor) + 1 :].replace("Multi-use", "Multiuse", 1).partition("-")
    kinds = map(guess_kind, (name, sort) if monitor in monitors else (name, label))
    kind = next((kind for kind in kinds if kind not in (Kind.OTHER, Kind.MAINS)), Kind.OTHER)
    name = name.strip() or f"{monitor} {sort}".strip()
    role = Role.SOLAR if sort.startswith("Solar") else Role.APPLIANCE
    return Column(title, name, unit, number, certain=True, role=role, kind=kind, device=title)
