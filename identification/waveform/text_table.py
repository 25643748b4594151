"""Captures saved as text, by an instrument or by a spreadsheet."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from households.refusal import Refusal
from identification.waveform.recording import Channel, Recording, channel, check_size, unit_of
from identification.waveform.stated_rate import stated_rate_hz

_HEAD_BYTES = 16384
_MAX_COLUMNS = 64
_MAX_SIGNAL_ROWS = 7
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
# What a split at the commas makes of `0,52 230,1`, whose commas are decimal.
_TWO_NUMBERS = re.compile(r"\d+ +[-+]?\d+")
_CLOCK = r"(?P<h>\d\d?):(?P<m>\d\d):(?P<s>\d\d(?:[.,]\d+)?)"
# A power analyser writes `0d - 00:00:00,000064999`: one field with a separator in it.
_ANALYSER_TIME = re.compile(rb'(d - \d\d:\d\d:\d\d)"?[,;\t|] ?"?(?=\d{9})')
_UNITS_TITLE = re.compile(r"vertical units?|vunit", re.I)


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    decimal: str
    width: int
    numbers: list[int]
    clock: int | None
    titles: bool
    """Whether the first column is blank, except for the names of the settings above them."""


def read_text(data: bytes) -> Recording:
    if b"\0" in data[:_HEAD_BYTES]:
        raise Refusal("This is not a capture that Wattward can read. Save it as CSV (UTF-8), WAV, FLAC, NPY or NPZ.")
    if _ANALYSER_TIME.search(data[:_HEAD_BYTES]):
        data = _ANALYSER_TIME.sub(rb"\1.", data)
    if len(data[:_HEAD_BYTES].splitlines()) <= _MAX_SIGNAL_ROWS:
        data = _transposed(data)
    lines = data[:_HEAD_BYTES].splitlines(keepends=True)[: -1 if len(data) > _HEAD_BYTES else None]
    sample = [text for line in lines[len(lines) // 2 :][:24] if re.search(r"\d", text := _text(line))]
    layout = _layout(sample)
    above: list[list[str]] = []
    for line in lines:
        cells = _cells(_text(line), layout.delimiter, layout.width)
        if all(_NUMBER.fullmatch(cells[column]) for column in layout.numbers) and not (layout.titles and cells[0]):
            break
        above.append(cells)
    check_size(data.count(b"\n") * len(layout.numbers))
    table = _table(data[sum(map(len, lines[: len(above)])) :], layout)
    headings = _headings(above, layout)
    channels = [channel(_floats(table[str(column)]), headings[column]) for column in layout.numbers]
    if layout.clock is not None:
        channels.insert(0, Channel(_seconds(table[str(layout.clock)]), "time", "time", "time"))
    return Recording(tuple(channels), stated_rate_hz(_settings(above)))


def _transposed(data: bytes) -> bytes:
    """A file with a long row for each signal, as one with a column for each."""
    delimiter = next((each for each in (b";", b"\t", b",") if each in data), b" ")
    check_size(data.count(delimiter) + data.count(b"\n") + data.count(b"\r"))
    rows = [line.strip().split(delimiter) for line in data.splitlines() if line.count(delimiter) >= _MAX_COLUMNS]
    return b"\n".join(map(delimiter.join, zip(*rows, strict=False))) if rows else data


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
        split_numbers = any(_mostly(_TWO_NUMBERS.fullmatch, cells) for cells in columns)
        if len(numbers) >= 2 and not split_numbers:
            marks = [re.sub(r"[^.,]", "", cell)[-1:] for at in numbers for cell in columns[at]]
            clocks = (at for at, cells in enumerate(columns) if _mostly(re.compile(_CLOCK).search, cells))
            decimal = "," if marks.count(",") > marks.count(".") else "."
            titles = numbers[0] == 1 and not any(columns[0])
            return _Layout(delimiter, decimal, width, numbers, next(clocks, None), titles)
    raise Refusal("This file does not have two columns of numbers. A capture needs both voltage and current.")


def _mostly(matches: Callable[[str], object], cells: tuple[str, ...]) -> bool:
    return 2 * sum(bool(matches(cell)) for cell in cells) > len(cells)


def _headings(above: list[list[str]], layout: _Layout) -> list[str]:
    """The last row of words above the numbers, with the units from a row of their own if there is one."""
    rows = [
        [cell.lstrip("# ") for cell in row]
        for row in above
        if sum(bool(row[at]) and not _NUMBER.fullmatch(row[at]) for at in layout.numbers) >= 2
        and row[0].lower() not in ("hunit", "horizontal units")
    ]
    if not rows:
        return [""] * layout.width
    if len(rows) > 1 and sum(bool(unit_of(rows[-1][at])) for at in layout.numbers) >= 2:
        names, units = rows[-2:]
    else:  # An oscilloscope lists its channels' units among its settings, as `A` or `CH2:A`.
        listed = next((row for row in above if _UNITS_TITLE.fullmatch(row[0])), [])
        names, units = rows[-1], [cell.split(":")[-1] * bool(unit_of(cell.split(":")[-1])) for cell in listed]
    return [
        f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in zip_longest(names, units, fillvalue="")
    ]


def _settings(above: list[list[str]]) -> list[str]:
    """A setting's value is beside its name, or under it."""
    stacked = (pair for names, values in pairwise(above) for pair in zip(names, values, strict=False))
    return [" ".join(cells) for cells in (*above, *stacked)]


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
