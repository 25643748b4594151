"""Estimates made from the stored findings, and written as a channel's readings and rollups are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db import transaction

from energy.detection.rules import apply_rules
from energy.detection.runs import pause_s
from energy.disaggregation.features import Watts
from energy.disaggregation.targets import DAY_SLOTS, SLOT_S
from energy.history.days import days_of
from energy.history.models import Day, Finding, RejectedRun, SplitDay
from energy.history.profiles import OF_ESTIMATES
from energy.history.split.channels import Estimate, add_estimate, lock
from energy.history.split.finders import FINDERS
from energy.history.split.inputs import Inputs, digest
from energy.readers.readings import Form, Timing
from energy.series import store
from energy.series.codec import pack, zstd
from energy.series.models import Segment, Source
from energy.series.spans import DAY_S, Seconds, Spans
from energy.series.trace import Quality, Trace
from energy.series.tracing import Points
from households.jobs import Progress, no_progress
from households.kinds import Kind
from households.models import Appliance, Household

_TIMING = Timing.regular(SLOT_S, Form.MEANS)


def estimate(inputs: Inputs, days: Sequence[int], progress: Progress = no_progress) -> None:
    """Writes the estimates of those of these days for which anything that they are made from has changed."""
    household = inputs.household
    rows = SplitDay.objects.filter(household=household)
    conclusions = _conclusions(inputs)
    believed, rejected = digest(conclusions), _rejected(household)

    def recipe(day: int, examined: str) -> str:
        whole_day = Spans.of([(day * DAY_S, (day + 1) * DAY_S)])
        refused = [(key, found) for key, spans in rejected.items() if (found := list(spans & whole_day))]
        return digest(examined, believed, inputs.plugged_kinds(day), refused)

    asked, stored = set(days), rows.order_by("day").values_list("day", "examined", "estimated")
    stale = [day for day, examined, estimated in stored if day in asked and recipe(day, examined) != estimated]
    for start, end in store.windows(stale):
        progress(stale.index(start // DAY_S) / len(stale), "")
        lot = list(rows.filter(day__gte=start // DAY_S, day__lt=end // DAY_S).prefetch_related("findings"))
        found: dict[Estimate, dict[int, Watts]] = defaultdict(dict)
        for row in lot:
            row.estimated = recipe(row.day, row.examined)
            for each, watts in _of_day(row, conclusions, inputs.plugged_kinds(row.day), rejected).items():
                found[each][row.day] = watts
        _write(household, lot, found)


def withdraw_days(household: Household, days: Sequence[int]) -> None:
    """For days that no longer have fast readings."""
    for first, after in Spans.of((day, day + 1) for day in days):
        with transaction.atomic():
            lock(household)
            SplitDay.objects.filter(household=household, day__gte=first, day__lt=after).delete()
            SplitDay.objects.filter(household=household).update(judged=False)
            _clear(household, first, after)


def _conclusions(inputs: Inputs) -> dict[str, Any]:
    rows = Finding.objects.filter(split_day__household=inputs.household).order_by("split_day__day")
    known_s: dict[int, int] = {}
    summaries: dict[str, dict[int, bytes]] = defaultdict(dict)
    for name, day, seconds, summary in rows.values_list("finder", "split_day__day", "split_day__known_s", "summary"):
        summaries[name][day], known_s[day] = bytes(summary), seconds
    return {finder.name: finder.conclude(inputs, summaries[finder.name], known_s) for finder in FINDERS}


def _rejected(household: Household) -> dict[str, Spans]:
    rows = RejectedRun.objects.filter(appliance__household=household).order_by("appliance__key")
    periods = defaultdict(list)
    for key, start, end in rows.values_list("appliance__key", "start_s", "end_s"):
        periods[key].append((start, end))
    return {key: Spans.of(pairs) for key, pairs in periods.items()}


def _of_day(
    row: SplitDay, conclusions: Mapping[str, Any], plugged: Sequence[str], rejected: Mapping[str, Spans]
) -> dict[Estimate, Watts]:
    """Together they never exceed what the home used beyond its plugs."""
    rest_w = use_w = np.frombuffer(zstd.decompress(row.rest_w), "<f4")
    details = {each.finder: bytes(each.detail) for each in row.findings.all()}
    found = {}
    for finder in (each for each in FINDERS if each.name in details):
        for each, watts in finder.estimates(row.day, details[finder.name], conclusions[finder.name], use_w).items():
            if each.kind is Kind.OTHER or each.kind not in plugged:
                if refused := rejected.get(Appliance.estimate_key(each.key)):
                    watts = _without(watts, _edges(row.day), refused, pause_s(each.kind))
                found[each] = np.minimum(watts, rest_w)
                rest_w = rest_w - np.nan_to_num(found[each])
    return found


def _without(watts: Watts, edges: Seconds, refused: Spans, longest_pause_s: int) -> Watts:
    """Less each run that touches a refused time, as later readings or a newer network may move its ends."""
    runs = Spans.where(edges, watts > 0).bridged(longest_pause_s)
    touched = np.searchsorted(refused.start, runs.end) > np.searchsorted(refused.end, runs.start, "right")
    return watts * ~runs[touched].contain(edges[:-1])


def _write(household: Household, lot: Sequence[SplitDay], found: Mapping[Estimate, Mapping[int, Watts]]) -> None:
    if not lot:
        return
    first, after = min(row.day for row in lot), max(row.day for row in lot) + 1
    segments, rollups = [], []
    source = Source.of_estimates(household)
    for each, by_day in found.items():
        channel = add_estimate(household, each)
        for day, watts in by_day.items():
            points = Points(_TIMING, 1000 * _edges(day)[:-1], watts)
            segments += [store.segment(channel.pk, source.pk, packed) for packed in pack(points)]
            rollups += _rollup(channel.pk, day, watts)
    with transaction.atomic():
        lock(household)
        _clear(household, first, after)
        Segment.objects.bulk_create(segments)
        Day.objects.bulk_create(rollups)
        # A day that another split has examined again meanwhile has a new row, which stays to be estimated.
        SplitDay.objects.filter(household=household, day__gte=first, day__lt=after).update(estimated="", judged=False)
        SplitDay.objects.bulk_update(lot, ["estimated"])


def _rollup(channel_id: int, day: int, watts: Watts) -> list[Day]:
    steps = Trace.of(_edges(day), watts, step_s=SLOT_S).merged()
    power = replace(steps, quality=np.full_like(steps.quality, Quality.AVERAGED))
    outline, states = apply_rules(power, Spans.of(), OF_ESTIMATES, needs_presence=False)
    rows = [row for _, row in days_of(channel_id, power, outline, states) if row]
    for row in rows:
        row.revision = 0
    return rows


def _clear(household: Household, first: int, after: int) -> None:
    channels = list(Appliance.estimates.filter(household=household).values_list("pk", flat=True))
    Day.objects.filter(appliance__in=channels, day__gte=first, day__lt=after).delete()
    segments = store.affecting(channels, first * DAY_S, after * DAY_S)
    segments.filter(first_ms__gte=1000 * first * DAY_S, first_ms__lt=1000 * after * DAY_S).delete()


def _edges(day: int) -> Seconds:
    return day * DAY_S + SLOT_S * np.arange(DAY_SLOTS + 1)
