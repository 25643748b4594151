"""The real homes that the appliances' alerts are measured on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from energy.evaluation.recordings import Recording, eco, over_whole_days
from energy.readers.timing import infer_timing
from energy.series.spans import DAY_S
from energy.series.trace import Trace
from energy.series.tracing import Points
from households.refusal import Refusal

MOST_DAYS = 92  # so that one long recording does not outweigh the other homes
# The others in `homes` have under four weeks, or one appliance.
_SUBMETERED = ("refit-20", "ideal-65", "ideal-175")


@dataclass(frozen=True, eq=False)
class Home:
    name: str
    recordings: list[Recording]


def homes(datasets: Path, most_days: float = MOST_DAYS) -> Iterator[Home]:
    """ECO's house 2, every other home in `plugs`, and the submeters of those in `homes` that last long enough."""
    yield Home("eco-2", eco(datasets))
    plugs = sorted(path for path in (datasets / "plugs").glob("*.parquet") if path.stem != "tracebase")
    for path in [*plugs, *(datasets / "homes" / f"{name}.parquet" for name in _SUBMETERED)]:
        table = pd.read_parquet(_existing(path))
        at_ms = _milliseconds(table.pop("time"))
        kept = at_ms < at_ms[0] + most_days * DAY_S * 1000
        names = table.columns.drop("mains", errors="ignore")
        columns = [(name, table[name].to_numpy(np.float32)[kept]) for name in names]
        yield Home(path.stem, [_recording(name, at_ms[kept], watts) for name, watts in columns])


def devices(datasets: Path) -> Home:
    """tracebase's devices. They come from many homes, each for a few days that are seldom consecutive."""
    table = pd.read_parquet(_existing(datasets / "plugs" / "tracebase.parquet"), read_dictionary=["kind", "device"])
    recordings = [
        _recording(str(name), _milliseconds(rows["time"]), rows["watts"].to_numpy(np.float32))
        for name, rows in table.groupby("device", observed=True)
    ]
    return Home("tracebase", recordings)


def _recording(name: str, at_ms: np.ndarray, watts: np.ndarray) -> Recording:
    power = over_whole_days([Points.ordered(infer_timing(np.sort(at_ms)), at_ms, watts)])
    return Recording(name, power, Trace.unknown(power.start, power.end))


def _milliseconds(times: pd.Series) -> np.ndarray:
    return np.asarray(times.dt.as_unit("ms").astype(np.int64))


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise Refusal(f"The data set's file {path} is missing.")
    return path
