"""What Wattward's own management commands share."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management.base import BaseCommand

from households.jobs import Progress, no_progress
from households.models import Appliance, Household
from households.names import key_of
from households.refusal import Refusal


def add_period(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument(
        "--from", required=required, metavar="TIME", help="such as 2026-03-01 or 2026-03-01T08:00+01:00"
    )
    parser.add_argument(
        "--to", required=required, metavar="TIME", help="not included; with no offset, in the household's zone"
    )


class Command(BaseCommand):
    requires_system_checks: list[str] = []  # they would import every view
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def note(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

    def household(self, name: str, *, create: bool = False) -> Household:
        if household := Household.named(name):
            if key_of(name) not in (key_of(household.name), household.slug):
                raise Refusal(f"{name!r} is too like the household {household.name!r}: both give {household.slug!r}.")
            return household
        if not create:
            known = ", ".join(Household.without_demos().values_list("name", flat=True)[:20]) or "none yet"
            raise Refusal(f"There is no household named {name!r}. Households: {known}.")
        household = Household.objects.create(name=name)
        self.note(f"Created the household {household}.")
        return household

    def appliance(self, household: Household, name: str) -> Appliance:
        if appliance := Appliance.named(household, name):
            return appliance
        if estimate := Appliance.estimate_named(household, name):
            raise Refusal(f"{estimate} is worked out from the meter's readings. This needs a measured appliance.")
        known = ", ".join(map(str, Appliance.with_estimates.filter(household=household))) or "none yet"
        raise Refusal(f"{household} has no appliance named {name!r}. Its appliances: {known}.")

    @contextmanager
    def progress_bar(self) -> Iterator[Progress]:
        if not sys.stderr.isatty():
            yield no_progress
            return
        from tqdm import tqdm

        with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", leave=False, miniters=0) as bar:

            def progress(share: float, stage: str) -> None:
                bar.set_description(stage, refresh=False)
                bar.update(share - bar.n)

            yield progress
