"""Trains the shipped network again: `python -m energy.disaggregation.training DATASETS`."""

from argparse import ArgumentParser
from itertools import chain
from pathlib import Path

import tensorflow as tf
from tqdm import tqdm

from energy.disaggregation.runtime import NETWORK
from energy.disaggregation.targets import SLOT_S
from energy.disaggregation.training import fitting, recordings
from energy.disaggregation.training.examples import Examples
from energy.disaggregation.training.library import library_of


def main() -> None:
    parser = ArgumentParser(description="Train the network that splits the mains.")
    parser.add_argument("datasets", type=Path)
    parser.add_argument("--steps", type=int, default=45_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=NETWORK)
    given = parser.parse_args()
    # With one thread the sums are always made in the same order, so a seed gives the same network.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)

    homes = [recordings.home(given.datasets, name) for name in recordings.TRAINING]
    their_plugs = (plug for home in homes if home.step_s < SLOT_S / 2 for plug in home.circuits_w.items())
    examples = Examples(homes, library_of(chain(recordings.plugs(given.datasets), their_plugs)), given.seed)
    with tqdm(total=given.steps, mininterval=10) as bar:
        model = fitting.fit(examples, given.steps, given.seed, bar.update)
    given.output.write_bytes(fitting.converted(model))


if __name__ == "__main__":
    main()
