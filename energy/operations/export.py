"""Everything that a household owns, as a ZIP of open formats that is made while it is sent."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import orjson
import pyarrow as pa
from django.db.models import BinaryField, QuerySet
from django.template.loader import render_to_string
from pyarrow import csv

from energy.cnn.models import Version
from energy.history.refresh import catch_up
from energy.imports.download.archive import FORMAT, MANIFEST, ReadingsFile, records_name, weights_name
from energy.operations.ownership import owned_by
from energy.readers.files.arrays import as_arrow, as_arrow_texts
from energy.readers.readings import STANDINGS
from energy.series import store
from energy.series.clock import utc_texts
from energy.series.models import Source
from energy.series.spans import Spans
from energy.series.tracing import Points
from households.formats import to_csv
from households.kinds import Sense
from households.models import Channel, Household
from households.times import instant
from identification import kept
from identification.models import Samples
from identification.waveform import stored

Member = tuple[str, Iterable[bytes]]

# A webhook's address is often its only password.
_SECRET = {"digest", "secret", "password", "address"}
# These have files of their own, or are worked out from the readings.
_NOT_RECORDS = {"series.segment", "series.stale", "history.day", "cnn.labelledday", "identification.samples"}
_NOT_RECORDS |= {"history.splitstate", "history.splitday", "history.finding"}


class _Outlet(io.RawIOBase):
    def __init__(self) -> None:
        self.waiting: list[bytes] = []

    def write(self, data: Any) -> int:
        self.waiting.append(bytes(data))
        return len(data)

    def taken(self) -> bytes:
        data, self.waiting = b"".join(self.waiting), []
        return data


def export(household: Household) -> Iterator[bytes]:
    catch_up(household)  # the latest live readings have only a provisional timing until then
    outlet = _Outlet()
    with ZipFile(outlet, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in _members(household):
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    if outlet.waiting:
                        yield outlet.taken()
    yield outlet.taken()


def _members(household: Household) -> Iterator[Member]:
    yield "README.txt", [render_to_string("operations/export.txt", {"household": household}).encode()]
    yield "alerts.csv", _alerts(household)
    people = household.memberships.values_list("user", "user__username", "user__email", "role")
    yield "members.csv", map(_row, [("id", "username", "email", "role"), *people])
    # Listed before the records, so that each file's channel and source are among those.
    channels, sources = list(household.channels.select_related("sensor", "room")), household.sources.in_bulk()
    for rows in owned_by(household):
        if rows.model._meta.label_lower not in _NOT_RECORDS:
            yield records_name(rows.model._meta.label_lower), _records(rows)
    files = []
    for channel in channels:
        forms = channel.segments.filter(source__in=sources).values_list("source", "form").distinct()
        for source, standings in sorted({(source, form in STANDINGS) for source, form in forms}):
            name = f"{'counters' if standings else 'readings'}/{_plain(channel.name)}-{channel.pk}-{source}.csv"
            files.append(ReadingsFile(name, channel.pk, source, []))
            yield name, _readings(channel, sources[source], files[-1], standings=standings)
    yield MANIFEST, [json.dumps({"format": FORMAT, "readings": list(map(asdict, files))}).encode()]
    for samples in _one_by_one(Samples.objects.filter(capture__batch__household=household)):
        yield f"captures/{samples.pk}.csv", [_waveforms(samples)]
    for example in _one_by_one(household.examples.all()):
        loads = [asdict(stored.unpack(data)) for data in (example.load, example.counterpart) if data]
        yield f"examples/{example.pk}.json", [orjson.dumps(loads, option=orjson.OPT_SERIALIZE_NUMPY)]
    for model in _one_by_one(Version.objects.filter(appliance__household=household)):
        yield weights_name(model.pk), [bytes(model.weights)]
    for upload in household.uploads.all():
        if upload.file.storage.exists(upload.file.name):
            with upload.file.open("rb") as file:
                yield f"uploads/{upload.pk}-{_plain(upload.name)}", file.chunks()


def _one_by_one(rows: QuerySet[Any]) -> Iterator[Any]:
    """No cursor stays open during a slow download, which would keep SQLite's log growing."""
    for pk in list(rows.values_list("pk", flat=True)):
        yield from list(rows.filter(pk=pk))


