"""`./run evaluate detector`."""

from argparse import ArgumentParser
from typing import Any, TextIO

PARTS = ("himeur", "eco", "later-days")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--part", dest="parts", action="append", choices=PARTS, help="only this one; may be repeated")
    parser.add_argument("--development", action="store_true", help="test on ECO's July, and leave August unseen")


def run(options: dict[str, Any], out: TextIO) -> None:
    from energy.evaluation.detector.report import report

    month = "2012-07" if options.get("development") else "2012-08"
    for line in report(options["datasets"], options.get("parts") or PARTS, month):
        out.write(f"{line}\n")
        out.flush()
