"""An appliance's seconds as CSV."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from energy.history import days
from energy.history.cnn_labels import second_labels
from energy.history.occupancy import Occupancy
from energy.series import store
from energy.series.spans import DAY_S
from households.models import Appliance
from households.refusal import Refusal
from households.times import instant

HEADER = ("time", "power_w", "occupied", "rule_label", "cnn_label")
LONGEST_DAYS = 3660


def export(appliance: Appliance, period: tuple[int, int] | None) -> Iterator[bytes]:
    """A row a second, a day at a time. A period that is too long is refused before the first row."""
    start, end = period or (0, 0)
    if end - start > LONGEST_DAYS * DAY_S:
        raise Refusal(f"An export can cover at most {LONGEST_DAYS:,} days. Give a shorter period.")
    return _chunks(appliance, start, end)


def _chunks(appliance: Appliance, start: int, end: int) -> Iterator[bytes]:
    yield ",".join(HEADER).encode() + b"\n"
    household = appliance.household
    for midnight in range(start // DAY_S * DAY_S, end, DAY_S):
        first, last = max(midnight, start), min(midnight + DAY_S, end)
        occupied = Occupancy(household).trace(appliance.room_id, first, last).seconds()
        rule_labels = days.outline(appliance.pk, first, last).second_labels(first, last)
        values = [store.trace(appliance.pk, first, last).seconds(), occupied]
        columns = [_times(first, last, household.zone), *(pa.array(v, mask=np.isnan(v)) for v in values)]
        columns += [pa.array(v, mask=v < 0) for v in (rule_labels, second_labels(appliance, first, last))]
        text = pa.BufferOutputStream()
        csv.write_csv(pa.table(columns, HEADER), text, csv.WriteOptions(include_header=False, quoting_style="none"))
        yield text.getvalue().to_pybytes()


def _times(start: int, end: int, zone: ZoneInfo) -> pa.Array:
    """Offsets are whole minutes, so Python spells each minute and Arrow puts in its seconds."""
    minutes = [instant(minute * 60, zone).isoformat() for minute in range(start // 60, (end - 1) // 60 + 1)]
    minute, second = np.divmod(np.arange(start, end) - start // 60 * 60, 60)
    return pc.binary_join_element_wise(
        pa.array([text[:17] for text in minutes]).take(minute),
        pa.array([f"{each:02}" for each in range(60)]).take(second),
        pa.array([text[19:] for text in minutes]).take(minute),
        "",
    )
