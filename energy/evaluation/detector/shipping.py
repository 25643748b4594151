"""Trains the shipped CNN again: `python -m energy.evaluation.detector.shipping DATASETS`.

It learns from a month of ECO's houses 1 and 2 (Beckel et al. 2014, CC BY 4.0). House 4 is left out, to test it.
"""

from argparse import ArgumentParser
from pathlib import Path

from tqdm import tqdm

from energy.detection.cnn.detector import SHIPPED
from energy.detection.cnn.inputs import UNSCALED
from energy.detection.cnn.training import Schedule, train
from energy.detection.thresholds import Thresholds
from energy.evaluation.detector.homes import plugs, signal_of
from energy.evaluation.recordings import eco

SCHEDULE = Schedule(drills=900, epochs=30, steps=1500)
# Near to those that Wattward learns. They are fixed here, so that a change to the learning leaves the network as it is.
HOUSE_1 = {
    "fridge": Thresholds(18, 24, 110, 500),
    "dryer": Thresholds(5, 6, 1100, 360),
    "coffee_machine": Thresholds(150, 180, 1700, 72),
    "kettle": Thresholds(240, 300, 2400, 10),
    "washing_machine": Thresholds(9, 12, 3000, 180),
    "freezer": Thresholds(10, 12, 52, 150),
}
HOUSE_2 = {
    "tablet": Thresholds(5, 6, 17, 180),
    "dishwasher": Thresholds(5, 6, 2900, 200),
    "air_exhaust": Thresholds(10, 12, 230, 180),
    "fridge": Thresholds(24, 30, 130, 150),
    "entertainment": Thresholds(24, 30, 250, 1400),
    "freezer": Thresholds(18, 24, 85, 150),
    "kettle": Thresholds(240, 300, 2400, 10),
    "lamp": Thresholds(30, 36, 380, 320),
    "laptops": Thresholds(9, 12, 230, 900),
}


def main() -> None:
    parser = ArgumentParser(description="Train the CNN that labels every appliance.")
    parser.add_argument("datasets", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=SHIPPED)
    given = parser.parse_args()
    recordings = [(signal_of(plug), HOUSE_1[plug.name]) for plug in plugs(given.datasets, "eco-1", days=30)]
    recordings += [(signal_of(plug), HOUSE_2[plug.name]) for plug in eco(given.datasets, "2012-06")]
    with tqdm(total=SCHEDULE.epochs) as bar:
        detector, _ = train(recordings, UNSCALED, SCHEDULE, seed=given.seed, on_epoch=lambda done: bar.update())
    given.output.write_bytes(detector.to_bytes())


if __name__ == "__main__":
    main()
