"""InfluxDB line protocol. Lines are split in bulk, and each distinct series is interpreted once."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from energy.readers.files.arrays import as_numpy
from energy.readers.live.batch import MOST_READINGS, UNREADABLE, Batch
from energy.readers.live.entities import Series, series_of
from households.refusal import Refusal

# Milliseconds in each unit of time, under the names of both versions of the protocol.
PRECISIONS = {"n": 1e-6, "ns": 1e-6, "u": 1e-3, "us": 1e-3, "ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000}
MOST_SERIES = 5000
_LONGEST_KEY = 2000
_UNSTAMPED = -(2**63)

_BARE = {
    "read_options": csv.ReadOptions(column_names=["key", "field", "stamp"], use_threads=False, block_size=2**26),
    "parse_options": csv.ParseOptions(delimiter=" ", quote_char=False),
    "convert_options": csv.ConvertOptions(
        column_types={"key": pa.dictionary(pa.int32(), pa.binary()), "field": pa.binary(), "stamp": pa.int64()},
        null_values=[],
    ),
}
_FEW_BYTES = 2**14
_PLAIN_LINE = re.compile(rb"^([^\s#\\\xef][^\s\\]*) value=(-?\d+\.?\d*)(?: (\d{1,18}|[1-8]\d{18}))?$", re.MULTILINE)
_TEXT = r'"(?:[^"\\]|\\.)*"'
_FIELD = rf'(?:[^ ,="\\]|\\.)+=(?:{_TEXT}|[^ ,"]+)'
_LINE = rf"^\s*(?P<key>(?:[^ \\]|\\.)+) +(?P<fields>{_FIELD}(?:,{_FIELD})*)(?: +(?P<stamp>-?\d{{1,19}}))?\s*$"
_VALUE_FIELDS = "value|power|power_w|watts|occupied"
_STATE_CLASSES = pa.scalar("measurement"), pa.scalar("")
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


@dataclass(frozen=True, eq=False)
class _Lines:
    series: list[Series]
    places: NDArray[np.int32]  # of each line's series
    values: NDArray[np.float64]  # NaN where a line has no number
    stamps: NDArray[np.int64]
    unreadable: int = 0


def read_lines(body: bytes, precision: str, now_ms: int) -> Batch:
    if precision not in PRECISIONS:
        raise Refusal(f"The precision must be one of {', '.join(PRECISIONS)}.")
    if len(body) > 2 * MOST_READINGS and np.count_nonzero(np.frombuffer(body, np.uint8) == 10) > MOST_READINGS:
        raise Refusal(f"Send at most {MOST_READINGS:,} lines a request.")
    batch = Batch(now_ms)
    if not body or body.isspace():
        return batch
    lines = (_few_lines if len(body) <= _FEW_BYTES else _bare_lines)(body) or _any_lines(body)
    unit_ms = PRECISIONS[precision]
    at_ms = lines.stamps // round(1 / unit_ms) if unit_ms < 1 else lines.stamps * float(unit_ms)
    at_ms[lines.stamps == _UNSTAMPED] = now_ms
    batch.set_aside[UNREADABLE] = lines.unreadable

    order = np.argsort(lines.places.astype(np.min_scalar_type(len(lines.series))), kind="stable")
    ends = np.cumsum(np.bincount(lines.places, minlength=len(lines.series)))
    for series, (first, end) in zip(lines.series, pairwise([0, *ends.tolist()]), strict=True):
        rows = order[first:end]
        if series.sender:
            numbered = rows[~np.isnan(lines.values[rows])]
            batch.set_aside[UNREADABLE] += 0 if series.sender.unused else len(rows) - len(numbered)
            batch.add(series.sender, at_ms[numbered], lines.values[numbered])
        elif series.price_unit:
            batch.add_prices(series.label, series.price_unit, at_ms[rows], lines.values[rows])
        elif series.sign_of:
            batch.add_sign_of_life(series.sign_of, int(at_ms[rows].max()))
        else:
            batch.unused[series.label] = series.why_unused
    return batch


def _few_lines(body: bytes) -> _Lines | None:
    """Like `_bare_lines`, for a short body: Arrow's reader hands work to other threads, which a busy server feels."""
    found = _PLAIN_LINE.findall(body)
    if not found or len(found) != body.rstrip(b"\n").count(b"\n") + 1:
        return None
    place_of: dict[bytes, int] = {}
    places = np.array([place_of.setdefault(key, len(place_of)) for key, _, _ in found], np.int32)
    values = np.array([float(value) for _, value, _ in found])
    stamps = np.array([int(stamp or _UNSTAMPED) for _, _, stamp in found], np.int64)
    return _Lines(_series([key.decode(errors="replace") for key in place_of]), places, values, stamps)


