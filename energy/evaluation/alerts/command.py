"""`./run evaluate alerts`."""

from argparse import ArgumentParser
from itertools import chain
from typing import Any, TextIO

from households.refusal import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="of the faults' times and sizes")
    parser.add_argument("--repeats", type=int, default=10, help="faults of each kind for each appliance")


def run(options: dict[str, Any], out: TextIO) -> None:
    from energy.evaluation.alerts.homes import devices, homes
    from energy.evaluation.alerts.report import report
    from energy.evaluation.alerts.trials import trials_of
    from energy.evaluation.drift.report import report_on

    repeats, seed, datasets = options.get("repeats", 10), options.get("seed", 0), options["datasets"]
    if repeats < 1 or seed < 0:
        raise Refusal("--repeats must be at least 1, and --seed at least 0.")
    tried = [trials_of(home, first_days=7, rounds=repeats, seed=seed) for home in homes(datasets)]
    # Few of these have a second week.
    apart = trials_of(devices(datasets), first_days=3, rounds=repeats, seed=seed)
    for line in chain(report(tried, apart), report_on(datasets)):
        out.write(f"{line}\n")
