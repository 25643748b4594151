"""The real homes that the meter's alerts are measured on."""

from dataclasses import dataclass, replace
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from energy.detection.meter.load import HOUR_S, QUARTERS, Load
from households.refusal import Refusal

# Files in local time are read as UTC, which keeps their clock.
_HOURLY = {
    "uk-dale-1": "Europe/London",
    "uk-refit-20": "Europe/London",
    "finland": "Europe/Helsinki",
    "ireland-solar": "UTC",
    "us-all-electric": "UTC",
    "us-texas": "UTC",
}
_FAST = ("refit-20", "ideal-65", "ideal-175", "ukdale-3")
DEVELOPMENT = ("uk-dale-1", "uk-refit-20", "refit-20")


@dataclass(frozen=True, eq=False)
class Home:
    name: str
    load: Load
    export_w: np.ndarray  # for each quarter hour

    def plus(self, extra_w: np.ndarray) -> Load:
        """What its meter would have read with this much more in each quarter hour. Exported solar supplies it first."""
        drawn_w = (extra_w - self.export_w).clip(0)
        return replace(
            self.load,
            mean_w=self.load.mean_w + drawn_w,
            least_w=self.load.least_w + drawn_w,
            exported=self.export_w > extra_w,
        )


def hourly(datasets: Path) -> list[Home]:
    homes = []
    for name, zone in _HOURLY.items():
        table = pd.read_csv(_file(datasets / "meters" / f"{name}.csv.gz"), index_col="time", parse_dates=True)
        table = table.asfreq("h").reindex(columns=["mains", "export"])
        load = Load.of(int(table.index[0].timestamp()), ZoneInfo(zone), HOUR_S, table["mains"].to_numpy())
        export_w = np.repeat(table["export"].fillna(0).to_numpy(), QUARTERS)
        homes.append(Home(name, replace(load, exported=export_w > 0), export_w))
    return homes


def fast(datasets: Path) -> list[Home]:
    """Those with at least four weeks of readings a minute apart or less."""
    homes = []
    for name in _FAST:
        table = pd.read_parquet(_file(datasets / "homes" / f"{name}.parquet"))
        times = table["time"] if "time" in table else pd.to_datetime(table["seconds"], unit="s", utc=True)
        quarters = table["mains"].astype(float).set_axis(times).resample("15min").agg(["mean", "min"])
        first, last = quarters.index[0].floor("h"), quarters.index[-1].ceil("h")
        mean_w, least_w = quarters.reindex(pd.date_range(first, last, freq="15min", inclusive="left")).to_numpy().T
        load = Load(int(first.timestamp()), ZoneInfo("Europe/London"), mean_w, least_w, np.zeros(len(mean_w), bool))
        homes.append(Home(name, load, np.zeros(len(mean_w))))
    return homes


def _file(path: Path) -> Path:
    if not path.is_file():
        raise Refusal(f"The data set's file {path} is missing.")
    return path
