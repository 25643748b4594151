"""The demo's third household, whose appliances are all estimated from a fast meter."""

from tempfile import TemporaryFile

import numpy as np
import pyarrow as pa
from pyarrow import csv

from energy.demo.fast_simulation import STEP_S, appliances_w
from energy.demo.household import add_tariff, import_file
from energy.history.periods import recorded
from energy.series.spans import DAY_S
from households.jobs import Progress, no_progress
from households.models import Household

NAME = "Fast-meter home"
_DAYS = 10


def load(now_s: int, progress: Progress = no_progress) -> Household:
    """Create the household if it is missing, and bring its readings up to yesterday."""
    household, created = Household.objects.get_or_create(
        slug=Household.slug_for(NAME), defaults={"name": NAME, "timezone": "Europe/London", "simulated": True}
    )
    today = now_s // DAY_S
    if created:
        add_tariff(household, (today - _DAYS) * DAY_S)
    _, loaded_until = recorded(household) or (0, 0)
    if days := range(max(loaded_until // DAY_S, today - _DAYS), today):
        mains_w = np.concatenate([np.sum([*appliances_w(day).values()], axis=0) for day in days]).round()
        with TemporaryFile() as file:
            seconds = np.arange(days.start * DAY_S, days.stop * DAY_S, STEP_S)
            csv.write_csv(pa.table({"time": seconds, "Mains (W)": mains_w}), file)
            file.seek(0)
            import_file(household, file, "simulated-meter.csv", progress)
    return household
