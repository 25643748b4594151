"""An appliance's seconds, or its means over longer steps, as CSV."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from energy.detection.outline import UNLABELLED, Label
from energy.history.cnn_labelling import fine_days
from energy.history.cnn_labels import compare
from energy.history.occupancy import Occupancy
from energy.readers.files.arrays import as_arrow, as_arrow_texts
from energy.series import store
from energy.series.clock import iso_texts
from energy.series.spans import DAY_S, Seconds
from energy.series.trace import Trace
from households.models import Appliance
from households.refusal import Refusal

HEADER = ("time", "power_w", "occupied", "rule_label", "cnn_label")
LONGEST_DAYS = 3660
_ROWS_AT_ONCE = DAY_S


def export(appliance: Appliance, period: tuple[int, int] | None, step_s: int = 1) -> Iterator[bytes]:
    """A row for each step from 1970 on, in chunks. What is refused is refused before the first row."""
    start, end = period or (0, 0)
    if not 1 <= step_s <= DAY_S:
        raise Refusal(f"The step must be from 1 to {DAY_S:,} seconds.")
    if end - start > LONGEST_DAYS * DAY_S:
        raise Refusal(f"An export can cover at most {LONGEST_DAYS:,} days. Give a shorter period.")
    return _chunks(appliance, start, end, step_s)


def _chunks(appliance: Appliance, start: int, end: int, step_s: int) -> Iterator[bytes]:
    yield ",".join(HEADER).encode() + b"\n"
    household = appliance.household
    # The CNN looks days back, so a day at a time would read each of them over and over.
    for window in _periods(start, end, step_s, DAY_S // step_s * _window_days(appliance, start, end)):
        readings = store.trace(appliance.pk, *window), Occupancy(household).trace(appliance.room_id, *window)
        labels = _labels(appliance, *window)
        for first, last in _periods(*window, step_s, _ROWS_AT_ONCE):
            stamps = np.arange(first // step_s * step_s, last, step_s)
            edges = np.append(stamps.clip(first), last)
            columns = [as_arrow_texts(iso_texts(stamps, household.zone))]
            for trace in (each.between(first, last) for each in readings):
                means = trace.seconds() if step_s == 1 else _means(trace, edges)
                columns.append(as_arrow(means, ~np.isnan(means)))
            for trace in (each.between(first, last) for each in labels):
                commonest = (trace.seconds() if step_s == 1 else _commonest(trace, edges)).astype(np.int8)
                columns.append(as_arrow(commonest, commonest != UNLABELLED))
            text = pa.BufferOutputStream()
            csv.write_csv(pa.table(columns, HEADER), text, csv.WriteOptions(include_header=False, quoting_style="none"))
            yield text.getvalue().to_pybytes()


def _periods(start: int, end: int, step_s: int, steps: int) -> Iterator[tuple[int, int]]:
    """A period in parts of so many steps, which are counted from 1970."""
    for since in range(start // step_s * step_s, end, steps * step_s):
        yield max(since, start), min(since + steps * step_s, end)


def _window_days(appliance: Appliance, start: int, end: int) -> int:
    """The CNN labels only a few days on request. Readings that it cannot label may be read for longer at once."""
    if fine_days().filter(appliance=appliance).exists():
        return store.WINDOW_DAYS
    return store.window_days(store.affecting([appliance.pk, *Occupancy(appliance.household).sensor_ids], start, end))


def _labels(appliance: Appliance, start: int, end: int) -> list[Trace]:
    """By the rules and by the CNN. Neither judges an estimate."""
    if appliance.estimated:
        return [Trace.of([start, end], [UNLABELLED])] * 2
    both = compare(appliance, start, end, fill=True)
    return [Trace.of(both.edges, both.rules), Trace.of(both.edges, both.cnn)]


def _means(trace: Trace, edges: Seconds) -> NDArray[np.float32]:
    """Over the known seconds."""
    with np.errstate(invalid="ignore"):
        return (trace.integral(np.nan_to_num(trace.values), edges) / trace.integral(trace.known, edges)).astype("f4")


def _commonest(labels: Trace, edges: Seconds) -> NDArray[np.int64]:
    counts = np.array([labels.integral(labels.values == label, edges) for label in Label])
    return np.where(counts.any(axis=0), np.array([*Label])[counts.argmax(axis=0)], UNLABELLED)
