"""Delimited text: where its table starts, and its rows in blocks."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from energy.readers.cells import is_missing, is_value, tidy
from energy.readers.stamps import is_stamp
from energy.readers.unpacking import Entry
from households.refusal import Refusal

LONGEST_LINE = 10**6
BLOCK_CHARACTERS = 4 << 20
MOST_RESHAPED = 20 * 10**6
SAMPLE_ROWS = 250
MOST_LINES_IN_A_ROW = 5
TIME_TITLE = re.compile(
    r"time|date|stamp|epoch|unix|utc|datum|zeit|tijd|\b(start|end|from|to|ts|t|day|when|period)\b", re.I
)
_UNIT_CELL = re.compile(r"[(\[]?(k?wh?|k?watts?|v|a|hz|%|°c|va|var|utc|s|-|[ymdhs:/. -]{5,})?[)\]]?", re.I)


class NoReadings(Refusal):
    """Not a file of readings. Among others in an archive or a workbook, it is passed over."""


@dataclass(frozen=True, eq=False)
class Block:
    cells: list[pa.Array]  # a column each
    rows: NDArray[np.int64]  # as an editor numbers them
    overlong: Sequence[int] = ()  # the places of rows with more cells than the header


@dataclass(frozen=True, eq=False)
class Table:
    entry: Entry
    separator: str
    above: list[list[str]]
    header: list[str]  # empty names where the file has none
    sample: list[list[str]]  # the first rows, each as wide as the header
    lines_above: int
    spaced: bool = False  # a space follows each separator

    @classmethod
    def of(cls, entry: Entry) -> "Table":
        with _text(entry) as text:
            lines = list(islice(io.StringIO(_chunk(text, 1 << 18)), SAMPLE_ROWS + 50))
        separator = max(",;\t| ", key=lambda mark: _score(lines[:100], mark))
        records = [(line, [tidy(cell) for cell in row]) for line, row in _records(lines, separator, strict=False)]
        rows = [row for _, row in records]
        header_at, data_at = _start(rows)
        sample = [row for row in rows[data_at:] if any(row)]
        header = [] if header_at is None else _titles(rows, header_at, data_at)
        width = Counter(map(len, sample)).most_common(1)[0][0] if sample else 0
        if not header or not any(any(row[len(header) :]) for row in sample):
            header += [""] * (width - len(header))
        sample = [(row + [""] * len(header))[: len(header)] for row in sample]
        lines_above = records[data_at][0] if sample else len(lines)
        spaced = bool(sample) and f"{separator} " in lines[lines_above]
        return cls(entry, separator, rows[: header_at or 0], header, sample, lines_above, spaced)

    @cached_property
    def names(self) -> list[str]:
        """The header in lower-case words, for a format to recognise."""
        return [" ".join(re.findall(r"[^\W_]+", title.casefold())) for title in self.header]

    @property
    def stem(self) -> str:
        return re.sub(r"\.\w{2,4}$", "", tidy(self.entry.name))

    def cells(self, column: int) -> list[str]:
        """The sample's cells that hold something."""
        return [row[column] for row in self.sample if not is_missing(row[column])]

    def blocks(self, types: Mapping[int, pa.DataType], mark: str | None = None) -> Iterator[Block]:
        """Columns have the `types` asked for in a block whose cells all allow it. All others are text."""
        with _text(self.entry) as text:
            for _ in range(self.lines_above):
                text.readline()
            row = self.lines_above + 1
            while chunk := _chunk(text, BLOCK_CHARACTERS):
                block = self._clean(chunk, row, types, mark)
                yield block or self._ragged(chunk, row)
                row += len(block.rows) if block else chunk.count("\n")

    def _clean(self, chunk: str, row: int, types: Mapping[int, pa.DataType], mark: str | None) -> Block | None:
        names = [str(column) for column in range(len(self.header))]
        data = pa.py_buffer(chunk.encode())
        for asked in (types, {}) if types else ({},):
            with suppress(pa.ArrowInvalid):
                parsed = pyarrow.csv.read_csv(
                    data,
                    pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=data.size + 1),
                    pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                    pyarrow.csv.ConvertOptions(
                        column_types={name: asked.get(int(name), pa.string()) for name in names},
                        null_values=[""],
                        strings_can_be_null=True,
                        check_utf8=False,
                        decimal_point="," if mark == "comma" else ".",
                    ),
                )
                if '"' in chunk and (self.spaced or len(parsed) != chunk.count("\n") + (chunk[-1] != "\n")):
                    return None
                cells = [each.chunk(0) if each.num_chunks == 1 else each.combine_chunks() for each in parsed.columns]
                return Block(cells, np.arange(row, row + len(parsed)))
        return None

    def _ragged(self, chunk: str, row: int) -> Block:
        width = len(self.header)
        records = list(_records(io.StringIO(chunk), self.separator, first_row=row))
        columns = islice(zip_longest([None] * width, *(cells for _, cells in records)), width)
        return Block(
            [pa.array([cell or None for cell in column[1:]], pa.string()) for column in columns],
            np.array([row + line for line, _ in records], np.int64),
            [place for place, (_, cells) in enumerate(records) if "".join(cells[width:]).strip()],
        )


