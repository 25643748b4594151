"""Bringing the alerts that rest on estimates up to date: a fridge's, and those of named loads that get hot."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from django.db import transaction
from django.db.models import Q

from energy.alerts.models import Alert, AlertQuerySet
from energy.alerts.reconcile import reconcile
from energy.detection.episodes import Cause as PlugCause
from energy.detection.episodes import Episode
from energy.detection.outline import Flag
from energy.detection.profiles import PROFILES
from energy.disaggregation import fridge
from energy.disaggregation.candidates import candidates
from energy.disaggregation.causes import Cause
from energy.disaggregation.features import Watts, slot_means
from energy.disaggregation.loads.left_on import LONGEST_REST_S, left_on
from energy.disaggregation.targets import DAY_SLOTS, MARGIN_SLOTS, SLOT_S, TARGETS
from energy.history import days
from energy.history.meter.judging import judge, live_spans
from energy.history.meter.marks import mark_from
from energy.history.models import SplitDay
from energy.history.occupancy import Occupancy
from energy.history.periods import recorded
from energy.history.split.channels import HOT, lock
from energy.history.split.inputs import Inputs
from energy.history.split.use import unmeasured, window_of
from energy.series import store
from energy.series.codec import zstd
from energy.series.spans import DAY_S, Spans
from households.kinds import Kind
from households.models import Appliance
from households.roles import Role

_LAG_S = 1200  # estimates are up to a quarter of an hour behind a live meter, which must not end their alerts
_DAYS_AT_ONCE = 120


def judge_estimates(inputs: Inputs) -> None:
    """A fridge is judged from the first day that has changed. A load has few runs, so all are judged again."""
    household = inputs.household
    rows = SplitDay.objects.filter(household=household).order_by("day")
    channels = Appliance.estimates.filter(household=household).select_related("household")

    def state() -> tuple[list[tuple[int, int, str, bool]], list[tuple[int, str, str]]]:
        described = channels.order_by("pk").values_list("pk", "kind", "estimate")
        return list(rows.values_list("pk", "day", "estimated", "judged")), list(described)

    before = state()
    known, changed = [row[1] for row in before[0]], [day for _, day, _, judged in before[0] if not judged]
    found: list[tuple[Appliance, AlertQuerySet, list[Episode]]] = []
    watched: dict[int, bool] = {}
    for channel in channels:
        stored = Alert.objects.filter(channel_id=channel.pk)
        episodes: list[Episode] = []
        if channel.estimate == Appliance.Estimate.SHOWN and channel.kind == Kind.FRIDGE:
            if not changed:
                continue
            first = changed[0] - fridge.LONGEST_DAYS - 1
            stored = stored.filter(start_s__gte=first * DAY_S) if first > known[0] else stored
            episodes, watched = _of_fridge(channel, inputs, [day for day in known if day >= first])
        elif channel.estimate == Appliance.Estimate.SHOWN and channel.kind in HOT:
            episodes = list(_of_load(channel))
        found.append((channel, stored, episodes))

    with transaction.atomic():
        lock(household)
        if state() != before:  # whoever changed it has asked for another split
            return
        for channel, stored, episodes in found:
            spans = {*stored.values_list("start_s", "end_s")} ^ {(each.start, each.end) for each in episodes}
            reconcile(channel, stored, episodes, live_spans(inputs.channels, episodes))
            if spans:  # the meter's alert for the same load gives way to these
                mark_from(household.pk, min(end for _, end in spans))
        rows.filter(day__in=list(watched)).update(fridge_watched=False)
        rows.filter(day__in=[day for day in watched if watched[day]]).update(fridge_watched=True)
        rows.filter(judged=False).update(judged=True)
    judge(household.pk)


def _of_load(channel: Appliance) -> Iterator[Episode]:
    kind, period = Kind(channel.kind), recorded(channel)
    if period is None:
        return
    profile, outline = PROFILES[kind], days.outline(channel.pk, *period)
    on, known = outline.where(Flag.ON), outline.where(Flag.KNOWN)
    empty = Occupancy(channel.household).empty(channel, *period) if kind.needs_presence else Spans.of()
    for start, end, due, limit_s in left_on(
        on, empty, 60 * profile.patience_minutes, 60 * (profile.max_run_minutes or np.inf)
    ):
        within = outline.stretches[(outline.edges[:-1] < end) & (outline.edges[1:] > start)]
        so_far_wh = np.append(0, np.cumsum(outline.stretches["energy_wh"], dtype=float))
        yield Episode(
            kind=Alert.Kind.VACANCY if limit_s is None else Alert.Kind.OVERRUN,
            cause=Cause.LEFT_ON if limit_s is None else Cause.LONG_RUN,
            start=start,
            end=end,
            due=due,
            duration_s=end - start,
            peak_w=float(np.nanmax(within["peak_w"])),
            energy_wh=float(np.diff(np.interp((start, end), outline.edges, so_far_wh))[0]),
            limit=None if limit_s is None else limit_s / 60,
            urgent=False,
            pause_s=LONGEST_REST_S + _LAG_S,
            paused=bool(known.contain(np.array([end + LONGEST_REST_S]))[0]),
        )


def _of_fridge(channel: Appliance, inputs: Inputs, judged_days: Sequence[int]) -> tuple[list[Episode], dict[int, bool]]:
    """Those that begin on these days, unless a plug has said the same, and whether each day was watched."""
    episodes = []
    watched: dict[int, bool] = {}
    by_plugs = Alert.objects.filter(
        Q(kind=Alert.Kind.STOPPED) | Q(cause=PlugCause.LONG_COOLING), channel__in=[each.pk for each in inputs.channels]
    )
    for _, group in groupby(judged_days, lambda day: day // _DAYS_AT_ONCE):
        lot = list(group)
        first = lot[0] - fridge.LONGEST_DAYS - fridge.MEMORY_DAYS
        found = _watch(channel, inputs, range(first, lot[-1] + fridge.LONGEST_DAYS + 1))
        watched |= {day: found.days[day - first] for day in lot}
        for lapse in found.lapses:
            start, due, end = (first * DAY_S + SLOT_S * slot for slot in (lapse.start, lapse.due, lapse.end))
            if start // DAY_S not in lot or by_plugs.during(start, end).exists():
                continue
            stopped = Episode(
                kind=Alert.Kind.STOPPED,
                cause=Cause.NO_COOLING,
                start=start,
                end=end,
                due=due,
                duration_s=end - start,
                peak_w=lapse.watts,
                energy_wh=0,
                limit=None,
                urgent=False,
                pause_s=_LAG_S,
                paused=lapse.resumed,
            )
            running = replace(
                stopped, kind=Alert.Kind.OVERRUN, cause=Cause.LONG_COOLING, energy_wh=lapse.watts * (end - start) / 3600
            )
            episodes.append(running if lapse.running else stopped)
    return episodes, watched


def _watch(channel: Appliance, inputs: Inputs, period: range) -> fridge.Watch:
    """In slots from the start of these days."""
    slots = np.arange(period.start * DAY_S, period.stop * DAY_S, SLOT_S)
    outline = days.outline(channel.pk, period.start * DAY_S, period.stop * DAY_S)
    estimated, on = (outline.where(flag).contain(slots).reshape(-1, DAY_SLOTS) for flag in (Flag.KNOWN, Flag.ON))
    use_w = np.full(on.shape, np.nan, np.float32)
    rows = SplitDay.objects.filter(household=inputs.household, day__gte=period.start, day__lt=period.stop)
    for day, rest_w in rows.values_list("day", "rest_w"):
        use_w[day - period.start] = np.frombuffer(zstd.decompress(rest_w), "<f4")

    def watch() -> fridge.Watch:
        runs = Spans.where(np.arange(on.size + 1), on.ravel())
        return fridge.watch(np.where(estimated, use_w, np.nan).ravel(), runs)

    found, watched = watch()
    if not found or all(each.role != Role.APPLIANCE for each in inputs.channels):
        return fridge.Watch(found, watched)
    # Less the plugs, a frozen meter seems to move, and a fridge that was put on a plug seems to stop.
    for place in {place for each in found for place in range(each.start // DAY_SLOTS, (each.end - 1) // DAY_SLOTS + 1)}:
        window_w = _whole_use_w(inputs, period[place])
        use_w[place] = slot_means(window_w)[MARGIN_SLOTS:-MARGIN_SLOTS]
        on[place] = candidates(window_w).watts[TARGETS.index(Kind.FRIDGE)] > 0
    confirmed = watch().lapses
    kept = [each for each in found if any(other.start < each.due and each.start < other.due for other in confirmed)]
    return fridge.Watch(kept, watched)


def _whole_use_w(inputs: Inputs, day: int) -> Watts:
    supplies = [each for each in inputs.channels if each.role != Role.APPLIANCE]
    traces = store.traces([each.pk for each in supplies], *window_of(day))
    return unmeasured(supplies, traces, day, inputs.daylight).sharp_w
