"""A spreadsheet's sheets, each as a table of text."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from energy.readers.files.account import NoReadings
from energy.readers.files.table import entry_of
from energy.readers.files.unpacking import Entry, check_size, damage_refused
from households.refusal import Refusal

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A sheet is held in memory whole, as a full rectangle.
MOST_BYTES = 200 * 10**6
MOST_CELLS = 10**7
# Any other name is taken for that of the appliance on the sheet.
_ANY_SHEET = re.compile(
    r"\d|(sheet|tabelle|feuil|blad|hoja|foglio|data|daten|readings|log|export|raw|power|energy|usage|total|day|week"
    r"|month|year|q|jan(uary?)?|feb(ruary?)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?)(?![a-z])",
    re.I,
)


def sheets(entry: Entry) -> Iterator[tuple[str, Entry]]:
    from python_calamine import CalamineWorkbook

    data = entry.start(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise Refusal(f"A workbook may be {MOST_BYTES // 10**6} MB at most. Save it as CSV.")
    if data.startswith(b"PK"):
        _check_extent(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            sheet = entry_of(entry.name, ([_text(cell) for cell in row] for row in rows))
            if len(book.sheet_names) > 1 and not _ANY_SHEET.match(name):
                sheet = replace(sheet, name=f"{name}.csv", among_others=True)
            yield name, sheet
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        raise NoReadings("This is not a workbook that can be opened. Save it as .xlsx or CSV.") from error


def _check_extent(data: bytes) -> None:
    with damage_refused(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(archive, MOST_BYTES)
        for sheet in (archive.read(name) for name in archive.namelist() if "worksheets/" in name):
            letters = max(set(re.findall(rb'c r="([A-Z]+)', sheet)), key=lambda each: (len(each), each), default=b"A")
            columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
            if columns * max(map(int, re.findall(rb'row r="(\d+)', sheet)), default=0) > MOST_CELLS:
                raise Refusal(f"A sheet may span {MOST_CELLS:,} cells at most. Save it as CSV.")


def _text(cell: object) -> object:
    if isinstance(cell, datetime):  # a fraction of a day seldom lands on its second
        return (cell + timedelta(milliseconds=500)).replace(microsecond=0)
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
