"""Telling those who asked for it that a wash, a dry or a charge has finished."""

import time
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from energy.alerts import wording
from energy.detection.profiles import PROFILES
from energy.detection.runs import Run
from energy.history.refresh import catch_up
from energy.history.runs import FOLLOWED_S, runs_in_readings
from energy.money.prices import Prices, amount
from energy.money.runs import run_costs
from energy.notifications.models import Delivery, FinishRequest
from energy.notifications.notices import Notice, tell
from energy.series import store
from households.models import Appliance
from households.roles import Role
from households.times import instant

_FRESH_S = 3 * 3600  # a run that ended longer ago is history, however its readings arrived
_WORTH_SENDING_FOR = timedelta(hours=12)  # through a night's quiet hours


def can_finish(appliance: Appliance) -> bool:
    return appliance.role == Role.APPLIANCE and not appliance.estimated and not PROFILES[appliance.judged_as].cools


def ask(appliance: Appliance, user_id: int) -> None:
    """Have a resident told of the run that is under way, and of each later one."""
    over_s = max((run.end_s for run in _finished(appliance, 0)), default=0)
    FinishRequest.objects.get_or_create(appliance=appliance, user_id=user_id, defaults={"told_until_s": over_s})


def announce_finished() -> None:
    for request in FinishRequest.objects.filter(appliance__merged_into=None).select_related("appliance__household"):
        appliance = request.appliance
        for run in _finished(appliance, request.told_until_s) if can_finish(appliance) else ():
            notice, until = _notice(appliance, run), timezone.now() + _WORTH_SENDING_FOR
            with transaction.atomic():
                # A late reading can move a run's ends, so it is known by its time and not by its key.
                untold = FinishRequest.objects.filter(pk=request.pk, told_until_s__lte=run.start_s)
                if untold.update(told_until_s=run.end_s):
                    key, whom = f"{appliance.pk}-{run.start_s}", [request.user_id]
                    tell(appliance.household, Delivery.Event.FINISHED, key, notice, until=until, user_ids=whom)


def _finished(appliance: Appliance, after_s: int) -> list[Run]:
    """Give the runs that began after a time, and that live readings have lately shown to be over."""
    now_s = int(time.time())
    # Mostly nothing has run, which a few hours of readings are enough to show.
    if not runs_in_readings(appliance, min(max(after_s, now_s - 2 * _FRESH_S), now_s), now_s + 1):
        return []
    runs = [run for run in runs_in_readings(appliance, now_s - FOLLOWED_S, now_s + 1) if run.start_s >= after_s]
    return [run for run in runs if run.finished and run.end_s > now_s - _FRESH_S and not _imported(appliance, run)]


def _imported(appliance: Appliance, run: Run) -> bool:
    return store.affecting([appliance.pk], run.end_s - 1, run.end_s).filter(source__live=False).exists()


def _notice(appliance: Appliance, run: Run) -> Notice:
    household = appliance.household
    catch_up(household)
    prices = Prices(household)
    (cost,) = run_costs(prices, appliance.pk, [run])
    start, end = (instant(second, household.zone) for second in (run.start_s, run.end_s))
    text = f"It finished at {end:%H:%M}, after {wording.duration(run.duration_s)}, and used "
    text += ("at least " if run.incomplete else "") + wording.energy(run.energy_wh)
    text += "." if cost is None else f", which cost {amount(cost, prices.currency or '')}."
    data = {"appliance": appliance.name, "start": start.isoformat(), "end": end.isoformat(), "cost": cost}
    data |= {"duration_s": run.duration_s, "energy_wh": round(run.energy_wh, 3)}
    return Notice(f"{appliance} has finished", text, f"{appliance.get_absolute_url()}#runs", data={"run": data})
