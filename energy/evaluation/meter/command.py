"""`./run evaluate meter`."""

from argparse import ArgumentParser
from typing import Any, TextIO

from households.refusal import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, help="of the added loads; 0 was used in development")
    parser.add_argument("--repeats", type=int, default=10, help="copies of each home, with a load every two months")


def run(options: dict[str, Any], out: TextIO) -> None:
    from energy.evaluation.meter.report import report

    if options["repeats"] < 1 or options["seed"] < 0:
        raise Refusal("--repeats must be at least 1, and --seed at least 0.")
    for line in report(options["datasets"], options["seed"], options["repeats"]):
        out.write(f"{line}\n")
