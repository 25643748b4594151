"""`./run evaluate split`."""

from argparse import ArgumentParser
from typing import Any, TextIO


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--development", action="store_true", help="leave the test homes unseen")


def run(options: dict[str, Any], out: TextIO) -> None:
    from energy.evaluation.split import appliances, fridges, large_loads

    for part in (appliances, large_loads, fridges):
        for line in part.report(options["datasets"], held_out=not options.get("development")):
            out.write(f"{line}\n")
