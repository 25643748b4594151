"""The public recordings that the network learns from and is checked on, as means over samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from energy.disaggregation.features import Watts, samples_of
from energy.disaggregation.targets import SLOT_S, TARGETS
from energy.series.trace import Trace
from households.kinds import Kind
from households.refusal import Refusal

# REDD has no licence to learn from. Its houses 4 to 6, and these first days, served to choose the settings.
VALIDATION = ("refit-4-day", "refit-10-day", "refit-18-day", "redd-4", "redd-5", "redd-6")
TEST = ("refit-3-day", "refit-8-day", "refit-11-day", "ukdale-1", "ideal-175", "redd-2", "redd-3")
TRAINING = (*(f"refit-{n}-day" for n in (1, 6, 7, 12, 15, 16, 19, 20)), "refit-20", "ukdale-3", "ideal-65")

_LONGEST_HOLD_S = 120
_WORDS = {
    Kind.FRIDGE: ("fridge", "freezer"),
    Kind.KETTLE: ("kettle",),
    Kind.MICROWAVE: ("microwave",),
    Kind.DISHWASHER: ("dishwasher",),
    Kind.WASHING_MACHINE: ("washing",),
}


@dataclass(frozen=True, eq=False)
class Home:
    name: str
    start: int
    step_s: float
    mains_w: Watts
    circuits_w: dict[str, Watts]

    def submetered(self, kind: Kind) -> Watts | None:
        found = [watts for name, watts in self.circuits_w.items() if target_named(name) is kind]
        return np.sum(found, axis=0) if found else None


def target_named(name: str) -> Kind | None:
    return next((kind for kind in TARGETS if any(word in name for word in _WORDS[kind])), None)


def home(datasets: Path, name: str) -> Home:
    table = _table(datasets / "homes" / f"{name}.parquet")
    at_s = _seconds(table.pop(table.columns[0]))
    columns = {column: _sampled(at_s, table[column].to_numpy("f4")) for column in table}
    step_s = float(np.diff(at_s).clip(max=_LONGEST_HOLD_S).mean())
    return Home(name, int(at_s[0]) // SLOT_S * SLOT_S, step_s, columns.pop("mains"), columns)


def plugs(datasets: Path) -> Iterator[tuple[str, Watts]]:
    """Each device of ECO and tracebase under its kind's name, with its days end to end."""
    eco = [_table(datasets / "plugs" / f"eco-{house}.parquet") for house in (1, 4)]
    for table in (*eco, _table(datasets / "eco" / "2012-06.csv.gz")):
        at_s = _seconds(table.pop("time"))
        yield from ((column, _sampled(at_s, table[column].to_numpy("f4"))) for column in table)
    for device, rows in _table(datasets / "plugs" / "tracebase.parquet").groupby("device", observed=True):
        at_s = _seconds(rows["time"])
        at_s = np.append(0, np.cumsum(np.diff(at_s).clip(0, 2 * _LONGEST_HOLD_S)))
        yield str(device), _sampled(at_s, rows["watts"].to_numpy("f4"))


def _table(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise Refusal(f"The data set's file {path} is missing.")
    return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, engine="pyarrow")


def _seconds(column: pd.Series) -> np.ndarray:
    return column.to_numpy("i8") if column.name == "seconds" else column.dt.as_unit("s").astype("int64").to_numpy()


def _sampled(at_s: np.ndarray, watts: Watts) -> Watts:
    """Each reading holds until the next, unless that is long in coming."""
    kept = np.append(np.diff(at_s) > 0, True)
    at_s, watts = at_s[kept], watts[kept]
    watts = np.where(np.diff(at_s) <= _LONGEST_HOLD_S, watts[:-1], np.nan)
    return samples_of(Trace.of(at_s, watts).between(at_s[0] // SLOT_S * SLOT_S, at_s[-1] // SLOT_S * SLOT_S))
