"""The demo's household and its admin. Its readings come in as a file, the way that real ones do."""

import secrets
from datetime import time
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from django.contrib.auth.models import User
from pyarrow import csv

from energy.demo.simulation import CYCLE_DAYS, simulate_day
from energy.history.periods import recorded
from energy.imports import importing
from energy.money.models import Billing
from energy.readers.options import Options
from energy.series.spans import DAY_S
from households.jobs import Progress, no_progress
from households.models import Household, Membership
from households.times import instant

NAME = "Demo home"
USERNAME = "demo"
_LEAST_NEW_S = 60


def load(now_s: int, progress: Progress = no_progress) -> Household:
    """Create the household if it is missing, and bring its readings up to now."""
    household = household_for(Household.slug_for(NAME), now_s)
    fill(household, now_s, progress)
    return household


def household_for(slug: str, now_s: int) -> Household:
    household, created = Household.objects.get_or_create(
        slug=slug, defaults={"name": NAME, "timezone": "Europe/London", "simulated": True}
    )
    if created:
        add_tariff(household, now_s - 365 * DAY_S)
    return household


def fill(household: Household, now_s: int, progress: Progress) -> None:
    _, loaded_until = recorded(household) or (0, 0)
    start = max(loaded_until, (now_s // DAY_S - CYCLE_DAYS) * DAY_S)
    if now_s - start >= _LEAST_NEW_S:
        with TemporaryFile() as file:
            _write(file, start, now_s)
            import_file(household, file, "simulated-readings.csv", progress)


def import_file(household: Household, file: BinaryIO, name: str, progress: Progress) -> None:
    options = importing.settled(Options(unit="W"), household)  # a few quiet minutes would not show their unit
    with importing.reading([(file, name, options)], progress) as spools:
        kept = importing.keep(household, spools)
    importing.finish(household, kept, progress)


def new_password(*households: Household) -> str:
    """For their admin, who is created if missing. Only a hash is kept, so each run needs a new one."""
    password = secrets.token_hex(6)
    user, _ = User.objects.get_or_create(username=USERNAME)
    user.set_password(password)
    user.save()
    for household in households:
        Membership.objects.update_or_create(household=household, user=user, defaults={"role": Membership.Role.ADMIN})
    return password


def add_tariff(household: Household, since_s: int, **more: str) -> None:
    Billing.objects.create(household=household, currency="GBP")
    starts_on = instant(since_s).date().replace(day=1)
    tariff = household.tariffs.create(starts_on=starts_on, price_per_kwh="0.28", standing_per_day="0.5", **more)
    tariff.rates.create(start=time(0, 30), end=time(5, 30), price_per_kwh="0.12")


def _write(file: BinaryIO, start: int, end: int) -> None:
    for day in range(start // DAY_S, (end - 1) // DAY_S + 1):
        seconds = np.arange(max(start, day * DAY_S), min(end, (day + 1) * DAY_S))
        columns = {"time": pa.array(seconds)}
        for name, values in simulate_day(day).items():
            columns[name] = pa.array(values[seconds % DAY_S], from_pandas=True).cast(pa.int32())
        csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=day == start // DAY_S))
    file.seek(0)
