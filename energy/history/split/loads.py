"""The finder of large loads that the network cannot name. It gives each the same channel from one split to the next."""

from collections.abc import Mapping
from dataclasses import asdict, fields

import numpy as np
from django.db import transaction

from energy.disaggregation.candidates import Candidates
from energy.disaggregation.features import Watts
from energy.disaggregation.loads.names import descriptions
from energy.disaggregation.loads.recurring import Load, matched, powers, recurring
from energy.disaggregation.loads.uses import USE, Uses, uses_in
from energy.history.models import LargeLoad
from energy.history.split.channels import Estimate, add_estimate, lock
from energy.history.split.inputs import Inputs
from energy.history.split.use import Unmeasured
from households.kinds import Kind
from households.models import Appliance, Household


class LargeLoads:
    name = "large loads"

    def examine(self, use: Unmeasured, earlier: Mapping[str, bytes]) -> tuple[bytes, bytes]:
        found = uses_in(use.rest_w, Candidates.from_bytes(earlier["common"]))
        return found.uses.tobytes(), found.to_bytes()

    def conclude(self, inputs: Inputs, summaries: Mapping[int, bytes], known_s: Mapping[int, int]) -> dict[str, Load]:
        """By key. One that a resident has spoken of stays, though its uses have become too rare to find it anew."""
        days = {day: np.frombuffer(uses, USE) for day, uses in summaries.items()}
        household, found = inputs.household, recurring(days)
        with transaction.atomic():
            lock(household)
            rows = LargeLoad.objects.filter(appliance__household=household).select_related("appliance").order_by("pk")
            loads: dict[LargeLoad, Load] = {}
            for decided in (True, False):
                known = [row for row in rows if row.decided == decided]
                places = matched(found, [_load(row) for row in known])
                loads |= {row: _load(row) for row in known if decided}
                loads |= {known[place]: load for place, load in zip(places, found, strict=True) if place is not None}
                found = [load for place, load in zip(places, found, strict=True) if place is None]
            loads |= {_add(household, load): load for load in found}
            ordered = sorted(loads.items(), key=lambda pair: pair[1].rank)
            texts = descriptions(days, [load for _, load in ordered], household.zone)
            for (row, load), text in zip(ordered, texts, strict=True):
                if (load, text) != (_load(row), row.description):
                    LargeLoad.objects.filter(pk=row.pk).update(description=text, **asdict(load))
                    Appliance.estimates.filter(pk=row.pk, large_load__named=False).update(name=text)
        return {row.appliance.key.removeprefix(Appliance.estimate_key("")): load for row, load in ordered}

    def estimates(self, day: int, detail: bytes, conclusion: dict[str, Load], use_w: Watts) -> dict[Estimate, Watts]:
        found = powers(Uses.from_bytes(detail), list(conclusion.values()), use_w)
        return {_estimate(key): watts for key, watts in zip(conclusion, found, strict=True)}


def _estimate(key: str) -> Estimate:
    return Estimate(key, "Unnamed load", Kind.OTHER)


def _load(row: LargeLoad) -> Load:
    return Load(**{field.name: getattr(row, field.name) for field in fields(Load)})


def _add(household: Household, load: Load) -> LargeLoad:
    """Its key tells how it first looked, so the same readings give the same key in another household."""
    key = f"load {load.watts} W {load.on_s} s" + " cycling" * load.cycling
    while LargeLoad.objects.filter(appliance__household=household, appliance__key=Appliance.estimate_key(key)).exists():
        key += "+"  # that one has drifted away from it
    return LargeLoad.objects.create(appliance=add_estimate(household, _estimate(key)), **asdict(load))
