"""Delimited text: a sample of its first rows, and all of them in blocks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from json import detect_encoding
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from energy.readers.files.account import NoReadings
from energy.readers.files.ahead import map_ahead
from energy.readers.files.cells import is_missing, is_value, tidy
from energy.readers.files.header import places_in, titles_of
from energy.readers.files.stamps import is_stamp
from energy.readers.files.unpacking import Entry
from households.refusal import Refusal

LONGEST_LINE = 10**6
BLOCK_CHARACTERS = 4 << 20
MOST_RESHAPED = 20 * 10**6
SAMPLE_ROWS = 250
MOST_LINES_IN_A_ROW = 5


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
    notes: tuple[str, ...] = ()  # what a reader should be told of how the table was made from its file

    @classmethod
    def of(cls, entry: Entry) -> "Table":
        lines = _first_lines(entry)
        if "\0" in "".join(lines[:16])[:16]:
            raise NoReadings("This is not text. Save it as CSV (UTF-8) or as a workbook.")
        if len(lines) > 1 and _in_one_column(lines):
            entry = _unwrapped(entry)
            lines = _first_lines(entry)
        separator = _separator(lines)
        records = [(line, [tidy(cell) for cell in row]) for line, row in _records(lines, separator, strict=False)]
        rows = [row for _, row in records]
        header_at, data_at = places_in(rows)
        sample = [row for row in rows[data_at:] if any(row)]
        header = [] if header_at is None else titles_of(rows, header_at, data_at)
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
        return self._filled[column]

    @cached_property
    def _filled(self) -> list[list[str]]:
        return [[row[at] for row in self.sample if not is_missing(row[at])] for at in range(len(self.header))]

    def mostly(self, column: int, fits: Callable[[str], object]) -> bool:
        """Whether most of the column's first cells fit."""
        cells = self.cells(column)[:50]
        return 2 * sum(bool(fits(cell)) for cell in cells) > len(cells)

    def first_block(self) -> Block:
        """The first few hundred rows, as text."""
        return next(self.blocks({}, characters=1 << 14))

    def blocks(self, types: Mapping[int, pa.DataType], mark: str | None = None, characters: int = 0) -> Iterator[Block]:
        """Columns have the `types` asked for in a block whose cells all allow it. All others are text."""
        with _text(self.entry) as text:
            for _ in range(self.lines_above):
                text.readline()
            row = self.lines_above + 1
            chunks = iter(lambda: _chunk(text, characters or BLOCK_CHARACTERS), "")
            for chunk, cells in map_ahead(lambda chunk: (chunk, self._clean(chunk, types, mark)), chunks, 3):
                if cells:
                    yield Block(cells, np.arange(row, row + len(cells[0])))
                else:
                    yield self._ragged(chunk, row)
                row += len(cells[0]) if cells else chunk.count("\n")

    def _clean(self, chunk: str, types: Mapping[int, pa.DataType], mark: str | None) -> list[pa.Array] | None:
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
                return [each.chunk(0) if each.num_chunks == 1 else each.combine_chunks() for each in parsed.columns]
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
    records = _records(_whole(table.entry), table.separator)
    return ([tidy(cell) for cell in row] for line, row in records if line >= table.lines_above)


def head_of(entry: Entry) -> str:
    """The start of a file as text, by which a format that is no table is known."""
    with _text(entry) as text:
        return text.read(4000)


def records_of(entry: Entry) -> tuple[str, Iterator[tuple[int, list[str]]]]:
    """The separator of a file that is no table, and each row that holds anything, with its number."""
    separator = _separator(_first_lines(entry)[:12])
    return separator, ((line + 1, row) for line, row in _records(_whole(entry), separator) if any(row))


def _first_lines(entry: Entry) -> list[str]:
    with _text(entry) as text:
        return list(islice(io.StringIO(_chunk(text, 1 << 18)), SAMPLE_ROWS + 50))


def _whole(entry: Entry) -> IO[str]:
    with _text(entry) as text:
        chunk = _chunk(text, MOST_RESHAPED)
        if text.read(1):
            raise Refusal(f"A table of this shape may be {MOST_RESHAPED // 10**6} MB at most. Split it.")
    return io.StringIO(chunk)


def _in_one_column(lines: list[str]) -> bool:
    """A spreadsheet that opened a file with the wrong separator saves each whole row as one quoted cell."""
    rows = [row for _, row in _records(lines, ",", strict=False) if row]
    return all(len(row) == 1 for row in rows) and 2 * sum("," in row[0] for row in rows) > len(rows)


def _unwrapped(entry: Entry) -> Entry:
    data = "".join(f"{','.join(row)}\n" for _, row in _records(_whole(entry), ",")).encode()
    return replace(entry, open=lambda: io.BytesIO(data))


def _text(entry: Entry) -> IO[str]:
    encoding = detect_encoding(entry.start(4))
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


def _separator(lines: list[str]) -> str:
    return max(",;\t| ", key=lambda mark: _score(lines[:100], mark))


def _score(lines: list[str], separator: str) -> tuple[bool, int]:
    rows = [[tidy(cell) for cell in row[:60]] for _, row in _records(lines, separator, strict=False) if len(row) > 1]
    dated = sum(any(is_stamp(cell) for cell in row) for row in rows)
    if separator == " ":  # a space also parts a date from its time, so it is the last resort
        return False, dated * all(is_value(cell) for row in rows[1:] for cell in row if cell)
    return dated > 1, dated + len(rows) + sum(is_value(cell) for row in rows for cell in row)
