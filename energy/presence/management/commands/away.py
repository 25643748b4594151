from argparse import ArgumentParser
from typing import Any

from energy.history.refresh import refresh_household
from energy.presence.plans import add_absence
from households import commands
from households.times import instant, parse_second


class Command(commands.Command):
    help = "Record a time, past or future, in which the home is empty."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--household", required=True, metavar="NAME")
        commands.add_period(parser, required=True)

    def handle(self, **options: Any) -> None:
        household = self.household(options["household"])
        period = [parse_second(options[bound], household.zone) for bound in ("from", "to")]
        add_absence(household, *period)
        with self.progress_bar() as progress:
            refresh_household(household, progress)
        left, back = (instant(second, household.zone).isoformat(" ", "minutes") for second in period)
        found = household.alerts.filter(kind="vacancy", start_s__lt=period[1], end_s__gt=period[0]).count()
        self.stdout.write(f"{household} counts as empty from {left} to {back}. Left-on alerts in that time: {found}.")
