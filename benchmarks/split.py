"""Importing and splitting a year of simulated mains at 10 s.

python -m benchmarks.split [DAYS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.large import command
from energy.demo.fast_simulation import STEP_S, appliances_w
from energy.series.spans import DAY_S
from tests.site import Site

FIRST_DAY = 20_089  # 1 January 2025
SPLIT_AGAIN = """
import sys
from energy.history.models import SplitDay
from energy.history.split.upkeep import split
from households.models import Household
SplitDay.objects.all().delete()
split(Household.objects.get())
assert SplitDay.objects.exists() and "tensorflow" not in sys.modules
"""


def main(days):
    with tempfile.TemporaryDirectory() as folder:
        site, path = Site(folder), Path(folder) / "mains.csv"
        mains_w = np.concatenate([sum(appliances_w(FIRST_DAY + day).values()) for day in range(days)]).round()
        seconds = FIRST_DAY * DAY_S + STEP_S * np.arange(len(mains_w))
        csv.write_csv(pa.table({"time": seconds, "Mains (W)": mains_w}), path)
        site.run("migrate")
        command(site, f"Import of {days} days, with the split", "import", path, "--household", "Home")
        command(site, "The split alone, with start-up", "shell", "--no-imports", "--command", SPLIT_AGAIN)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 365)
