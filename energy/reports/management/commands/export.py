from argparse import ArgumentParser
from typing import Any

from energy.history.periods import period
from energy.history.refresh import refresh, refresh_household
from energy.history.split.upkeep import split
from energy.reports.export import export
from households.commands import Command as Base
from households.commands import add_period
from households.models import Appliance


class Command(Base):
    help = "Print an appliance's power, occupancy and labels as CSV, a row a second or a row a step."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--household", required=True)
        parser.add_argument("--appliance", required=True)
        parser.add_argument("--step", type=int, default=1, metavar="SECONDS", help="give means over this long")
        add_period(parser)

    def handle(self, **options: Any) -> None:
        household, name = self.household(options["household"]), options["appliance"]
        if appliance := Appliance.named(household, name):
            refresh([appliance.pk])
        else:
            refresh_household(household)
            split(household)
            appliance = Appliance.estimate_named(household, name) or self.appliance(household, name)
            self.note(f"{appliance} is worked out from the meter's readings, and is no measurement.")
        for chunk in export(appliance, period(appliance, options["from"], options["to"]), options["step"]):
            self.stdout.write(chunk.decode(), ending="")
