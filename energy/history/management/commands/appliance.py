from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from energy.history import profiles
from energy.history.configure import save_appliance
from energy.history.placement.choosing import choose
from energy.history.refresh import refresh
from energy.readers.options import ROLES
from energy.series.channels import channel_for, origin_named
from households.commands import Command as Base
from households.kinds import Kind
from households.models import THRESHOLD_FIELDS, Appliance, Household, Room
from households.names import key_of
from households.refusal import Refusal

_AUTO = "auto"
_BY = "the command line"


def number_or_auto(text: str) -> float | str:
    return text if text == _AUTO else float(text)


class Command(Base):
    help = "Set an appliance's role, kind, room or thresholds, relabel its history, and print what is in force."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--household", required=True)
        parser.add_argument("--role", type=str.lower, choices=ROLES, help="what it measures")
        parser.add_argument("--phase", type=int, choices=range(4), help="that it measures alone; 0 for all")
        parser.add_argument("--supply", help="meters of one role add up if this differs; the main one's is empty")
        parser.add_argument("--part-of", metavar="NAME", help="the circuit that includes it; empty for none")
        parser.add_argument("--kind", type=str.lower, choices=[kind.value for kind in Kind])
        parser.add_argument("--room", help="an empty name takes it out of its room")
        parser.add_argument("--needs-presence", choices=["yes", "no", _AUTO])
        parser.add_argument("--alert-source", choices=Appliance.AlertSource.values)
        for field in THRESHOLD_FIELDS:
            parser.add_argument(
                f"--{field.replace('_', '-')}", type=number_or_auto, metavar="X", help="or auto, to learn it"
            )

    def handle(self, **options: Any) -> None:
        changes = {f: None if options[f] == _AUTO else options[f] for f in THRESHOLD_FIELDS if options[f] is not None}
        changes |= {field: options[field] for field in ("kind", "alert_source") if options[field]}
        if options["needs_presence"]:
            changes["needs_presence"] = {"yes": True, "no": False}.get(options["needs_presence"])
        with transaction.atomic():
            household = self.household(options["household"], create=True)
            estimate = Appliance.estimate_named(household, name := options["name"])
            if estimate and key_of(estimate.name) == key_of(name) and not Appliance.named(household, name):
                raise Refusal(f"{estimate} is worked out from the meter's readings, and has no settings.")
            _, created = channel_for(household, origin_named(options["name"]))
            appliance = self.appliance(household, options["name"])
            if options["room"] is not None:
                changes["room"] = Room.named(household, options["room"]) if options["room"] else None
            try:
                if placing := self.placing(household, options):
                    choose(appliance, placing, by=_BY)
                save_appliance(appliance, changes, by=_BY)
            except ValidationError as error:
                raise Refusal(" ".join(error.messages)) from error
        if created:
            self.note(f"Created the appliance {appliance}.")
        with self.progress_bar() as progress:
            refresh([appliance.pk], progress)
        limits = profiles.thresholds(appliance)
        self.stdout.write(f"{appliance}: {appliance.kind}{' (guessed)' if appliance.kind_guessed else ''}")
        self.stdout.write(f"  {'role':<16} {appliance.role or 'waiting for a choice'}")
        for field in THRESHOLD_FIELDS:
            value, origin = getattr(limits, field), "set" if field in appliance.chosen_thresholds else "learned"
            self.stdout.write(f"  {field:<16} {'none' if value is None else f'{value:g} ({origin})'}")

    def placing(self, household: Household, options: dict[str, Any]) -> dict[str, Any]:
        """The changes to how it counts."""
        changes: dict[str, Any] = {} if options["supply"] is None else {"supply": options["supply"]}
        if options["role"]:
            role, flow = ROLES[options["role"]]
            changes |= {"role": role.value} | ({"flow": flow.value} if flow else {})
        if options["phase"] is not None:
            changes["phase"] = options["phase"] or None
        if options["part_of"] is not None:
            changes["part_of"] = self.appliance(household, options["part_of"]) if options["part_of"] else None
        return changes
