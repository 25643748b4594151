"""ECO's homes as the CNN reads them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pyarrow import parquet

from energy.detection.cnn.signal import Signal
from energy.evaluation.recordings import Recording
from energy.readers.readings import Timing
from energy.series.spans import DAY_S
from energy.series.trace import Trace
from energy.series.tracing import Points, trace_of
from households.refusal import Refusal


def plugs(datasets: Path, home: str, days: int) -> Iterator[Recording]:
    """The first days of each plug of `eco-1` or `eco-4`, which have no record of presence."""
    path = datasets / "plugs" / f"{home}.parquet"
    if not path.is_file():
        raise Refusal(f"The data set's file {path} is missing.")
    for name in parquet.read_schema(path).names[1:]:
        watts = parquet.read_table(path, columns=[name])[name].to_numpy()[: days * DAY_S]
        points = Points(Timing.regular(1), 1000 * np.arange(len(watts)), watts)
        yield Recording(name, trace_of([[points]], 0, len(watts)), Trace.unknown(0, len(watts)))


def signal_of(recording: Recording) -> Signal:
    empty = recording.occupied.where(recording.occupied.values == 0)
    return Signal.of(recording.power, empty, needs_presence=recording.kind.needs_presence)
