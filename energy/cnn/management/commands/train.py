import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from energy.cnn.labelling import label_history
from energy.cnn.models import Version
from energy.cnn.training import train_version
from energy.detection.cnn.training import TRAINER
from energy.history.refresh import refresh
from households.commands import Command as Base
from households.jobs import Progress
from households.models import Appliance
from households.refusal import Refusal
from households.times import instant, parse_second


class Command(Base):
    help = "Train the CNN of an appliance, or of each that has enough readings, and label all history with it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--household", required=True)
        parser.add_argument("--appliance", metavar="NAME")
        parser.add_argument("--until", metavar="TIME", help="train and test only on readings before this")

    def handle(self, **options: Any) -> None:
        household = self.household(options["household"])
        TRAINER.check()
        until = parse_second(options["until"], household.zone) if options["until"] else None
        if options["appliance"]:
            self.train(self.appliance(household, options["appliance"]), until)
            return
        appliances, refused = Appliance.objects.filter(household=household), 0
        for appliance in appliances:
            try:
                self.train(appliance, until)
            except Refusal as refusal:
                self.note(str(refusal))
                refused += 1
        if refused == len(appliances):
            raise Refusal(f"No appliance of {household} has enough readings to train on.")

    def train(self, appliance: Appliance, until: int | None) -> None:
        with self.stages() as progress:
            refresh([appliance.pk], progress)
            version = train_version(appliance, until, progress)
            refresh([appliance.pk], progress)
            labelled_s = label_history(appliance, progress)
        self.show(version)
        self.stdout.write(f"  labelled   {labelled_s:,} seconds")

    def show(self, version: Version) -> None:
        validation = version.validation
        bounds = (version.trained_from_s, version.tested_from_s, version.tested_until_s)
        first, split, last = (f"{instant(at, version.appliance.household.zone):%Y-%m-%d %H:%M}" for at in bounds)
        outcome = "is in use" if version.adopted else "tested worse than the one in use, which stays"
        recorded, stressed, rules = validation.recorded, validation.stressed, validation.rules_stressed
        self.stdout.write(f"{version.appliance}: version {version.number} {outcome}")
        self.stdout.write(f"  trained on {first} to {split}")
        self.stdout.write(f"  tested on  {split} to {last}: {recorded.accuracy:.4%}, macro-F1 {recorded.macro_f1:.3f}")
        self.stdout.write(f"  with sensor faults added: {stressed.errors:,} wrong seconds; the rules {rules.errors:,}")
        self.stdout.write(f"  score      {validation.score:.4f}; the network before it {version.rival_score:.4f}")

    @contextmanager
    def stages(self) -> Iterator[Progress]:
        """Training is long enough to want progress in a log too."""
        with self.progress_bar() as bar:
            yield bar if sys.stderr.isatty() else lambda share, stage: self.note(stage)
