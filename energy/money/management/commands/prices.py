from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from energy.money.forms import AnswersForm
from energy.money.importing import import_prices, undo
from energy.readers.prices.units import UNITS
from households.commands import Command as Base
from households.models import Household
from households.refusal import Refusal


class Command(Base):
    help = "Make a household's tariff follow a file of prices by the hour or quarter hour."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", type=Path, help="ENTSO-E's export, or time,price")
        parser.add_argument("--household", required=True)
        parser.add_argument("--markup", metavar="PER_KWH", help="added to each price; by default as it was, or 0")
        parser.add_argument("--vat", metavar="PERCENT", help="on price and markup; by default as it was, or 0")
        parser.add_argument("--currency", metavar="CODE", help="such as EUR, if the household has none yet")
        parser.add_argument("--unit", choices=UNITS, help="per kWh, in cents per kWh, or per MWh")
        parser.add_argument("--exchange-rate", metavar="RATE", help="one of the file's currency, in the household's")
        parser.add_argument("--price-column", metavar="TITLE")
        parser.add_argument("--timezone", help="of times that carry no offset; by default the household's")
        parser.add_argument("--day-order", choices=("dmy", "mdy"))
        parser.add_argument("--decimal", choices=("point", "comma"))
        parser.add_argument("--confirm", action="store_true", help="an unusual price is meant as it is given")
        parser.add_argument("--compare-only", action="store_true", help="keep the prices, and leave the tariff")
        parser.add_argument("--undo", action="store_true", help="undo the latest import of a file of this name")

    @transaction.atomic
    def handle(self, **options: Any) -> None:
        household = self.household(options["household"], create=not options["undo"])
        form = AnswersForm(options | {"follow": not options["compare_only"], "vat": (options["vat"] or "").strip("% ")})
        if not form.is_valid():
            name, errors = next(iter(form.errors.items()))
            raise Refusal(f"--{name.replace('_', '-')}: {errors[0]}")
        lines = []
        for path in options["files"]:
            if options["undo"]:
                lines.append(_undone(household, path.name))
                continue
            try:
                with path.open("rb") as file:
                    lines += import_prices(household, file, path.name, form.answers())
            except OSError as error:
                raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
        self.stdout.write("\n".join(dict.fromkeys(lines)))


def _undone(household: Household, name: str) -> str:
    if not name or (source := household.price_sources.filter(name=name).last()) is None:
        raise Refusal(f"{household} has no prices from a file named {name!r}.")
    return undo(source)
