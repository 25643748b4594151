"""Numbers and states, however they are spelt."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from energy.readers.files.arrays import as_numpy, distinct
from energy.readers.meaning.units import POWER_UNITS, SCALES
from energy.readers.readings import Values
from households.kinds import Sense
from households.refusal import Question

WITH_DECIMAL_COMMAS = (";", "\t")  # the separators

_MISSING = re.compile(
    r"[-–—/?.*]*|#.*|nan|n[./]?a\.?|null|none|nil|unknown|unavailable|undefined|missing|no (ct|data)|offline|err(or)?"
)
_THERE = "home,at home,occupied,present,detected,active"
# A spreadsheet writes true and false in its own language.
_YES = "true,yes,y,t,on,in,someone,ja,oui,si,sí,sì,wahr,waar,vrai,vero,verdadero,anwesend,thuis"
_NO = "false,no,n,f,off,out,nobody,nein,nee,non,falsch,onwaar,faux,falso,abwesend,weg"
_GONE = "not_home,away,clear,unoccupied,vacant,empty,absent,inactive"
_STATES = dict.fromkeys(f"{_THERE},{_YES}".split(","), 1.0) | dict.fromkeys(f"{_GONE},{_NO}".split(","), 0.0)
_STATES |= {f"not {word}": 0.0 for word in _THERE.split(",")}
_NUMBER = re.compile(r"""(?:'|=")?([-+(]?) ?([.,]?\d[\d.,' ]*?)(e[-+]?\d+)?([-)]?) ?(?:(k?wh?|mwh?)(?:atts?)?)?"?""")
_BY_MARK = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?"),
}


def tidy(cell: str) -> str:
    """Without the marks that copying, other keyboards and word processors add."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    return " ".join(re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]", "", text).split())


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.lower()))


def is_value(cell: str) -> bool:
    return bool(_spellings(cell)[0]) or cell.lower() in _STATES


def number_in(cell: str, mark: str = "point") -> float | None:
    """`mark` matters only where the cell can be read both ways."""
    spellings = _spellings(cell)[0]
    return spellings.get(mark, next(iter(spellings.values()), None))


def unit_in(cell: str) -> str | None:
    return _spellings(cell)[1]


def numbers(cells: pa.Array, mark: str | None, unit: str | None) -> tuple[Values, NDArray[np.intp]]:
    """The values in `unit`, NaN where there is none, and the places of the cells that make no sense."""
    if cells.type == pa.string() and mark != "comma":
        with suppress(pa.ArrowInvalid):
            cells[:8].cast(pa.float64())  # failing on a whole block is slow
            cells = cells.cast(pa.float64())
    if cells.type != pa.string():
        return as_numpy(cells, np.float32 if cells.type == pa.float32() else np.float64, np.nan), np.empty(0, np.intp)
    texts, places = distinct(cells)
    return _spread([_number(text, mark or "point", unit or "W") for text in texts], places)


def states(cells: pa.Array, sense: Sense) -> tuple[Values, NDArray[np.intp]]:
    """As `numbers`, for presence: 1 or 0. A count of people is presence, and a person in any other place is away."""
    texts, places = distinct(cells)
    return _spread([_state(tidy(text).lower().rstrip("."), sense) for text in texts], places)


def settle_mark(columns: Sequence[pa.Array], separator: str) -> str | None:
    """The decimal mark of these columns of text, or None while no cell depends on it."""
    votes = {"point": 0, "comma": 0}
    open_cells: dict[str, str] = {}
    grouped = padded = False
    for cells in columns:
        texts = distinct(cells)[0][:5000]
        hundreds = any(re.fullmatch(r"[1-9]\d\d", text) for text in texts)
        for text in texts:
            spellings = _spellings(text)[0]
            if len(spellings) == 1:
                votes[next(iter(spellings))] += 1
            elif len(set(spellings.values())) == 2:
                open_cells.setdefault("," if "," in text else ".", text)
                grouped, padded = grouped or hundreds, padded or (hundreds and text.endswith("0"))
    if any(votes.values()):
        return max(votes, key=lambda mark: votes[mark])
    # Among values such as 950, 1.253 may well be over a thousand. 1.250 is, or 950 would have its zeros too.
    marks = list(open_cells)
    if not marks or (marks == ["."] and not (grouped and separator in WITH_DECIMAL_COMMAS)):
        return None
    if marks == [","] and separator == ";":
        if not grouped:
            return "comma"
    elif padded and len(marks) == 1:
        return "point" if marks == [","] else "comma"
    example = open_cells.get(",") or open_cells["."]
    raise Question(f"Is the decimal mark in numbers such as “{example}” a point or a comma?", "decimal", (*votes,))


def _spread(read: list[float | None], places: NDArray[np.int32]) -> tuple[Values, NDArray[np.intp]]:
    senseless = np.array([value is None for value in read])
    return np.array(read, np.float64)[places], np.flatnonzero(senseless[places])


def _number(cell: str, mark: str, unit: str) -> float | None:
    value, own_unit = number_in(cell, mark), unit_in(cell)
    if value is None:
        text = tidy(cell).lower()
        return np.nan if is_missing(text) else np.inf if text.lstrip("+-") in ("inf", "infinity") else None
    if own_unit is None:
        return value
    return value * SCALES[own_unit] / SCALES[unit] if (own_unit in POWER_UNITS) == (unit in POWER_UNITS) else None


def _state(text: str, sense: Sense) -> float | None:
    if is_missing(text):
        return np.nan
    count = _STATES.get(text, number_in(text))
    if count is None:
        return 0.0 if sense is Sense.PERSON else None
    return float(count > 0) if count >= 0 else np.nan


@lru_cache(maxsize=16384)
def _spellings(cell: str) -> tuple[dict[str, float], str | None]:
    """The cell's value under each decimal mark that fits it, and the unit typed beside it."""
    found = _NUMBER.fullmatch(tidy(cell).lower()) if len(cell.strip()) < 64 else None
    if not found:
        return {}, None
    before, digits, exponent, after, unit = found.groups("")
    sign = -1 if before in ("-", "(") or after else 1
    values = {}
    for mark, pattern in _BY_MARK.items():
        if pattern.fullmatch(digits):
            whole, _, fraction = digits.partition("." if mark == "point" else ",")
            values[mark] = sign * float(f"{''.join(filter(str.isdigit, whole))}.{fraction}{exponent}")
    return values, next((name for name in SCALES if name.lower() == unit), None)