def entry_of(name: str, rows: Iterable[Sequence[object]], separator: str = ",") -> Entry:
    """Rows from a sheet or another shape of file, as a text that is read like any other."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    data = text.getvalue().encode(errors="replace")
    return Entry(name, lambda: io.BytesIO(data))


def rows_of(table: Table) -> Iterator[list[str]]:
    """For a table that is to be reshaped, which happens in memory."""
    with _text(table.entry) as text:
        chunk = _chunk(text, MOST_RESHAPED)
        if text.read(1):
            raise Refusal(f"With times along its header, a file may be {MOST_RESHAPED // 10**6} MB at most. Split it.")
    records = _records(io.StringIO(chunk), table.separator)
    return ([tidy(cell) for cell in row] for line, row in records if line >= table.lines_above)


def _text(entry: Entry) -> IO[str]:
    encoding = json.detect_encoding(entry.start(4))
    return io.TextIOWrapper(entry.open(), encoding, errors="replace")


def _chunk(text: IO[str], size: int) -> str:
    """About `size` characters of whole rows."""
    chunk = text.read(size) + text.readline(LONGEST_LINE + 1)
    for _ in range(MOST_LINES_IN_A_ROW):
        if '"' in chunk and chunk.count('"') % 2:
            chunk += text.readline(LONGEST_LINE + 1)
    start = 0
    while len(chunk) - start > LONGEST_LINE:
        start = chunk.rfind("\n", start, start + LONGEST_LINE + 1) + 1
        if not start:
            raise Refusal(f"A line is longer than {LONGEST_LINE:,} characters, so this is not a table.")
    return chunk


def _records(
    lines: Iterable[str], separator: str, *, first_row: int = 1, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the count of the lines before it."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 0
    with suppress(csv.Error):
        for row in reader:
            if strict and reader.line_num - line > MOST_LINES_IN_A_ROW:
                break
            yield line, row
            line = reader.line_num
    if strict and line < reader.line_num:
        raise Refusal(f"Row {first_row + line} has a quotation mark that is never closed, or a cell that is too long.")


def _score(lines: list[str], separator: str) -> tuple[bool, int]:
    rows = [[tidy(cell) for cell in row[:60]] for _, row in _records(lines, separator, strict=False) if len(row) > 1]
    dated = sum(any(is_stamp(cell) for cell in row) for row in rows)
    if separator == " ":  # a space also parts a date from its time, so it is the last resort
        return False, dated * all(is_value(cell) for row in rows[1:] for cell in row if cell)
    return dated > 1, dated + len(rows) + sum(is_value(cell) for row in rows for cell in row)


def _start(rows: list[list[str]]) -> tuple[int | None, int]:
    """The places of the header, if there is one, and of the first row of data."""
    titled: set[int] = set()
    dated = []
    for row in rows:
        places = {i for i, cell in enumerate(row[:300]) if is_stamp(cell, serials=i in titled)}
        titled |= {i for i, cell in enumerate(row) if TIME_TITLE.search(cell)}
        if len(places) > 3 and len(row) > 6 and not any(dated) and not any(map(is_value, row)):
            return len(dated), len(dated) + 1  # the times run along the header
        period = any(re.search(r" (-|to) ", row[i]) for i in places) and not any(map(is_value, row))
        dated.append(set() if period and not any(dated) else places)  # a title may be the period covered
    counts = Counter(i for places in dated for i in sorted(places))
    if not counts:
        raise NoReadings(_why_undated(rows))
    column = counts.most_common(1)[0][0]
    candidates = [place for place, places in enumerate(dated) if column in places]
    data_at = next((at for at in candidates if any(map(is_value, rows[at][:column] + rows[at][column + 1 :]))), None)
    data_at = candidates[0] if data_at is None else data_at
    above = []
    for place in reversed(range(data_at)):
        row = rows[place]
        if column in dated[place] and not above:
            data_at = place
        elif len(row) > max(column, 1) and any(row[1:]) and not _is_units(row):
            if TIME_TITLE.search(row[column]) and not any(map(str.isdigit, row[column][:1])):
                return place, _after_titles(rows, place)
            if not all(is_value(cell) for cell in row[:column] + row[column + 1 :] if cell):
                above.append(place)
    named = [place for place in above if not rows[place][0].startswith("#") and not dated[place]]
    return (named[0], _after_titles(rows, named[0])) if named else (None, data_at)


def _why_undated(rows: list[list[str]]) -> str:
    filled = [(number, row) for number, row in enumerate(rows, 1) if any(row)]
    if len(filled) < 2:
        return "The file has no rows of readings." if filled else "The file is empty."
    number, row = filled[1]
    return f"No column holds dates and times, such as 2026-03-01 08:10. Row {number} starts “{row[0][:40]}”."


def _is_units(row: list[str]) -> bool:
    """A row such as `,W,kWh`. A header such as `date,W` is not one."""
    return any(row) and all(_UNIT_CELL.fullmatch(cell) for cell in row)


def _after_titles(rows: list[list[str]], header_at: int) -> int:
    return header_at + 1 + any(map(_is_units, rows[header_at + 1 : header_at + 2]))


def _titles(rows: list[list[str]], header_at: int, data_at: int) -> list[str]:
    """The header, with the units from a row below it and, where names repeat, the groups from a row above it."""
    titles = [re.sub(r"\b(k) (?=w)", r"\1", title.strip('"'), flags=re.I) for title in rows[header_at]]
    named = [title for title in titles if title]
    if header_at and len(set(named)) < len(named) and any(rows[header_at - 1][1:]):
        group = ""
        for column, cell in enumerate((rows[header_at - 1] + [""] * len(titles))[: len(titles)]):
            group = cell or group
            titles[column] = f"{group} {titles[column]}".strip()
    if data_at > header_at + 1:
        for column, cell in enumerate(rows[header_at + 1][: len(titles)]):
            if (unit := cell.strip("()[]-")) and unit.lower() not in re.split(r"[\W_]", titles[column].lower()):
                titles[column] += f" ({unit})"
    return titles
