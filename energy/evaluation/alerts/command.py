"""`./run evaluate alerts`."""

from argparse import ArgumentParser
from typing import Any, TextIO

from households.refusal import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="of the faults' times and sizes")
    parser.add_argument("--repeats", type=int, default=5, help="faults of each kind for each appliance and period")
    parser.add_argument("--development", action="store_true", help="leave the held-out periods unseen")


def run(options: dict[str, Any], out: TextIO) -> None:
    from energy.evaluation.alerts.report import report
    from energy.evaluation.alerts.trials import parts, trial_of

    repeats, seed = options.get("repeats", 5), options.get("seed", 0)
    if repeats < 1 or seed < 0:
        raise Refusal("--repeats must be at least 1, and --seed at least 0.")
    periods = parts(options["datasets"], held_out=not options.get("development"))
    for line in report([trial_of(part, repeats, seed) for part in periods]):
        out.write(f"{line}\n")
