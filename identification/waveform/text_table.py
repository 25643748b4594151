"""Captures saved as text, by an instrument or by a spreadsheet."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from households.refusal import Refusal
from identification.waveform.recording import Channel, Recording, channel, check_size, unit_of

_HEAD_BYTES = 16384
_MAX_COLUMNS = 64
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_CLOCK = r"(?P<h>\d\d?):(?P<m>\d\d):(?P<s>\d\d(?:[.,]\d+)?)"
# A power analyser writes `0d - 00:00:00,000064999`: one field with a separator in it.
_ANALYSER_TIME = re.compile(rb'(d - \d\d:\d\d:\d\d)"?[,;\t|] ?"?(?=\d{9})')
_STATED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|\bfs\b|\brate_hz)\W{0,9}(\d+(?:\.\d+)?)\s*(k?)(?![\d.]|,\d)", re.I
)


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    decimal: str
    width: int
    numbers: list[int]
    clock: int | None


def read_text(data: bytes) -> Recording:
    if b"\0" in data[:_HEAD_BYTES]:
        raise Refusal("This is not a capture that Wattward can read. Save it as CSV (UTF-8), WAV, FLAC, NPY or NPZ.")
    if _ANALYSER_TIME.search(data[:_HEAD_BYTES]):
        data = _ANALYSER_TIME.sub(rb"\1.", data)
    lines = data[:_HEAD_BYTES].splitlines(keepends=True)[: -1 if len(data) > _HEAD_BYTES else None]
    sample = [text for line in lines[len(lines) // 2 :][:24] if re.search(r"\d", text := _text(line))]
    layout = _layout(sample)
    above: list[list[str]] = []
    for line in lines:
        cells = _cells(_text(line), layout.delimiter, layout.width)
        if all(_NUMBER.fullmatch(cells[column]) for column in layout.numbers):
            break
        above.append(cells)
    check_size(data.count(b"\n") * len(layout.numbers))
    table = _table(data[sum(map(len, lines[: len(above)])) :], layout)
    headings = _headings(above, layout)
    channels = [channel(_floats(table[str(column)]), headings[column]) for column in layout.numbers]
    if layout.clock is not None:
        channels.insert(0, Channel(_seconds(table[str(layout.clock)]), "time", "time", "time"))
    return Recording(tuple(channels), _stated_rate_hz(above))


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").strip("\r\n")


def _cells(line: str, delimiter: str, width: int = 0) -> list[str]:
    if delimiter == " ":
        cells = re.sub(r"\s+(?=[(\[])", "", line.lstrip("# ")).split()
    else:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    return cells + [""] * (width - len(cells))


def _layout(sample: list[str]) -> _Layout:
    for delimiter in ";\t|, ":
        rows = [_cells(line, delimiter) for line in sample]
        width = max(Counter(map(len, rows)).items(), key=lambda seen: seen[1], default=(0, 0))[0]
        if width > _MAX_COLUMNS:
            raise Refusal(f"This file has more than {_MAX_COLUMNS} columns. A capture has a row for each sample.")
        columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
        numbers = [at for at, cells in enumerate(columns) if _mostly(_NUMBER.fullmatch, cells)]
        if len(numbers) >= 2:
            marks = [re.sub(r"[^.,]", "", cell)[-1:] for at in numbers for cell in columns[at]]
            clocks = (at for at, cells in enumerate(columns) if _mostly(re.compile(_CLOCK).search, cells))
            decimal = "," if marks.count(",") > marks.count(".") else "."
            return _Layout(delimiter, decimal, width, numbers, next(clocks, None))
    raise Refusal("This file does not have two columns of numbers. A capture needs both voltage and current.")


def _mostly(matches: Callable[[str], object], cells: tuple[str, ...]) -> bool:
    return 2 * sum(bool(matches(cell)) for cell in cells) > len(cells)


def _headings(above: list[list[str]], layout: _Layout) -> list[str]:
    """The last row of words above the numbers, joined to the one before it if it only gives units."""
    rows = [
        [cell.lstrip("# ") for cell in row]
        for row in above
        if sum(bool(row[at]) and not _NUMBER.fullmatch(row[at]) for at in layout.numbers) >= 2
    ]
    if not rows:
        return [""] * layout.width
    if len(rows) > 1 and sum(bool(unit_of(rows[-1][at])) for at in layout.numbers) >= 2:
        return [f"{name} ({unit.strip('()[]')})" for name, unit in zip(rows[-2], rows[-1], strict=False)]
    return rows[-1]


def _stated_rate_hz(above: list[list[str]]) -> float | None:
    for names, values in pairwise(above):
        step = dict(zip(map(str.lower, names), values, strict=False)).get("increment", "")
        if re.fullmatch(r"[1-9](\.\d+)?e-\d\d?", step, re.I):
            return 1 / float(step)
    match = _STATED_RATE.search("\n".join(" ".join(row) for row in above))
    return float(match[1]) * (1000 if match[2] else 1) if match else None


def _table(body: bytes, layout: _Layout) -> pa.Table:
    types = {str(column): pa.float64() for column in layout.numbers}
    if layout.clock is not None:
        types[str(layout.clock)] = pa.string()
    if layout.delimiter == " ":
        body = b"\n".join(b" ".join(line.split()) for line in body.splitlines())
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=[str(column) for column in range(layout.width)], use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=layout.delimiter),
            pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types), decimal_point=layout.decimal),
        )
    except pa.ArrowInvalid:
        return _untidy_table(body, layout)


def _untidy_table(body: bytes, layout: _Layout) -> pa.Table:
    """Ragged rows, footers and grouped digits, a row at a time. A cell that holds no number is a missing sample."""
    spelling = str.maketrans({"−": "-", layout.decimal: ".", ",.".replace(layout.decimal, ""): None})
    numbers = {column: array("d") for column in layout.numbers}
    clocks = []
    for line in io.StringIO(body.decode(errors="replace"), newline=None):
        cells = _cells(line[:_HEAD_BYTES].rstrip("\n"), layout.delimiter, layout.width)
        if layout.clock is not None:
            clocks.append(cells[layout.clock])
        for column, values in numbers.items():
            values.append(_number(cells[column], layout.decimal, spelling))
    table = {str(column): np.asarray(values) for column, values in numbers.items()}
    return pa.table(table | ({} if layout.clock is None else {str(layout.clock): clocks}))


def _number(cell: str, decimal: str, spelling: dict[int, str | None]) -> float:
    if re.search(rf"[{',.'.replace(decimal, '')}](?!\d{{3}}(\D|$))", cell):
        return np.nan
    try:
        return float(cell.translate(spelling))
    except ValueError:
        return np.nan


def _floats(column: pa.ChunkedArray) -> np.ndarray:
    """By way of a tensor, because a column's own `to_numpy` imports pandas."""
    batch = pa.RecordBatch.from_struct_array(pc.make_struct(column.combine_chunks()))
    return batch.to_tensor(null_to_nan=True).to_numpy().ravel()


def _seconds(stamps: pa.ChunkedArray) -> np.ndarray:
    parts = pc.extract_regex(pc.replace_substring(stamps, ",", "."), _CLOCK)
    hours, minutes, seconds = (_floats(pc.struct_field(parts, name).cast(pa.float64())) for name in "hms")
    time_s = hours * 3600 + minutes * 60 + seconds
    known = np.isfinite(time_s)
    time_s[known] = np.unwrap(time_s[known], period=86400)
    return time_s
