from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from households.commands import Command as Base
from households.kinds import guess_kind
from households.models import Appliance, Household
from households.names import tidy
from households.refusal import Refusal
from identification import batches, following, library, results
from identification.conflicts import conflicts_with
from identification.management.options import add_captures
from identification.methods.answer import Identifier
from identification.models import HINT_FIELDS, Batch, Label
from identification.reading import captures_named, surveyed, told


class Command(Base):
    help = "Teach a household one of its appliances, or a mixture such as 'lamp + heater', from a few captures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("label", metavar="LABEL")
        add_captures(parser)
        parser.add_argument("--household", required=True)
        parser.add_argument("--appliance", metavar="NAME", help="to link the label to; default: one of the same name")

    def handle(self, *, label: str, files: list[Path], household: str, appliance: str | None, **given: Any) -> None:
        settings = {name: given[name] for name in HINT_FIELDS}
        batch = Batch(name=batches.name_for([path.name for path in files]), label=tidy(label), **settings)
        identifier, outcomes, refusals = Identifier(), [], []
        with self.progress_bar() as progress:
            for place, (share, file, found) in enumerate(surveyed(captures_named(files), batch.hints())):
                progress(share, "Reading")
                if isinstance(found, Refusal):
                    refusals.append(told(file, str(found)))
                else:
                    outcomes.append(results.outcome_of(batch, identifier, (0, place), file, found))
        if not outcomes:
            raise Refusal("\n".join(refusals))
        with transaction.atomic():
            batch.household = home = self.household(household, create=True)
            batch.save()
            if not home.labels.filter(key=Label.key_for(label)).exists():
                self.note(f"Created {batch.label} in the library.")
            taught = library.label_named(home, label, self.linked(home, appliance) if appliance else None)
            results.add(batch, outcomes)
            following.follow(home)
        for refusal in refusals:
            self.note(f"Left out {refusal}")
        for outcome in outcomes:
            answer = outcome.capture.answer
            self.stdout.write(" ".join([f"{answer['file']}: {answer['power_w']:,.1f} W.", *answer["corrections"]]))
        for example in conflicts_with(home, taught.examples.filter(captures__batch=batch)):
            self.note(f"{example} looks the same, and is taught as {example.label}. If that is wrong, teach it again.")
        count = taught.examples.count()
        self.stdout.write(f"{home} knows {taught} from {count:,} capture{'s' * (count != 1)}.")

    def linked(self, household: Household, name: str) -> Appliance:
        if not (appliance := Appliance.named(household, name)):
            appliance = Appliance.objects.create(household=household, name=name, kind=guess_kind(name))
            self.note(f"Created the appliance {appliance}.")
        return appliance
