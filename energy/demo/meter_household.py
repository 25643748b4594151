"""The demo's second household, which has only its utility's download and its inverter's."""

import io

import numpy as np
import pandas as pd

from energy.demo.household import add_tariff, import_file
from energy.demo.meter_simulation import HOURS, STEP_S, Watts, activity_w, resting_w, solar_w
from energy.history.periods import recorded
from energy.presence.plans import add_absence
from energy.series.spans import DAY_S
from households.jobs import Progress, no_progress
from households.models import Household

NAME = "Meter-only home"
_DAYS = 430  # so that the latest bills have ones of a year before

# In days from the first.
_HOLIDAY = range(_DAYS - 58, _DAYS - 48)  # which its residents have told Wattward of
_LONG_WEEKEND = range(_DAYS - 27, _DAYS - 24)  # which they have not
_FAULTS = (  # watts, and from and until when
    (1500, _HOLIDAY.start, _HOLIDAY.stop),  # a heater
    (180, _LONG_WEEKEND.start, _LONG_WEEKEND.stop),  # lamps, too little to be unusual in a home with people in it
    (1100, _DAYS - 10.25, _DAYS - 8.125),  # a towel rail and a dehumidifier
    (60, _DAYS - 110, np.inf),  # an old freezer in the garage
)


def load(now_s: int, progress: Progress = no_progress) -> Household:
    """Create the household if it is missing, and bring its readings up to yesterday."""
    household, created = Household.objects.get_or_create(
        slug=Household.slug_for(NAME), defaults={"name": NAME, "timezone": "Europe/London", "simulated": True}
    )
    today = now_s // DAY_S
    first, loaded_until = (at // DAY_S for at in recorded(household) or ((today - _DAYS) * DAY_S,) * 2)
    if created:
        add_tariff(household, first * DAY_S, export_price_per_kwh="0.15")
        add_absence(household, (first + _HOLIDAY.start) * DAY_S, (first + _HOLIDAY.stop) * DAY_S)
    if days := range(loaded_until, today):
        used_w = np.concatenate([_used_w(day, day - first) for day in days])
        generated_w = np.concatenate([solar_w(day) for day in days])
        columns = {"Grid import": used_w - generated_w, "Grid export": generated_w - used_w, "Solar": generated_w}
        times = pd.date_range(pd.Timestamp(days.start * DAY_S, unit="s", tz="UTC"), periods=len(used_w), freq="30min")
        table = pd.DataFrame({f"{name} (kWh)": w.clip(0) * STEP_S / 3.6e6 for name, w in columns.items()}, times)
        text = table.to_csv(index_label="time", float_format="%.3f")
        import_file(household, io.BytesIO(text.encode()), "simulated-download.csv", progress)
    return household


def _used_w(day: int, number: int) -> Watts:
    time, at_home = number + HOURS / 24, number not in _HOLIDAY and number not in _LONG_WEEKEND
    faults_w = sum(power_w * ((start <= time) & (time < end)) for power_w, start, end in _FAULTS)
    return resting_w(day) + at_home * activity_w(day) + faults_w
