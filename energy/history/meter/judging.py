"""Bringing the alerts about a whole home up to date with its rollups.

As for an appliance, the work is done outside any transaction, and written only if nothing changed meanwhile.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max, Min

from energy.alerts.models import Alert, AlertQuerySet
from energy.alerts.reconcile import reconcile, withdraw
from energy.detection.episodes import Episode
from energy.detection.habits import covered_s
from energy.detection.meter import findings
from energy.detection.meter.absence import empty_looking
from energy.detection.meter.load import QUARTER_S, SUN_MEMORY_DAYS, Load
from energy.detection.outline import Flag
from energy.disaggregation.causes import Cause as EstimateCause
from energy.history import days
from energy.history.buckets import buckets
from energy.history.live.witnessed import witnessed
from energy.history.meter.loads import SUPPLIES, load_of, meter_among
from energy.history.models import METER_FORMAT, Connection, Day, MeterState
from energy.series import store
from energy.series.models import Stale
from energy.series.spans import DAY_S, Spans
from households.models import Appliance, Household
from households.roles import Role

_EXCESSES = Alert.Kind.UNUSUAL, Alert.Kind.VACANCY
_REVISED_S = 2 * DAY_S  # new readings can extend an episode that had seemed over for up to this long
_EXPLAINED_SHARE = 0.6
_ATTEMPTS = 3


@dataclass(frozen=True)
class _Scope:
    """Which readings are judged, and which stored alerts that replaces."""

    start: int
    end: int
    revised_from: int | None  # None for all; otherwise drift, which moves by the day, is left as it is


def judge(household_id: int) -> None:
    """Does nothing if they are current, or while a job has yet to take in the meter's readings."""
    for _ in range(_ATTEMPTS):
        state = MeterState.objects.filter(pk=household_id).first()
        if state is None:
            if not Appliance.objects.filter(household=household_id, role__in=(Role.GRID, Role.HOME)).exists():
                return
            state, _ = MeterState.objects.get_or_create(pk=household_id, defaults={"stale_from_s": store.ALL_TIME[0]})
        if _attempt(state):
            return


def _attempt(state: MeterState) -> bool:
    stored = Alert.objects.filter(household=state.pk).of_whole_home()
    normal = list(stored.filter(normal=True, kind__in=_EXCESSES).order_by("pk"))
    normal_ids, since = [alert.pk for alert in normal], state.stale_from_s
    if normal_ids != state.normal_ids or state.format != METER_FORMAT:
        since = store.ALL_TIME[0]
    waiting = Stale.objects.filter(appliance__household=state.pk, appliance__role__in=SUPPLIES)
    if since is None or waiting.filter(cause__in=Stale.LEFT_TO_A_JOB).exists():
        return True

    appliances = list(Appliance.objects.filter(household=state.pk))
    meter, supplies = meter_among(appliances), [each for each in appliances if each.role in SUPPLIES]
    scope = meter and _scope(state, since, supplies, stored)
    found: list[Episode] = []
    changes: dict[str, Any] = {
        "stale_from_s": None,
        "format": METER_FORMAT,
        "normal_ids": normal_ids,
        "empty_looking": [],
    }
    if meter and scope:
        load = load_of(supplies, state.household.zone, scope.start, scope.end)
        load.mean_w[load.quarter_at(scope.end) :] = load.least_w[load.quarter_at(scope.end) :] = np.nan
        found = _episodes(state.household, meter, supplies, load, scope)
        found = [each for each in found if _is_news(each, normal, stored, state.pk)]
        changes |= {"judged_until_s": scope.end, "empty_looking": state.empty_looking}
        if scope.revised_from is None:
            changes["empty_looking"] = list(empty_looking(load))
        else:
            stored = stored.filter(end_s__gt=scope.revised_from).exclude(kind=Alert.Kind.DRIFT)

    with transaction.atomic():
        unchanged = MeterState.objects.filter(pk=state.pk, revision=state.revision)
        if not unchanged.update(revision=state.revision + 1, **changes):
            return False
        for alert in stored.exclude(channel_id=meter.pk if meter else 0):
            withdraw([alert], alert.channel)
        if meter:
            reconcile(meter, stored, found, live_spans(supplies, found))
    return True


