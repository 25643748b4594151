"""`./run evaluate detector`."""

from argparse import ArgumentParser
from typing import Any, TextIO

PARTS = ("himeur", "eco", "later-days", "left-out")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--part", dest="parts", action="append", choices=PARTS, help="only this one; may be repeated")
    parser.add_argument("--development", action="store_true", help="leave ECO's August and its house 4 unseen")


def run(options: dict[str, Any], out: TextIO) -> None:
    from energy.evaluation.detector.report import report

    for line in report(options["datasets"], options.get("parts") or PARTS, bool(options.get("development"))):
        out.write(f"{line}\n")
        out.flush()
