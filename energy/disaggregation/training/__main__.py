"""Trains the shipped network again: `python -m energy.disaggregation.training DATASETS`."""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from energy.disaggregation.runtime import NETWORK
from energy.disaggregation.training import fitting

_MEMBERS = 4


def main() -> None:
    parser = ArgumentParser(description="Train the network that splits the mains.")
    parser.add_argument("datasets", type=Path)
    parser.add_argument("--steps", type=int, default=24_000, help="of each member")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=NETWORK)
    given = parser.parse_args()
    seeds = range(given.seed, given.seed + _MEMBERS)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        members = list(pool.map(partial(fitting.member, given.datasets, given.steps), seeds))
    given.output.write_bytes(fitting.converted(members))


if __name__ == "__main__":
    main()
