"""Files read as the importer reads them, and traced as the store traces them."""

import gzip
import io
import zipfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import openpyxl

from energy.readers.files.reading import Account, Options, read
from energy.series.tracing import Points, trace_of

START = datetime(2026, 3, 14, tzinfo=UTC)


@dataclass
class Imported:
    account: Account
    origins: dict
    chunks: dict

    def trace(self, name):
        parts = self.chunks[name]
        start = min(int(part.at_ms[0]) // 1000 for part in parts)
        end = max(int(part.at_ms[-1]) // 1000 + part.timing.tail_s for part in parts)
        return trace_of([parts], start, end)

    def known_s(self, name):
        trace = self.trace(name)
        return int(trace.lengths_s[trace.known].sum())

    def first(self, name):
        trace = self.trace(name)
        return datetime.fromtimestamp(int(trace.edges[np.argmax(trace.known)]), UTC)

    @property
    def wh(self):
        """Signed, and for presence the hours that someone was there."""
        traces = {name: self.trace(name) for name in self.chunks}
        return {name: float(np.nansum(t.values.astype(float) * t.lengths_s)) / 3600 for name, t in traces.items()}

    @property
    def aside(self):
        return [row for entry in self.account.set_aside for row in entry["rows"]]


def imported(content, name="readings.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    result = Imported(Account(), {}, {})
    for readings in read(io.BytesIO(data), name, Options.from_dict({"timezone": "UTC"} | options), result.account):
        assert (readings.at_ms.dtype, readings.values.dtype) == (np.int64, np.float32)
        assert len(readings.at_ms) == len(readings.values) > 0
        assert not np.isinf(readings.values).any()
        result.origins[readings.origin.name] = readings.origin
        points = Points.ordered(readings.timing, readings.at_ms, readings.values)
        result.chunks.setdefault(readings.origin.name, []).append(points)
    return result


def table(header, values, step_s=60, *, at_s=None, stamp="%Y-%m-%d %H:%M:%S", separator=","):
    """A row for each value, a step apart or at the given seconds."""
    seconds = at_s or [index * step_s for index in range(len(values))]
    times = [(START + timedelta(seconds=second)).strftime(stamp) for second in seconds]
    rows = [f"{time}{separator}{value}" for time, value in zip(times, values, strict=True)]
    return "\n".join([header, *rows] if header else rows) + "\n"


def gzipped(content):
    return gzip.compress(content.encode() if isinstance(content, str) else content, 1)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()