def _bare_lines(body: bytes) -> _Lines | None:
    """Bulk data is `key value=1.5 stamp` on every line, which is a table. None for any other body."""
    try:
        table = csv.read_csv(pa.BufferReader(body), **_BARE)
        keys, fields, stamps = (column.combine_chunks() for column in table.columns)
        if not pc.all(pc.starts_with(fields, "value=")).as_py():
            return None
        values = pc.binary_slice(fields, len("value="), 2**30).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    series = _series([key.decode(errors="replace") for key in keys.dictionary.to_pylist()])
    return _Lines(
        series,
        as_numpy(keys.indices, np.int32, 0),
        as_numpy(values, np.float64, np.nan),
        as_numpy(stamps, np.int64, _UNSTAMPED),
    )


def _any_lines(body: bytes) -> _Lines:
    lines = pc.split_pattern(pa.array([body.decode("utf-8-sig", "replace")]), "\n").flatten()
    lines = lines.filter(pc.match_substring_regex(lines, r"^\s*[^#\s]"))
    parts = pc.extract_regex(lines, _LINE).drop_null()
    fields, stamps = parts.field("fields"), parts.field("stamp")

    number = pc.utf8_rtrim(_field(fields, _VALUE_FIELDS), "iu")
    values = pc.if_else(pc.match_substring_regex(number, _NUMBER), number, "nan").cast(pa.float64()).to_numpy()
    if np.isnan(values).any():
        # A person in a named zone, such as "Work", comes with a state and no value.
        state = pc.if_else(pc.equal(number, ""), _field(fields, "state"), number)
        present = pc.match_substring_regex(state, '^(t|true|"home"|"on")$', ignore_case=True)
        absent = pc.or_(
            pc.match_substring_regex(state, '^(f|false|"off")$', ignore_case=True),
            pc.and_(pc.match_substring_regex(parts.field("key"), "person|device_tracker"), pc.starts_with(state, '"')),
        )
        cases = [~np.isnan(values), np.asarray(present), np.asarray(absent)]
        values = np.select(cases, [values, 1, 0], np.nan)

    told = [pc.utf8_trim(_field(fields, name), '"') for name in ("device_class_str", "unit_of_measurement_str")]
    # Only this state class matters, and a plain search costs far less than finding the field.
    told.append(pc.if_else(pc.match_substring(fields, 'state_class_str="measurement"'), *_STATE_CLASSES))
    keys = pc.binary_join_element_wise(parts.field("key"), *told, "\n")
    keys = keys.dictionary_encode()
    series = _series(keys.dictionary.to_pylist())
    # Nineteen digits can overflow, and such a time is absurd anyway.
    stamps = pc.replace_substring_regex(stamps, r"^(-\d+|9\d{18})$", "0")
    stamps = pc.if_else(pc.equal(stamps, ""), str(_UNSTAMPED), stamps).cast(pa.int64())
    return _Lines(series, keys.indices.to_numpy(), values, stamps.to_numpy(), len(lines) - len(parts))


def _series(keys: list[str]) -> list[Series]:
    if len(keys) > MOST_SERIES:
        raise Refusal(f"Send at most {MOST_SERIES:,} different series a request.")
    return [series_of(*key.split("\n")) if len(key) <= _LONGEST_KEY else Series(key) for key in keys]


def _field(fields: pa.Array, name: str) -> pa.Array:
    """The text of a field on each line, or "". Whole fields are skipped, so nothing inside a string can match."""
    if not pc.any(pc.match_substring_regex(fields, f"(?:{name})=")).as_py():
        return pa.repeat("", len(fields))
    found = pc.extract_regex(fields, rf"^(?:{_FIELD},)*?(?:{name})=(?P<text>{_TEXT}|[^,]+)")
    return pc.struct_field(found, "text").fill_null("")
