from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from households.commands import Command as Base
from households.models import Household
from households.refusal import Refusal
from identification import datasets, following, library
from identification.reading import surveyed


class Command(Base):
    help = "List a household's library, after adding your own download of PLAID or WHITED to it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--household", required=True)
        public = parser.add_mutually_exclusive_group()
        public.add_argument("--plaid", type=Path, metavar="PATH", help="a folder or ZIP of its submetered captures")
        public.add_argument("--whited", type=Path, metavar="PATH", help="a folder or ZIP of its FLAC files")
        parser.add_argument("--labels", type=Path, nargs="+", metavar="JSON", help="PLAID's metadata, if elsewhere")

    def handle(self, *, household: str, plaid: Path | None, whited: Path | None, **given: Any) -> None:
        if plaid:
            self.add(household, "plaid", datasets.plaid_download(plaid, given["labels"]))
        elif whited:
            self.add(household, "whited", datasets.whited_download(whited))
        for label in library.labels_of(self.household(household)):
            linked = f", linked to {label.appliance}" if label.appliance else ""
            self.stdout.write(f"{label}: {label.own_examples:,} own, {label.public_examples:,} public{linked}")

    def add(self, name: str, source: str, captures: list[datasets.Labelled]) -> None:
        household: Household | None = None
        added = 0
        with self.progress_bar() as progress:
            listed = surveyed(((each, each.member) for each in captures), captures[0].hints)
            for done, (capture, file, found) in enumerate(listed):
                progress(done / len(captures), "Reading")
                if isinstance(found, Refusal):
                    self.note(f"Left out {file}: {found}")
                    continue
                household = household or self.household(name, create=True)
                with transaction.atomic():
                    label = library.label_named(household, capture.label)
                    library.teach(label, file, found, source=source, group=f"{source}:{capture.group}")
                added += 1
        if household is None:
            raise Refusal(f"None of the {len(captures):,} captures could be read.")
        following.follow(household)
        self.note(f"Read {added:,} of {len(captures):,} captures into the library.")
