"""An appliance's stored readings as the CNN needs them, and whether there are enough to train on."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Sum

from energy.detection.cnn.signal import COARSEST_STEP_S, Signal
from energy.detection.cnn.training import TRAINER
from energy.history.cnn_labelling import fine_days, signal_of
from energy.series import store
from energy.series.spans import DAY_S
from households.models import Appliance
from households.refusal import Refusal
from households.roles import Role

LEAST_HISTORY_S = 12 * 3600
MOST_DAYS = 40
TESTED_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Course:
    """The latest days, end to end. The first `trained_s` seconds of the signal train a model, and the rest test it."""

    signal: Signal
    trained_s: int
    trained_from_s: int
    tested_from_s: int
    tested_until_s: int


def obstacle(appliance: Appliance) -> str | None:
    """Why no model can be trained for it now."""
    return shortfall(appliance) or TRAINER.obstacle()


def shortfall(appliance: Appliance) -> str | None:
    """Why its readings are not enough to train on, as far as the days' totals tell."""
    fine_s = fine_days().filter(appliance=appliance).aggregate(total=Sum("known_s"))["total"]
    return _shortfall(appliance, fine_s or 0)


def course(appliance: Appliance, until: int | None = None) -> Course:
    """Refuses if there is too little before `until`."""
    end = store.ALL_TIME[1] if until is None else until
    latest = fine_days().filter(appliance=appliance, first_s__lt=end).order_by("-day")
    days = sorted(latest.values_list("day", flat=True)[:MOST_DAYS])
    parts = [signal_of(appliance, first, min(last, end)) for first, last in store.windows(days)]
    known = np.flatnonzero(Signal.joined(parts).known if parts else [])
    if reason := _shortfall(appliance, len(known), "" if until is None else " before that time"):
        raise Refusal(reason)
    split = int(known[round(len(known) * (1 - TESTED_SHARE))])
    if len(known) >= DAY_S / TESTED_SHARE:
        split -= split % DAY_S

    def second(index: int) -> int:
        return int(days[index // DAY_S] * DAY_S + index % DAY_S)

    return Course(Signal.joined(parts), split, second(known[0]), second(split), second(known[-1]) + 1)


def _shortfall(appliance: Appliance, fine_s: int, when: str = "") -> str | None:
    if appliance.role != Role.APPLIANCE:
        return f"The CNN labels the readings of single appliances, and {appliance} is not one."
    if fine_s >= LEAST_HISTORY_S:
        return None
    readings = f"power readings at most {COARSEST_STEP_S} s apart"
    need = f"Training needs {LEAST_HISTORY_S // 3600} hours of {readings}"
    if fine_s:
        return f"{need}, and {appliance} has {fine_s // 360 / 10:g}{when}."
    if appliance.days.exists() and not when:
        return f"The CNN needs {readings}, and those of {appliance} are too coarse. The rules carry on without it."
    return f"{need}, and {appliance} has none{when}."
