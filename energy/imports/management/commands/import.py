from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.db import transaction

from energy.alerts.wording import duration
from energy.imports import importing
from energy.imports.download.loading import Download
from energy.imports.overlaps import outranked
from energy.readers.options import ROLES, UNITS
from households.commands import Command as Base
from households.models import Household
from households.refusal import Refusal
from households.roles import Role


class Command(Base):
    help = "Import meter exports and occupancy files, or the ZIP of “Your data”, label them, and print what was read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--household", required=True)
        parser.add_argument("--timezone", metavar="ZONE", help="of times with no offset, such as Europe/Berlin")
        parser.add_argument("--appliance", metavar="NAME", help="for a file of one appliance")
        parser.add_argument(
            "--column",
            action="append",
            metavar="TITLE=ROLE[:UNIT]",
            help=f"what a column measures: {', '.join(ROLES)}; give it once for each",
        )
        parser.add_argument("--unit", metavar="|".join(UNITS), help="of columns that state none")
        parser.add_argument("--counter", action="store_true", help="the values are a running total")
        parser.add_argument("--room", metavar="NAME", help="that the file's occupancy is for")
        parser.add_argument("--day-order", choices=["dmy", "mdy"])
        parser.add_argument("--decimal", choices=["point", "comma"])
        parser.add_argument("--stamp", choices=["start", "end"], help="which end of its interval a time marks")

    def handle(self, *, files: list[Path], household: str, **given: Any) -> None:
        options = importing.settled(importing.options_of(given), Household.named(household))
        with ExitStack() as stack:
            try:
                opened = [(stack.enter_context(path.open("rb")), path.name, options) for path in files]
            except OSError as error:
                raise Refusal(f"Cannot open {error.filename}: {error.strerror}.") from error
            progress = stack.enter_context(self.progress_bar())
            read = stack.enter_context(importing.reading(opened, progress))
            with transaction.atomic():
                home = self.household(household, create=True)
                notes = read.notes(home) if isinstance(read, Download) else []
                kept = importing.keep(home, read)
            if not isinstance(read, Download):
                notes = [
                    f"“{channel}” has finer readings for {duration(stretch.seconds)} of {each.name}, which differ and "
                    "stay in force. If they are wrong, undo their import."
                    for (source, _), each in zip(kept, read, strict=True)
                    for channel, stretch in outranked(source, each)
                ]
            summaries = importing.finish(home, kept, progress)
        for index, summary in enumerate(summaries):
            self.show(summary["name"] if isinstance(read, Download) else files[index].name, summary)
        for note in notes:
            self.note(note)

    def show(self, name: str, summary: dict[str, Any]) -> None:
        if summary["repeated"]:
            self.stdout.write(f"{name}: already imported as {summary['name']}; nothing changed.")
            return
        self.stdout.write(f"{name}: {summary['format']}, {summary['rows']:,} rows")
        for channel in summary["channels"]:
            if channel["created"]:
                what = "appliance {name} ({kind})" if channel["role"] == Role.APPLIANCE else "channel {name} ({role})"
                what = what if channel["kind"] else "presence sensor {name}"
                self.note(f"Created the {what.format_map(channel)}.")
            filled = f", {duration(channel['filled_s'])} filled" if channel["filled_s"] else ""
            self.stdout.write("  {name}: {readings:,} readings, {first} to {last}".format_map(channel) + filled)
        self.stdout.write(f"  Alerts in this period: {summary['alerts']:,}")
        for column in summary["columns"]:
            if column.get("skipped"):
                self.note(f"Left out the column {column['column']}: {column['skipped']}")
            elif column["role"] not in (None, Role.APPLIANCE) or column["unit"] not in (None, "W"):
                self.note("Read the column {column} as {role}, in {unit}.".format_map(column))
        for aside in summary["set_aside"]:
            rows = ", ".join(map(str, aside["rows"])) + (" and more" if aside["count"] > len(aside["rows"]) else "")
            self.note(f"Set aside {aside['count']:,}: {aside['reason']} (row {rows})")
        for note in summary["notes"]:
            self.note(note)
