"""Automatic switch-off: a warning, a countdown that anyone in the household can cancel, and then one command."""

import logging
from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from energy.alerts import wording
from energy.alerts.models import Alert
from energy.live.relays import relay_for
from energy.live.watch import judge_latest
from energy.notifications.models import Delivery
from energy.notifications.notices import Notice, tell
from energy.series import rows
from energy.switching.grounds import is_working, objection
from energy.switching.models import Countdown, Rule, SwitchOff
from energy.switching.switching import follow, of_episode, switch_off
from households.times import second_of

log = logging.getLogger(__name__)

State = Countdown.State

_MOST_COUNTED_S = 10  # of the time between two checks; in the rest, the page may have been down
_LONGEST_GAP_S = 60
_MOST_WARNINGS = 3  # an episode, so that a wavering condition does not ring on
_TO_REACH_SOMEONE = timedelta(minutes=15)
_INTERRUPTED = "Wattward was interrupted, or its clock changed"
_NEWS_FOR = timedelta(hours=1)


def watch() -> None:
    """Follow recent commands, move each countdown on, and begin those that are due. It can run twice at once."""
    if not rows.select(_anything_to_watch):
        return
    now = timezone.now()
    follow(SwitchOff.objects.all(), now)
    steps: list[tuple[Any, Any]] = [(_count_down, each) for each in Countdown.objects.filter(state=State.RUNNING)]
    live = Alert.objects.filter(live_until_s__gt=second_of(now), channel__in=Rule.objects.values("pk"))
    for step, about in steps + [(_warn, alert) for alert in live.order_by("pk")]:
        try:
            step(about, timezone.now())
        except Exception:
            log.exception("Automatic switch-off failed at %r", about)


def _anything_to_watch() -> QuerySet[Any, Any]:
    followed = SwitchOff.objects.filter(followed=True).order_by().values_list("pk")
    running = Countdown.objects.filter(state=State.RUNNING.value).order_by().values_list("pk")
    return followed.union(running, Rule.objects.order_by().values_list("pk"))


def interrupt() -> None:
    """Call off every countdown, after a restart or a step of the clock. One that is still due begins afresh."""
    for countdown in Countdown.objects.filter(state=State.RUNNING):
        _stand_down(countdown, _INTERRUPTED, timezone.now())


def cancel(alert: Alert, user: Any) -> bool:
    """Keep the appliance on for the rest of the episode. False if the command has gone already."""
    countdowns = of_episode(Countdown.objects.all(), alert)
    # One that has just stood down could begin again.
    stoppable = countdowns.filter(state__in=(State.RUNNING, State.STOOD_DOWN))
    if not countdowns.filter(state=State.ENDED).exists() and (latest := stoppable.last()):
        changes = {"state": State.CANCELLED, "cancelled_by": user, "checked_at": timezone.now()}
        if stoppable.filter(pk=latest.pk).update(**changes):
            _call_off(latest, f"{user} chose to keep it on")
    return countdowns.filter(state=State.CANCELLED).exists()


def _warn(alert: Alert, now: datetime) -> None:
    earlier = list(of_episode(Countdown.objects.all(), alert).values_list("state", flat=True))
    if set(earlier) - {State.STOOD_DOWN} or len(earlier) >= _MOST_WARNINGS:
        return
    if of_episode(SwitchOff.objects.exclude(state=SwitchOff.State.FAILED), alert).exists():
        return
    rule = Rule.objects.filter(pk=alert.channel_id).first()
    if rule is None or objection(alert, rule, relay_for(alert), now):
        return
    about = {"household": alert.household, "appliance": rule.appliance, "alert_id": alert.pk}
    try:
        with transaction.atomic():
            countdown = Countdown.objects.create(
                left_s=60 * rule.warning_minutes, created_at=now, checked_at=now, **about
            )
            due = countdown.due_at.astimezone(alert.household.zone)
            subject = f"Switching off {rule.appliance} in {rule.warning_minutes} min"
            text = f"{alert.household}: {wording.headline(alert)}. To stop that, press Keep it on before {due:%H:%M}."
            notice = Notice(subject, text, countdown.get_absolute_url(), urgent=True)
            tell(alert.household, Delivery.Event.SWITCHING, _key(countdown), notice, until=now + _TO_REACH_SOMEONE)
    except IntegrityError:
        return  # another of its alerts has a countdown


def _count_down(countdown: Countdown, now: datetime) -> None:
    unchanged = Countdown.objects.filter(pk=countdown.pk, state=State.RUNNING, checked_at=countdown.checked_at)
    gap_s = (now - countdown.checked_at).total_seconds()
    warnings = set(_warnings(countdown).values_list("state", flat=True))
    warned = not warnings or Delivery.State.SENT in warnings
    left_s = max(countdown.left_s - warned * min(max(gap_s, 0), _MOST_COUNTED_S), 0)
    if not left_s:
        judge_latest(countdown.household_id, [countdown.appliance_id])
    alert = Alert.objects.filter(pk=countdown.alert_id).first()
    rule = Rule.objects.filter(pk=countdown.appliance_id).first()
    relay = relay_for(alert) if alert else None
    if not -_MOST_COUNTED_S <= gap_s <= _LONGEST_GAP_S:
        reason = _INTERRUPTED
    elif not warned and now - countdown.created_at > _TO_REACH_SOMEONE:
        reason = "the warning reached nobody"
    elif alert is None or rule is None:
        reason = "an admin turned that off" if alert else "the alert is over"
    elif of_episode(SwitchOff.objects.exclude(state=SwitchOff.State.FAILED), alert).exists():
        reason = "someone pressed Switch off"
    else:
        reason = objection(alert, rule, relay, now)

    if reason:
        _stand_down(countdown, reason, now)
    elif left_s or not (alert and rule and relay and is_working(rule, relay)):
        # A thermostat's rest is waited out: only a fall in power can show that the command worked.
        unchanged.update(left_s=left_s, checked_at=now)
    elif unchanged.update(state=State.ENDED, left_s=0, checked_at=now):
        _withdraw_warnings(countdown)
        switch_off(alert, relay, now)


def _stand_down(countdown: Countdown, reason: str, now: datetime) -> None:
    running = Countdown.objects.filter(pk=countdown.pk, state=State.RUNNING)
    if running.update(state=State.STOOD_DOWN, reason=reason[:200], checked_at=now):
        _call_off(countdown, reason)


def _call_off(countdown: Countdown, reason: str) -> None:
    """Tell those who were warned, as they would otherwise believe it off."""
    _withdraw_warnings(countdown)
    warned = _warnings(countdown).filter(attempts__gt=0).values_list("subscription__user", flat=True)
    subject = f"Wattward is not switching off {countdown.appliance}"
    text = f"{countdown.household}. The automatic switch-off was called off, as {reason}."
    notice, until = Notice(subject, text, countdown.get_absolute_url(), urgent=True), timezone.now() + _NEWS_FOR
    key = f"called-off-{countdown.pk}"
    tell(countdown.household, Delivery.Event.SWITCHING, key, notice, until=until, user_ids=set(warned))


def _withdraw_warnings(countdown: Countdown) -> None:
    _warnings(countdown).filter(state=Delivery.State.WAITING).update(expires_at=countdown.created_at)


def _warnings(countdown: Countdown) -> QuerySet[Delivery]:
    own = Delivery.objects.filter(subscription__household=countdown.household_id)
    return own.filter(event=Delivery.Event.SWITCHING, key=_key(countdown))


def _key(countdown: Countdown) -> str:
    return f"warning-{countdown.pk}"
