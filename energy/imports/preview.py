"""What an import of some files would store, worked out by the same code and kept nowhere."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import tzinfo
from typing import Any

import numpy as np

from energy.history.refresh import catch_up
from energy.imports.download.loading import FORMAT_NAME, Download
from energy.imports.outlook import Outlook
from energy.imports.spool import Spool, Spooled, drop_unfinished
from energy.imports.totals import totals
from energy.readers.readings import Origin
from energy.series.trace import Quality, Trace
from households.models import Appliance, Household
from households.refusal import Question, Refusal
from households.times import instant, zone_named

PLOT_POINTS = 120
_READINGS_AT_ONCE = 1_000_000


def objection(refusal: Refusal) -> dict[str, Any]:
    """What a file's entry says of a question or an error."""
    return {"question": refusal.as_dict()} if isinstance(refusal, Question) else {"error": str(refusal)}


def preview(household: Household, spools: Sequence[Spool]) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
    """Each file's channels, with any objection to them, and the household's totals over the files' period."""
    drop_unfinished(spools)
    outlook, files, bounds = Outlook(household), [], []
    for spool in spools:
        spool.update_old_digest(household)
        zone = zone_named(spool.options.timezone) if spool.options.timezone else household.zone
        channels = [
            _described(outlook, origin, part) | _summed(origin, part, zone) for origin, part in spool.channels.items()
        ]
        bounds += [each["period"] for each in channels if each["period"] and not each["sense"]]
        same = household.sources.filter(digest=spool.digest).first()
        files.append({"channels": channels, "imported_as": same and same.name})
        try:
            outlook.check(spool)
        except Refusal as refusal:
            files[-1] |= objection(refusal)
        outlook.add(spool)
    if not bounds:
        return files, None
    catch_up(household)
    start, end = min(first for first, _ in bounds), max(last for _, last in bounds)
    zone = household.zone if household.timezone else zone
    return files, totals(outlook, start, end) | _period(bounds, zone)


def preview_download(household: Household, download: Download) -> dict[str, Any]:
    names = {row["id"]: row["name"] for row in download.tables["households.channel"]}
    parts: dict[int, list[Spooled]] = {}
    for source in download.sources.values():
        for pk, part in source.parts.items():
            parts.setdefault(pk, []).append(part)
    zone = zone_named(download.household.get("timezone") or "UTC")
    held = [
        {
            "name": names[pk],
            "readings": sum(part.readings for part in own),
            "first": _time(min(packed.first_ms for part in own for packed in part.segments) // 1000, zone),
            "last": _time(max(packed.last_ms for part in own for packed in part.segments) // 1000, zone),
        }
        for pk, own in parts.items()
    ]
    power = [row["channel_ptr_id"] for row in download.tables["households.appliance"]]
    periods = [part.period for pk in power for part in parts.get(pk, ())]
    return {
        "format": FORMAT_NAME,
        "download": {"of": download.household.get("name", ""), "channels": held},
        "notes": download.notes(household),
        "period": _period(periods, zone) if periods else None,
    }


def _period(periods: list[tuple[int, int]], zone: tzinfo) -> dict[str, str]:
    return {
        "start": _time(min(first for first, _ in periods), zone),
        "end": _time(max(last for _, last in periods), zone),
    }


def _described(outlook: Outlook, origin: Origin, part: Spooled) -> dict[str, Any]:
    """Where the readings would go, and what they would do to those that are there."""
    slot = outlook.slot(origin)
    channel, overlap = slot.channel, slot.overlap(part)
    start, end = part.period
    return {
        "name": channel.name,
        "sense": origin.sense and str(origin.sense),
        "room": origin.room,
        "role": channel.role if isinstance(channel, Appliance) else None,
        "new": not (slot.stored or slot.parts),
        "beside": next((other.channel.name for other in outlook.alike(slot)), None),
        "repaired": bool(slot.stored and channel.repairs.filter(start_s__lt=end, end_s__gt=start).exists()),
        "repeats": overlap.common_s > 0,
        **{name: asdict(s) if (s := getattr(overlap, name)).seconds else None for name in ("covered", "outranked")},
    }


def _summed(origin: Origin, part: Spooled, zone: tzinfo) -> dict[str, Any]:
    edges = np.unique(np.linspace(*part.period, PLOT_POINTS + 1).astype(np.int64))
    passes = sum(packed.count for packed in part.segments) // _READINGS_AT_ONCE + 1
    parts, known = [], []
    for buckets in np.array_split(np.arange(len(edges) - 1), min(passes, len(edges) - 1)):
        own = edges[buckets[0] : buckets[-1] + 2]
        trace = part.trace(int(own[0]), int(own[-1]))
        parts.append(trace.cells(own))
        if len(pieces := np.flatnonzero(trace.known)):
            known += [_interval(trace, pieces[0], last=False), _interval(trace, pieces[-1], last=True)]
    cells = np.concatenate(parts)
    with np.errstate(invalid="ignore"):
        mean = (cells["energy_wh"] - cells["export_wh"]) * 3600 / cells["known_s"]
    first, last = ([_time(second, zone) for second in known[at]] if known else None for at in (0, -1))
    return {
        "first": first,
        "last": last,
        "period": (known[0][0], known[-1][1]) if known else None,
        "energy_wh": None if origin.sense else float(cells["energy_wh"].sum(dtype=float)),
        "export_wh": None if origin.sense else float(cells["export_wh"].sum(dtype=float)),
        "plot": [None if np.isnan(value) else round(value, 3) for value in mean.tolist()],
    }


def _interval(trace: Trace, piece: np.intp, *, last: bool) -> tuple[int, int]:
    """One row's worth: equal samples are a single piece of the trace, but means and held values keep their length."""
    start, end = trace.edges[piece : piece + 2].tolist()
    step = int(trace.step_s[piece])
    if trace.quality[piece] == Quality.SAMPLED and end - start > step:
        return (end - step, end) if last else (start, start + step)
    return start, end


def _time(at_s: int, zone: tzinfo) -> str:
    return instant(at_s, zone).isoformat()
