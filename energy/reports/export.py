"""An appliance's seconds, or its means over longer steps, as CSV."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from energy.detection.outline import UNLABELLED, Label
from energy.history import days
from energy.history.cnn_labels import second_labels
from energy.history.occupancy import Occupancy
from energy.series import store
from energy.series.spans import DAY_S, Seconds
from energy.series.trace import Trace
from households.models import Appliance
from households.refusal import Refusal
from households.times import instant

HEADER = ("time", "power_w", "occupied", "rule_label", "cnn_label")
LONGEST_DAYS = 3660


def export(appliance: Appliance, period: tuple[int, int] | None, step_s: int = 1) -> Iterator[bytes]:
    """A row for each step from 1970 on, a day at a time. What is refused is refused before the first row."""
    start, end = period or (0, 0)
    if not 1 <= step_s <= DAY_S:
        raise Refusal(f"The step must be from 1 to {DAY_S:,} seconds.")
    if end - start > LONGEST_DAYS * DAY_S:
        raise Refusal(f"An export can cover at most {LONGEST_DAYS:,} days. Give a shorter period.")
    return _chunks(appliance, start, end, step_s)


def _chunks(appliance: Appliance, start: int, end: int, step_s: int) -> Iterator[bytes]:
    yield ",".join(HEADER).encode() + b"\n"
    household, length_s = appliance.household, DAY_S // step_s * step_s
    labelled_from = labelled_until = start
    for since in range(start // length_s * length_s, end, length_s):
        first, last = max(since, start), min(since + length_s, end)
        if last > labelled_until:  # The CNN looks days back, so a day at a time would read each of them over and over.
            labelled_from, labelled_until = first, min(since + store.WINDOW_DAYS * length_s, end)
            window = labelled_from, labelled_until
            labelled = np.array(_labels(appliance, *window))
            read = store.trace(appliance.pk, *window), Occupancy(household).trace(appliance.room_id, *window)
        seconds = labelled[:, first - labelled_from : last - labelled_from]
        stamps = np.arange(first // step_s * step_s, last, step_s)
        edges = np.append(stamps.clip(first), last)
        traces = (trace.between(first, last) for trace in read)
        values = (trace.seconds() if step_s == 1 else _means(trace, edges) for trace in traces)
        labels = (each if step_s == 1 else _commonest(each, edges) for each in seconds)
        columns = [_times(stamps, household.zone), *(pa.array(v, mask=np.isnan(v)) for v in values)]
        columns += [pa.array(v, mask=v < 0) for v in labels]
        text = pa.BufferOutputStream()
        csv.write_csv(pa.table(columns, HEADER), text, csv.WriteOptions(include_header=False, quoting_style="none"))
        yield text.getvalue().to_pybytes()


def _labels(appliance: Appliance, start: int, end: int) -> list[NDArray[np.int8]]:
    """Each second's, by the rules and by the CNN. Neither judges an estimate."""
    if appliance.estimated:
        return [np.full(end - start, UNLABELLED, np.int8)] * 2
    return [days.outline(appliance.pk, start, end).second_labels(start, end), second_labels(appliance, start, end)]


def _means(trace: Trace, edges: Seconds) -> NDArray[np.float32]:
    """Over the known seconds."""
    with np.errstate(invalid="ignore"):
        return (trace.integral(np.nan_to_num(trace.values), edges) / trace.integral(trace.known, edges)).astype("f4")


def _commonest(labels: NDArray[np.int8], edges: Seconds) -> NDArray[np.int64]:
    firsts = np.append(0, np.flatnonzero(labels[1:] != labels[:-1]) + 1)
    runs = Trace.of(np.append(edges[0] + firsts, edges[-1]), labels[firsts])
    counts = np.array([runs.integral(runs.values == label, edges) for label in Label])
    return np.where(counts.any(axis=0), np.array([*Label])[counts.argmax(axis=0)], UNLABELLED)


def _times(stamps: Seconds, zone: ZoneInfo) -> pa.Array:
    """Offsets are whole minutes, so Python spells each minute and Arrow puts in its seconds."""
    minute, second = np.divmod(stamps, 60)
    starts_a_minute = np.append(True, np.diff(minute) > 0)
    minutes = [instant(each * 60, zone).isoformat() for each in minute[starts_a_minute].tolist()]
    place = np.cumsum(starts_a_minute) - 1
    return pc.binary_join_element_wise(
        pa.array([text[:17] for text in minutes]).take(place),
        pa.array([f"{each:02}" for each in range(60)]).take(second),
        pa.array([text[19:] for text in minutes]).take(place),
        "",
    )
