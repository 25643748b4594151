"""JSON and CSV as they leave the site."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import orjson


def to_json(data: Any) -> bytes:
    """NumPy arrays are welcome, and NaN becomes null."""
    return orjson.dumps(data, default=str, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r")) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue()
