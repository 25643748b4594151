"""Whether a live alert is, at this moment, grounds for switching its appliance off without being asked."""

from datetime import datetime

from energy.alerts.models import Alert
from energy.detection.episodes import VACANCY_S, Cause
from energy.detection.outline import Flag
from energy.detection.presence import FLAP_S
from energy.history import days, profiles
from energy.history.occupancy import Occupancy
from energy.live.models import Relay
from energy.series import store
from energy.switching.models import Rule
from energy.switching.rules import why_idle
from energy.switching.switching import draws_w
from households.times import second_of

_RECENT_S = 90  # Home Assistant's InfluxDB integration holds readings back for up to 50 s
_CYCLING = (Cause.LEFT_CYCLING, Cause.LONG_CYCLING)


def objection(alert: Alert, rule: Rule, relay: Relay | None, now: datetime) -> str:
    """Why the appliance must not be switched off for this alert. Empty if nothing speaks against it."""
    now_s = second_of(now)
    if not alert.ongoing:
        return "the alert is over"
    if alert.normal or (alert.snoozed_until and alert.snoozed_until > now):
        return "the alert was marked as normal" if alert.normal else "the alert was snoozed"
    if reason := why_idle(rule, relay):
        return reason
    assert relay
    feed = relay.channel.feed
    # After the clock is set back, the latest reading lies ahead, and newer ones do not replace it.
    current = feed.last_value is not None and feed.last_ms // 1000 <= now_s + _RECENT_S
    if not (current and store.trace(relay.channel_id, now_s - _RECENT_S, now_s).known.any()):
        return "its readings have stopped"
    if not (is_working(rule, relay) or alert.cause in _CYCLING):
        return "it has stopped"
    if alert.kind == Alert.Kind.OVERLOAD:
        return _overload_objection(alert, rule, relay)
    if _is_overrun(alert, rule):
        return "what the alert was about has stopped" if alert.paused and alert.cause not in _CYCLING else ""
    if alert.kind == Alert.Kind.VACANCY and rule.on_vacancy:
        return _vacancy_objection(rule, now_s)
    return "no admin has chosen that"


def is_working(rule: Rule, relay: Relay) -> bool:
    return (draws_w(relay.channel_id) or 0) > profiles.thresholds(rule.appliance).standby_max_w


def _overload_objection(alert: Alert, rule: Rule, relay: Relay) -> str:
    if not rule.on_overload or rule.appliance.active_max_w is None:
        return "no admin has chosen that"
    # The alert begins a little below the limit, but the admin was promised the limit itself.
    return "" if (draws_w(relay.channel_id) or 0) >= rule.appliance.active_max_w else "it is back under its limit"


def _is_overrun(alert: Alert, rule: Rule) -> bool:
    """Whether it has run for longer than an admin's limit. In an empty home, that raises no alert of its own."""
    minutes = rule.appliance.max_run_minutes
    if not rule.on_overrun or minutes is None:
        return False
    if alert.kind == Alert.Kind.OVERRUN:
        return alert.limit == minutes
    outline = days.outline(alert.channel_id, alert.end_s - 1, alert.end_s)
    is_long = outline.lengths_within(alert.end_s - 1, alert.end_s)[outline.has(Flag.LONG)].any()
    return bool(is_long) or alert.duration_s > minutes * 60


def _vacancy_objection(rule: Rule, now_s: int) -> str:
    household, period = rule.appliance.household, (now_s - VACANCY_S, now_s + 1)
    occupancy = Occupancy(household)
    there, home = (occupancy.without_guesses(room, *period, lag_s=_RECENT_S) for room in (rule.appliance.room_id, None))
    said_back = household.aways.filter(end_s__range=period) or household.returns.filter(at_s__range=period)
    if said_back or (there.values == 1).any() or (home.values == 1).any():
        return "someone is at home"
    certain = there.values[-1] == 0 and there.lengths_s[there.values == 0].sum() >= FLAP_S
    return "" if certain else "it is not certain that nobody is there"
