"""Sending a command to switch off, and following the readings for what came of it."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from energy.alerts.models import Alert
from energy.detection.profiles import PROFILES
from energy.history.models import Feed
from energy.live.models import Relay
from energy.live.relays import driver_of, relay_for
from energy.notifications.models import Delivery
from energy.notifications.notices import Notice, tell
from energy.switching.loads import names_of, on_relay
from energy.switching.models import SwitchOff
from households.refusal import Refusal
from households.times import instant

State = SwitchOff.State

OFF_W = 1  # an open relay leaves no standby, only a meter's noise
_PATIENCE = timedelta(seconds=30)
_LATEST_CONFIRMATION = timedelta(minutes=10)  # twice the slowest usual report; after that, something else did it
_FOLLOWED_FOR = timedelta(minutes=35)  # longer than any thermostat's rest
_NEWS_FOR = timedelta(hours=12)


def of_episode(rows: QuerySet[Any], alert: Alert) -> QuerySet[Any]:
    """Those about this alert, or about another alert of its appliance while this one went on."""
    during = Q(created_at__gte=instant(alert.start_s))
    if not alert.ongoing:
        during &= Q(created_at__lte=instant(alert.end_s))
    return rows.filter(Q(alert_id=alert.pk) | during, appliance=alert.channel_id)


def draws_w(plug_id: int) -> float | None:
    """The latest reading, if that is known."""
    watts = Feed.objects.filter(pk=plug_id).values_list("last_value", flat=True).first()
    return None if watts is None else abs(watts)


def offered(alert: Alert) -> Relay | None:
    """The relay that the alert's button would open, unless there is nothing to switch off now."""
    relay, latest = relay_for(alert), of_episode(SwitchOff.objects.all(), alert).last()
    if relay is None or (latest and latest.state == State.SENT):
        return None
    if (watts := draws_w(relay.channel_id)) is None or watts > OFF_W:
        return relay
    # A thermostat that rests draws nothing either, and will heat again.
    may_be_resting = PROFILES[alert.channel.appliance.judged_as].thermostat_rest_s or alert.cause.endswith("cycling")
    return relay if may_be_resting and not (latest and latest.state == State.OFF) else None


def switch_off(alert: Alert, relay: Relay, now: datetime, *, user: Any = None) -> SwitchOff:
    """Send the command once. With no user it is automatic. The record comes first, so a crash cannot hide a command."""
    appliance, watts = alert.channel.appliance, draws_w(relay.channel_id)
    SwitchOff.objects.filter(appliance=appliance, followed=True).update(followed=False)
    record = SwitchOff.objects.create(
        household=alert.household,
        appliance=appliance,
        alert_id=alert.pk,
        plug_id=relay.channel_id,
        names=names_of(on_relay(appliance, relay)),
        user=user,
        automatic=user is None,
        state=State.RESTING if watts is not None and watts <= OFF_W else State.SENT,
        created_at=now,
    )
    try:
        driver_of(relay).switch_off(alert.household, relay.address)
    except Refusal as refusal:
        _change(record, State.FAILED, now, error=str(refusal)[:300], followed=False)
    return record


def follow(records: QuerySet[SwitchOff], now: datetime) -> None:
    """Bring the state of recent commands up to date with their plugs' latest readings."""
    for record in records.filter(followed=True):
        watts, age = draws_w(record.plug_id), abs(now - record.created_at)
        waiting = record.state in (State.SENT, State.UNCONFIRMED)
        if waiting and watts is not None and watts <= OFF_W and age <= _LATEST_CONFIRMATION:
            _change(record, State.OFF, now, off_at=now)
        elif record.state == State.SENT and age > _PATIENCE:
            _change(record, State.UNCONFIRMED, now)
        elif age > _FOLLOWED_FOR:
            SwitchOff.objects.filter(pk=record.pk).update(followed=False)
        elif not waiting and watts is not None and watts > OFF_W:
            _change(record, State.ON_AGAIN, now, followed=False)


def _change(record: SwitchOff, state: str, now: datetime, **fields: Any) -> None:
    before = record.state
    changed = SwitchOff.objects.filter(pk=record.pk, state=before).update(state=state, **fields)
    record.refresh_from_db()
    if changed and (notice := _notice(record, before)):
        user_ids = None if record.user_id is None else [record.user_id]
        key = f"command-{record.pk}-{state}"
        tell(record.household, Delivery.Event.SWITCHING, key, notice, until=now + _NEWS_FOR, user_ids=user_ids)


def _notice(record: SwitchOff, before: str) -> Notice | None:
    """Whoever pressed the button has the page's answer, and hears only of what goes wrong later or comes right."""
    names, url = record.names, record.get_absolute_url()
    asked = f"{record.household}. {record.by} asked at {record.created_at.astimezone(record.household.zone):%H:%M}"
    match record.state:
        case State.OFF if record.automatic or before == State.UNCONFIRMED:
            return Notice(f"Switched off: {names}", f"{asked}, and the readings show that it is off.", url)
        case State.FAILED if record.automatic:
            text = f"{record.household}. {record.error} Wattward will not try again by itself."
            return Notice(f"Could not switch off {names}", text, url, urgent=True)
        case State.UNCONFIRMED:
            text = f"{asked} for it to be switched off, but no reading shows that it is."
            return Notice(f"{names} may still be on", text, url, urgent=True)
        case State.ON_AGAIN if (alert := Alert.objects.filter(pk=record.alert_id).first()) and alert.ongoing:
            text = f"{asked} for it to be switched off. Someone has switched it on, or the plug did not switch."
            return Notice(f"{names} is drawing power again", text, url, urgent=True)
    return None
