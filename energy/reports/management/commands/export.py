from argparse import ArgumentParser
from typing import Any

from energy.history.periods import period
from energy.history.refresh import refresh
from energy.reports.export import export
from households.commands import Command as Base
from households.commands import add_period


class Command(Base):
    help = "Print an appliance's power, occupancy and labels as CSV, a row a second."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--household", required=True)
        parser.add_argument("--appliance", required=True)
        add_period(parser)

    def handle(self, **options: Any) -> None:
        appliance = self.appliance(self.household(options["household"]), options["appliance"])
        refresh([appliance.pk])
        for chunk in export(appliance, period(appliance, options["from"], options["to"])):
            self.stdout.write(chunk.decode(), ending="")
