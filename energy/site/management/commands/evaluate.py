import os
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from typing import Any

from households.commands import Command as Base
from households.refusal import Refusal

_SUBJECTS = {
    "identification": "identification.evaluation.command",
    "detector": "energy.evaluation.detector.command",
    "alerts": "energy.evaluation.alerts.command",
    "meter": "energy.evaluation.meter.command",
    "split": "energy.evaluation.split.command",
}


class Command(Base):
    help = "Measure the methods on public data sets, and print the tables of the docs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        subjects = parser.add_subparsers(dest="subject", required=True)
        for name, module in _SUBJECTS.items():
            subject = subjects.add_parser(name)
            subject.add_argument("--datasets", type=Path, default=os.environ.get("WATTWARD_DATASETS"))
            import_module(module).add_arguments(subject)

    def handle(self, **options: Any) -> None:
        if options["datasets"] is None or not options["datasets"].is_dir():
            raise Refusal("Name the folder of the data sets with --datasets or WATTWARD_DATASETS.")
        import_module(_SUBJECTS[options["subject"]]).run(options, self.stdout)
