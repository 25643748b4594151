"""Making a channel's stored alerts equal its episodes, without losing their ids or what residents decided."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet

from energy.alerts.matching import matched_ids, overlaps
from energy.alerts.models import UNHANDLED, Alert, AlertQuerySet, Decision, WithdrawnAlert
from energy.detection.episodes import Episode
from energy.detection.meter.excess import Cause as MeterCause
from energy.series import rows
from energy.series.spans import DAY_S, Spans
from households.models import Appliance, Channel

Fields = dict[str, Any]

_ONSET_S = 14 * DAY_S


def detected(appliance: Appliance) -> AlertQuerySet:
    """The alerts that come from its own limits. A silent plug's comes from the clock, and a drift from its past."""
    return _detected(appliance.pk)


def detected_periods(appliance: Appliance, start: int, end: int) -> list[tuple[int, int]]:
    """The start and end of each of those that overlap a period."""
    return rows.select(_periods, appliance.pk, start, end)


def _periods(appliance_id: int, start: int, end: int) -> QuerySet[Alert, Any]:
    return _detected(appliance_id).during(start, end).order_by().values_list("start_s", "end_s")


def _detected(appliance_id: int) -> AlertQuerySet:
    return Alert.objects.filter(channel_id=appliance_id).exclude(
        Q(kind__in=(Alert.Kind.SILENT, Alert.Kind.DRIFT)) | Q(cause__in=list(MeterCause))
    )


def reconcile(appliance: Appliance, stored: AlertQuerySet, episodes: Sequence[Episode], live: Spans) -> None:
    """Replace the stored alerts with those of these episodes. Call it in a transaction."""
    replace_alerts(appliance, stored, [_fields(episode, live) for episode in episodes])


def replace_alerts(channel: Channel, stored: AlertQuerySet, wanted: Sequence[Fields]) -> None:
    """Replace the stored alerts with those of these fields. Each that was ever known before gets its id back."""
    in_force = {alert.pk: alert for alert in stored.select_for_update().order_by()}
    by_kind = defaultdict(list)
    for fields in wanted:
        by_kind[fields["kind"]].append(fields)
    kept = set()
    for kind, alike in by_kind.items():
        kept |= _store(channel, {pk: alert for pk, alert in in_force.items() if alert.kind == kind}, alike)
    withdraw([alert for pk, alert in in_force.items() if pk not in kept], channel)


def withdraw(alerts: Sequence[Alert], channel: Channel) -> None:
    """Take a channel's alerts out of force. They come back as they were if their episodes are found again."""
    if not alerts:
        return
    WithdrawnAlert.objects.bulk_create(
        WithdrawnAlert(
            id=alert.pk,
            household_id=alert.household_id,
            channel_key=alert.merged_key or channel.key,
            channel_name=channel.name,
            kind=alert.kind,
            start_s=alert.start_s,
            end_s=alert.end_s,
        )
        for alert in alerts
    )
    Alert.objects.filter(pk__in=[alert.pk for alert in alerts]).delete()


def hand_over(alert_ids: Sequence[int], channel: Channel) -> bool:
    """Give another channel those of these alerts that are withdrawn, with their decisions. True if there were any."""
    withdrawn = WithdrawnAlert.objects.filter(pk__in=alert_ids)
    Decision.objects.filter(alert_id__in=withdrawn.values("pk")).update(channel_key=channel.key)
    return bool(withdrawn.update(channel_key=channel.key, channel_name=channel.name))


def _of(channel: Channel) -> Q:
    """Selects the records of a channel's episodes, and of the appliances that were merged into it."""
    merged = Channel.objects.filter(merged_into=channel.pk).values("key")
    return Q(household_id=channel.household_id) & (Q(channel_key=channel.key) | Q(channel_key__in=merged))


def _store(channel: Channel, in_force: dict[int, Alert], wanted: Sequence[Fields]) -> set[int | None]:
    """Write the alerts of one kind, and give the earlier ids that they took."""
    kind, periods = wanted[0]["kind"], [(fields["start_s"], fields["end_s"]) for fields in wanted]
    around = Q(kind=kind, start_s__lt=max(end for _, end in periods) + DAY_S, end_s__gt=min(periods)[0] - DAY_S)
    withdrawn = {alert.pk: alert for alert in WithdrawnAlert.objects.filter(_of(channel), around)}
    earlier: dict[int, Alert | WithdrawnAlert] = {**withdrawn, **in_force}
    ids = matched_ids(periods, {pk: (alert.start_s, alert.end_s) for pk, alert in earlier.items()})
    relevant = (_of(channel) & around) | Q(alert_id__in=list(filter(None, ids)))
    decisions = list(Decision.objects.filter(relevant).order_by("pk"))
    own = {decision.alert_id: index for index, decision in enumerate(decisions)}
    decided = [(decision.start_s, decision.end_s) for decision in decisions]
    if kind == Alert.Kind.DRIFT:
        # A decision is about one rise, and not about a further one that began while it lasted.
        periods, decided = ([(start, min(end, start + _ONSET_S)) for start, end in each] for each in (periods, decided))
    covering = overlaps(periods, decided)

    created = []
    for pk, fields, about in zip(ids, wanted, covering, strict=True):
        latest = max([*about, own[pk]] if pk in own else about, default=None)
        fields = fields | (UNHANDLED if latest is None else decisions[latest].handling)
        if pk in in_force:
            _update(in_force[pk], fields)
            continue
        if pk and withdrawn[pk].channel_key != channel.key:
            fields["merged_key"] = withdrawn[pk].channel_key
        created.append(Alert(pk=pk, household_id=channel.household_id, channel_id=channel.pk, **fields))
    WithdrawnAlert.objects.filter(pk__in=withdrawn.keys() & set(ids)).delete()
    Alert.objects.bulk_create(created)
    return set(ids)


def _update(alert: Alert, fields: Fields) -> None:
    if changes := {name: value for name, value in fields.items() if getattr(alert, name) != value}:
        Alert.objects.filter(pk=alert.pk).update(**changes)
    if fields.get("live_until_s") and fields["end_s"] > alert.end_s:
        # A decision on a live alert is also about the rest of it.
        Decision.objects.filter(alert_id=alert.pk, end_s=alert.end_s).update(end_s=fields["end_s"])


def _fields(episode: Episode, live: Spans) -> Fields:
    is_live = live.contain(np.array([episode.end - 1]))[0]
    return {
        "kind": episode.kind,
        "cause": episode.cause,
        "start_s": episode.start,
        "end_s": episode.end,
        "due_s": episode.due,
        "live_until_s": episode.end + episode.pause_s if is_live else None,
        "paused": episode.paused,
        "off_since_s": episode.off_since,
        "duration_s": episode.duration_s,
        "peak_w": round(episode.peak_w, 2),
        "energy_wh": round(episode.energy_wh, 3),
        "limit": episode.limit,
        "urgent": episode.urgent,
    }