def _plain(name: str) -> str:
    return re.sub(r"[^\w.]+", "_", name)[-60:].strip("._")


def _records(rows: QuerySet[Any]) -> Iterator[bytes]:
    fields = [field for field in rows.model._meta.local_concrete_fields if not isinstance(field, BinaryField)]
    key = rows.model._meta.pk.attname
    rows = rows.order_by(key).values(*(field.attname for field in fields if field.name not in _SECRET))
    yield b"["
    page, before = list(rows[:1000]), b"\n"
    while page:
        yield before + ",\n".join(json.dumps(row, default=str, ensure_ascii=False) for row in page).encode()
        page, before = list(rows.filter(pk__gt=page[-1][key])[:1000]), b",\n"
    yield b"\n]\n"


def _alerts(household: Household) -> Iterator[bytes]:
    yield _row(("appliance", "kind", "start", "end", "peak_w", "energy_wh"))
    columns = ("channel__name", "kind", "start_s", "end_s", "peak_w", "energy_wh")
    for name, kind, start_s, end_s, *figures in household.alerts.order_by("start_s", "pk").values_list(*columns):
        times = (instant(second, household.zone).isoformat() for second in (start_s, end_s))
        yield _row((name, kind, *times, *figures))


def _readings(channel: Channel, source: Source, file: ReadingsFile, *, standings: bool) -> Iterator[bytes]:
    """Under the title that an import reads as the same channel. The rows' timings are added to `file` as they go."""
    yield _row(("time", f"{channel.name} (Wh)" if standings else _title(channel)))
    segments = channel.segments.filter(source=source)
    # A live value can end on a day with no reading, as at an outage.
    held = store.extent(segments) if source.live else Spans.of()
    stamped = Spans.of((ms // 1000, ms // 1000 + 1) for ms in segments.values_list("first_ms", flat=True))
    for start, end in store.windows(store.days_in(held | stamped), segments):
        by_timing = defaultdict(list)
        for part in store.readings(channel.pk, start, end).get(source.pk, ()):
            if (part.timing.form in STANDINGS) == standings:
                by_timing[part.timing].append(part)
        for timing, parts in by_timing.items():
            # Of two live readings with one stamp, the later counts.
            joined = Points.joined(parts)
            inside = slice(*np.searchsorted(joined.at_ms, [start * 1000, end * 1000]))
            if len(at_ms := joined.at_ms[inside]):
                file.add(timing, len(at_ms))
                values = joined.values[inside]
                yield _csv([as_arrow_texts(utc_texts(at_ms)), as_arrow(values, ~np.isnan(values))])


def _title(channel: Channel) -> str:
    sensor = getattr(channel, "sensor", None)
    if sensor and sensor.sense == Sense.PERSON:
        return f"person.{channel.name.removeprefix('person.')}"
    return f"{channel.room or ''} {sensor.sense}".strip() if sensor else f"{channel.name} (W)"


def _waveforms(samples: Samples) -> bytes:
    capture = kept.unpack(samples.data).capture
    phases = [""] if len(capture.voltage_v) == 1 else range(1, len(capture.voltage_v) + 1)
    titles = ["time_s", *(f"voltage{n}_v" for n in phases), *(f"current{n}_a" for n in phases)]
    waves = [wave.astype(np.float32) for wave in (*capture.voltage_v, *capture.current_a)]
    return _row(titles) + _csv([np.arange(len(waves[0])) / capture.rate_hz, *waves])


def _row(cells: Sequence[Any]) -> bytes:
    """It ends as Arrow's rows do."""
    return to_csv([cells]).removesuffix("\r\n").encode() + b"\n"


def _csv(columns: list[Any]) -> bytes:
    text, table = pa.BufferOutputStream(), pa.table(columns, [str(n) for n in range(len(columns))])
    csv.write_csv(table, text, csv.WriteOptions(include_header=False, quoting_style="none"))
    return bytes(text.getvalue().to_pybytes())
