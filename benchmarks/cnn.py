"""How long the CNN takes to train on a month of one appliance, and the shipped one to label another.

python -m benchmarks.cnn DATASETS
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from energy.detection.cnn.detector import shipped
from energy.detection.cnn.glitches import corrupted
from energy.detection.cnn.inputs import Scale
from energy.detection.cnn.labelling import label
from energy.detection.cnn.training import SCHEDULE, train
from energy.evaluation.detector.tables import eco_months


@contextmanager
def timed(what: str, readings: int | None = None) -> Iterator[None]:
    wall_s, cpu_s = time.perf_counter(), sum(os.times()[:4])
    yield
    wall_s, cpu_s = time.perf_counter() - wall_s, sum(os.times()[:4]) - cpu_s
    rate = f"; {readings / wall_s / 1e6:.1f} and {readings / cpu_s / 1e6:.1f} million a second" if readings else ""
    print(f"{what}: {wall_s:.1f} s, {cpu_s:.1f} s of CPU{rate}", flush=True)


def main(datasets: Path) -> None:
    for months in eco_months(datasets, "2012-08"):
        with timed(f"{months.name}, training on June"):
            train([(months.earlier, months.limits)], Scale.of(months.earlier.power_w, months.limits), SCHEDULE)
        faulty = corrupted(months.later, months.limits, np.random.default_rng(0))
        for name, signal in (("August", months.later), ("August, corrupted", faulty)):
            with timed(f"{months.name}, labelling {name}", int(signal.known.sum())):
                label(shipped(), signal, months.limits)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
