"""`./run evaluate identification`."""

from argparse import ArgumentParser
from typing import Any, TextIO

from identification.methods import METHODS

SETS = ("plaid", "whited", "hfhad", "plaid-cycles", "aku", "pitt")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--set", dest="sets", action="append", choices=SETS, help="only this set; may be repeated")
    parser.add_argument(
        "--method", dest="methods", action="append", choices=list(METHODS), help="only this method; may be repeated"
    )
    parser.add_argument(
        "--ablations", choices=("none", "quick", "all"), default="quick", help="quick omits gaf on 5 and 10 cycles"
    )


def run(options: dict[str, Any], out: TextIO) -> None:
    from identification.evaluation.results import rows
    from identification.evaluation.table import markdown

    found = rows(
        options["datasets"],
        sets=options.get("sets") or SETS,
        methods=options.get("methods") or list(METHODS),
        ablations=options.get("ablations") or "quick",
    )
    for line in markdown(found):
        out.write(f"{line}\n")
        out.flush()
