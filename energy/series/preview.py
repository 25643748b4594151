"""What an import of a file would store, worked out by the same code and kept nowhere."""

from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO

import numpy as np

from energy.readers.files.reading import Account, Options, read
from energy.readers.readings import Origin, Readings, Timing
from energy.series.trace import Quality, Trace
from energy.series.tracing import Points, trace_of
from households.refusal import Question
from households.times import instant, zone_named

PLOT_POINTS = 120
_READINGS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class _Chunk:
    """Readings that wait in the scratch file, so that memory does not grow with the file."""

    timing: Timing
    offset: int
    size: int
    first_s: int
    last_s: int
    end_s: int


@dataclass
class _Channel:
    scratch: IO[bytes]
    chunks: list[_Chunk] = field(default_factory=list)

    def add(self, readings: Readings) -> None:
        points = Points.ordered(readings.timing, readings.at_ms, readings.values)
        first_s, last_s = (points.at_ms[[0, -1]] // 1000).tolist()
        end_s = last_s + (1 if np.isnan(points.values[-1]) else points.timing.tail_s)
        self.chunks.append(_Chunk(points.timing, self.scratch.tell(), len(points.at_ms), first_s, last_s, end_s))
        self.scratch.write(points.at_ms.tobytes() + points.values.tobytes())

    def trace(self, start: int, end: int) -> Trace:
        near = [
            chunk
            for chunk in self.chunks
            if chunk.first_s - (reach := max(chunk.timing.hold_s, chunk.timing.tail_s) + 120) < end
            and chunk.last_s + reach > start
        ]
        return trace_of([[self._points(chunk) for chunk in near]], start, end)

    def _points(self, chunk: _Chunk) -> Points:
        self.scratch.seek(chunk.offset)
        at_ms = np.frombuffer(self.scratch.read(8 * chunk.size), np.int64)
        return Points(chunk.timing, at_ms, np.frombuffer(self.scratch.read(4 * chunk.size), np.float32))


def preview(file: BinaryIO, name: str, options: Options) -> dict[str, Any]:
    """The account, with `channels` and `question`. While a question is open there are no channels to show.

    Any other `Refusal` is raised.
    """
    account = Account()
    channels: dict[Origin, _Channel] = {}
    with TemporaryFile() as scratch:
        try:
            for readings in read(file, name, options, account):
                channels.setdefault(readings.origin, _Channel(scratch)).add(readings)
        except Question as asked:
            question = {"text": asked.text, "option": asked.option, "choices": list(asked.choices)}
            return account.as_dict() | {"channels": [], "question": question}
        zone = zone_named(options.timezone) if options.timezone else UTC
        shown = [_shown(origin, channel, zone) for origin, channel in channels.items()]
    for channel in shown:
        channel["columns"] = [
            c["column"] for c in account.columns if c["appliance"] == channel["name"] and not c["skipped"]
        ]
    return account.as_dict() | {"channels": shown, "question": None}


def _shown(origin: Origin, channel: _Channel, zone: tzinfo) -> dict[str, Any]:
    start = min(chunk.first_s for chunk in channel.chunks)
    end = max(chunk.end_s for chunk in channel.chunks)
    edges = np.unique(np.linspace(start, end, PLOT_POINTS + 1).astype(np.int64))
    passes = sum(chunk.size for chunk in channel.chunks) // _READINGS_AT_ONCE + 1
    parts, known = [], []
    for buckets in np.array_split(np.arange(len(edges) - 1), min(passes, len(edges) - 1)):
        own = edges[buckets[0] : buckets[-1] + 2]
        trace = channel.trace(int(own[0]), int(own[-1]))
        parts.append(trace.cells(own))
        if len(pieces := np.flatnonzero(trace.known)):
            known += [_interval(trace, pieces[0], zone, last=False), _interval(trace, pieces[-1], zone, last=True)]
    cells = np.concatenate(parts)
    with np.errstate(invalid="ignore"):
        mean = (cells["energy_wh"] - cells["export_wh"]) * 3600 / cells["known_s"]
    return {
        "name": origin.name,
        "kind": origin.kind and str(origin.kind),
        "sense": origin.sense and str(origin.sense),
        "room": origin.room,
        "first": known[0] if known else None,
        "last": known[-1] if known else None,
        "energy_wh": None if origin.sense else float(cells["energy_wh"].sum(dtype=float)),
        "export_wh": None if origin.sense else float(cells["export_wh"].sum(dtype=float)),
        "coverage": float(cells["known_s"].sum(dtype=float) / (end - start)),
        "plot": {
            "time": [_time(at, zone) for at in edges[:-1].tolist()],
            "mean": [None if np.isnan(value) else round(value, 3) for value in mean.tolist()],
            "max": [None if np.isnan(value) else round(value, 3) for value in cells["max_w"].tolist()],
        },
    }


def _interval(trace: Trace, piece: np.intp, zone: tzinfo, *, last: bool) -> dict[str, Any]:
    """One row's worth: equal samples are a single piece of the trace, but means and held values keep their length."""
    start, end = trace.edges[piece : piece + 2].tolist()
    step = int(trace.step_s[piece])
    if trace.quality[piece] == Quality.SAMPLED and end - start > step:
        start, end = (end - step, end) if last else (start, start + step)
    return {"start": _time(start, zone), "end": _time(end, zone), "value": round(float(trace.values[piece]), 3)}


def _time(at_s: int, zone: tzinfo) -> str:
    return instant(at_s, zone).isoformat()
