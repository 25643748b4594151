import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from households.commands import Command as Base
from households.refusal import Refusal
from identification.learning import identifier_for
from identification.management.options import add_captures
from identification.methods import DEFAULT, METHODS
from identification.methods.families import FAMILIES
from identification.models import HINT_FIELDS
from identification.reading import captures_named, entry_for, surveyed, told
from identification.waveform.cleaning import Hints


class Command(Base):
    help = "Say which appliance each capture of voltage and current is of. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_captures(parser)
        parser.add_argument("--household", help="whose library to use")
        parser.add_argument("--method", type=str.lower, choices=METHODS, default=DEFAULT)
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *, files: list[Path], household: str | None, method: str, as_json: bool, **given: Any) -> None:
        hints = Hints(*(given[name] for name in HINT_FIELDS))
        if household is None and method != DEFAULT:
            raise Refusal(f"The method {method} learns from a library. Teach a household, and give --household.")
        entries = []
        with self.progress_bar() as progress:
            identifier = identifier_for(None if household is None else self.household(household), method, progress)
            for share, file, found in surveyed(captures_named(files), hints):
                progress(share, "Identifying")
                entries.append(entry_for(identifier, file, found))
        failed = [entry for entry in entries if "error" in entry]
        if failed and len(entries) == 1:
            raise Refusal(told(failed[0]["file"], failed[0]["error"]))
        if as_json:
            self.stdout.write(json.dumps(entries, indent=1))
        for entry in entries:
            if "error" in entry:
                self.note(told(entry["file"], entry["error"]))
            elif not as_json:
                self.show(entry)
        if len(failed) == len(entries):
            raise Refusal(f"None of the {len(entries):,} captures could be identified.")

    def show(self, entry: dict[str, Any]) -> None:
        if entry["label"]:
            verdict = f"{entry['label']} {entry['confidence']:.0%}"
        elif family := entry["family"]:
            verdict = f"{family} {entry['family_confidence']:.0%} (such as {FAMILIES[family].examples})"
        else:
            verdict = "not sure"
        self.stdout.write(f"{entry['file']}: {verdict}, {entry['power_w']:,.1f} W")
        if entry["doubt"]:
            self.stdout.write(f"  {entry['doubt']}")
        for event in entry["events"]:
            what = event["label"] or event["family"] or "something"
            self.stdout.write(f"  {event['at_s']:.2f} s: {what} switched {event['direction']}")
        for correction in entry["corrections"]:
            self.stdout.write(f"  {correction}")