def _scope(state: MeterState, since: int, supplies: Sequence[Appliance], stored: AlertQuerySet) -> _Scope | None:
    rows = Day.objects.filter(appliance__in=supplies).values("appliance").order_by()
    known = list(rows.annotate(start=Min("first_s"), end=Max("end_s")).values_list("start", "end"))
    if not known:
        return None
    first, latest = min(start for start, _ in known), max(end for _, end in known)
    # The phases of a live meter are refreshed at different moments, and a quarter hour needs them all.
    end = min(end for _, end in known if end > latest - QUARTER_S) // QUARTER_S * QUARTER_S
    if end <= first:
        return None
    if since < end - _REVISED_S or end // DAY_S != state.judged_until_s // DAY_S:
        return _Scope(first, end, None)
    revised_from = min(since, end) - _REVISED_S
    begun = stored.filter(kind__in=_EXCESSES, end_s__gt=revised_from).aggregate(start=Min("start_s"))["start"]
    start = min(begun or revised_from, revised_from) - SUN_MEMORY_DAYS * DAY_S
    return _Scope(max(start, first), end, revised_from)


def _episodes(
    household: Household, meter: Appliance, supplies: Sequence[Appliance], load: Load, scope: _Scope
) -> list[Episode]:
    meters = [each for each in supplies if meter_among([each])]
    # An admin who says that the meter needs someone there has asked for a plug's alerts instead.
    empty = Spans.of() if meter.attended else _empty(household, meters, scope)
    found = findings.find_episodes(load, empty, with_drifts=scope.revised_from is None)
    # A meter that has the whole supply in one channel is held to the contracted power as its own limit.
    connection = Connection.objects.filter(household=household, contracted_kw__isnull=False).first()
    if connection and connection.contracted_kw and all(each.phase for each in meters if each.role == Role.GRID):
        grid = [each for each in meters if each.role == Role.GRID]
        found += findings.overloads(load_of(grid, load.zone, scope.start, scope.end), 1000 * connection.contracted_kw)
    return [each for each in found if scope.revised_from is None or each.end > scope.revised_from]


def _empty(household: Household, meters: Sequence[Appliance], scope: _Scope) -> Spans:
    """When the home is known to have been empty, as the meters' days record it. A gap in them splits no absence."""
    empty = known = Spans.of()
    if (
        household.aways.exists()
        or household.usual_absences.exists()
        or household.channels.exclude(sensor=None).exists()
    ):
        for meter in meters:
            outline = days.outline(meter.pk, scope.start, scope.end)
            empty, known = empty | outline.where(Flag.EMPTY), known | outline.where(Flag.KNOWN)
    pauses = Spans(empty.end[:-1], empty.start[1:])
    return empty | pauses[covered_s(pauses, known) == 0]


def _is_news(found: Episode, normal: Sequence[Alert], stored: AlertQuerySet, household_id: int) -> bool:
    """Not if a plug's alert explains it, or if it is like one that was called normal and nobody has handled it."""
    if found.kind not in _EXCESSES:
        return True
    taught = (alert for alert in normal if alert.kind == found.kind)
    if any(findings.is_like(found, alert.extra_w, alert.duration_s) for alert in taught):
        return stored.filter(kind=found.kind).during(found.start, found.end).exclude(acknowledged_at=None).exists()
    alerts = Alert.objects.filter(household=household_id, channel__appliance__role=Role.APPLIANCE)
    plug_ids = set(
        alerts.exclude(kind=Alert.Kind.SILENT).during(found.start, found.end).values_list("channel", flat=True)
    )
    # An overrun's own energy leaves out the start of its run, so it is the plug's readings that are compared.
    plugs = buckets(list(plug_ids), np.array([found.start, found.end])) if plug_ids else {}
    # A fridge that never rests has no cycles to be estimated from, so only its alert has its energy.
    unseen_wh = alerts.filter(cause=EstimateCause.LONG_COOLING).during(found.start, found.end).values_list("energy_wh")
    explained_wh = sum(each.energy_wh[0] for each in plugs.values()) + sum(wh or 0 for (wh,) in unseen_wh)
    return not plugs or explained_wh < _EXPLAINED_SHARE * found.energy_wh


def live_spans(supplies: Sequence[Appliance], found: Sequence[Episode]) -> Spans:
    if not found:
        return Spans.of()
    ends = [each.end for each in found]
    meter_ids = [each.pk for each in supplies if meter_among([each])]
    reaches = store.affecting(meter_ids, min(ends) - 1, max(ends)).filter(source__live=True).values_list(*store.REACH)
    return witnessed(store.spans_of(list(reaches)).bridged(QUARTER_S), meter_ids, found)
