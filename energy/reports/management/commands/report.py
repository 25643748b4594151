from argparse import ArgumentParser
from typing import Any

from energy.history.periods import period
from energy.history.refresh import refresh_household
from energy.history.split.upkeep import split
from energy.reports.report import report
from energy.reports.text import in_full
from households.commands import Command as Base
from households.commands import add_period
from households.formats import to_json


class Command(Base):
    help = "Print each appliance's energy, and the alerts, for a period or for all data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--household", required=True)
        add_period(parser)
        parser.add_argument("--json", action="store_true")

    def handle(self, **options: Any) -> None:
        household = self.household(options["household"])
        refresh_household(household)
        split(household)
        body = report(household, period(household, options["from"], options["to"]))
        self.stdout.write(to_json(body).decode() if options["json"] else "\n".join(in_full(body)))
