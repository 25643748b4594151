"""Filling gaps from the recorder's states, and before those from statistics.

History is stored as an import is, apart from the live readings. So it raises no live alert, and it can be undone.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from django.db import transaction

from energy.history.days import QUARTER_S
from energy.history.jobs import refresh_job
from energy.history.live import counters, feeds
from energy.history.live.compaction import compact
from energy.history.staleness import mark_channels
from energy.homeassistant import statistics
from energy.homeassistant.client import Session
from energy.homeassistant.feeding import sender_for
from energy.homeassistant.finding import STALE_AFTER_MS, Finding, States
from energy.homeassistant.models import Gap, Hub, Link
from energy.homeassistant.recorder import Recorder, stops
from energy.homeassistant.statistics import Means
from energy.live.writing import write
from energy.money import sensors
from energy.readers.files.counters import counted
from energy.readers.files.intervals import means
from energy.readers.live.batch import Batch
from energy.readers.readings import Origin
from energy.readers.timing import CHANGE_ONLY
from energy.series import store
from energy.series.codec import pack
from energy.series.models import Segment, Source
from energy.series.outages import Transport
from energy.series.spans import DAY_S
from energy.series.tracing import Points
from households.jobs import Progress
from households.models import Job
from households.times import instant

HISTORY_S = 400 * DAY_S
COMMIT_WAIT_S = 6  # the recorder writes what it has every 5 s
_POWER_STATES_S = 31 * DAY_S  # where the recorder keeps more, older power comes from statistics all the same
_PATIENCE_S = 120
_DIGEST = "home-assistant"


def fill_job(job: Job, progress: Progress) -> None:
    hub = Hub.objects.select_related("household", "given_by").filter(pk=job.household_id).first()
    if hub and fill(hub, progress):
        refresh_job(job, lambda share, stage: progress(0.5 + share / 2, stage))


def fill(hub: Hub, progress: Progress) -> bool:
    """Fill the closed gaps, oldest first. Gives whether any readings were stored."""
    waiting = Gap.objects.filter(link__hub=hub, end_s__isnull=False).select_related("link__channel__appliance")
    if not (gaps := list(waiting)):
        return False
    last_s = max(gap.end_s or 0 for gap in gaps)
    time.sleep(min(max(last_s + COMMIT_WAIT_S - time.time(), 0), COMMIT_WAIT_S))
    fetched_until, stored = _fetched_until(hub), False
    with hub.session(patience_s=_PATIENCE_S) as session:
        recorder, periods, states = Recorder(session), {}, {}
        for done, gap in enumerate(gaps):
            progress(0.4 * done / len(gaps), f"Fetching the history of {gap.link}")
            finding, key, end_s = gap.link.finding, str(gap.link.channel_id), gap.end_s or 0
            periods[gap] = start_s, _ = max(gap.start_s, fetched_until.get(key, 0)), end_s
            if gap.link.channel_id:
                fetched_until[key] = end_s
            since_s = max(start_s, end_s - _POWER_STATES_S) if finding.is_power else start_s
            states[gap] = {each: recorder.states(each, since_s, end_s) for each in finding.entities}
        changes_s = np.unique(
            np.concatenate([[0], *(s.at_ms // 1000 for own in states.values() for s in own.values())])
        )
        stops_s = stops(recorder.starts(min(start for start, _ in periods.values()), last_s), changes_s)
        for gap, (start_s, end_s) in periods.items():
            own = {entity: _cut_at(found, stops_s) for entity, found in states.pop(gap).items()}
            older, recent = _history(session, gap.link.finding, own, start_s, end_s)
            stored |= _store(hub, gap, *_beside_live_counter(hub, gap.link, older, recent))
    return stored


def _cut_at(states: States, stops_s: Sequence[int] | np.ndarray) -> States:
    stops_ms = np.asarray(stops_s, np.int64) * 1000
    rows = np.searchsorted(states.at_ms, stops_ms)
    return States(np.insert(states.at_ms, rows, stops_ms), np.insert(states.values, rows, np.nan))


def _history(
    session: Session, finding: Finding, states: Mapping[str, States], start_s: int, end_s: int
) -> tuple[Means, States | None]:
    """Means for the time before the first known state, and the changes from where those end to the gap's end."""
    at_ms = np.unique(np.concatenate([[end_s * 1000], *(each.at_ms for each in states.values())]))
    if finding.switch:
        at_ms = np.union1d(at_ms, states[finding.switch].at_ms + STALE_AFTER_MS)
    at_ms = at_ms[(at_ms >= start_s * 1000) & (at_ms < end_s * 1000)]
    known_ms = at_ms[~np.isnan(finding.values_at(at_ms, states))] if len(at_ms) else at_ms
    first_ms = int(known_ms[0]) if len(known_ms) else end_s * 1000
    older = statistics.NONE
    if not finding.sense and first_ms > start_s * 1000:
        older = statistics.means_of(session, finding, start_s, end_s)
        older = older.where(older.start * 1000 < first_ms)
    first_ms = max(first_ms, int(older.end.max(initial=0)) * 1000)
    if first_ms >= end_s * 1000 or not len(known_ms):
        return older, None
    at_ms = np.concatenate([[first_ms], at_ms[at_ms > first_ms], [end_s * 1000]])
    return older, States(at_ms, finding.values_at(at_ms, states))


def _beside_live_counter(hub: Hub, link: Link, older: Means, recent: States | None) -> tuple[Means, States | None]:
    """Leave out what a live counter has counted, as means over other intervals would not add up to the same.

    Its states are given to that counter instead, whose intervals they then divide.
    """
    if link.channel_id is None:
        return older, recent
    compact(link.channel_id)
    first_s, last_s = counters.period(link.channel_id)
    older = older.where((older.end <= first_s) | (older.start >= last_s))
    if not (recent and link.finding.only_counts and 0 < first_s < recent.at_ms[-1] // 1000 - 2):
        return older, recent
    batch = Batch(int(time.time() * 1000))
    batch.add(sender_for(link), recent.at_ms[:-1], recent.values[:-1])
    write(hub.household, batch, Transport.HUB)
    return older, None


@transaction.atomic
def _store(hub: Hub, gap: Gap, older: Means, recent: States | None) -> bool:
    feeds.locked_source(hub.pk)
    if not Gap.objects.filter(pk=gap.pk).delete()[0]:
        return False  # another job has filled it, or it is no longer followed
    link, until_s = gap.link, gap.end_s or 0
    if not link.finding.entities:
        # A utility's statistics come days late, so the next look starts where these end.
        until_s = int(older.end.max(initial=gap.start_s))
        Gap.objects.update_or_create(link=link, end_s=None, defaults={"start_s": until_s})
    if link.channel_id is None:
        _store_prices(hub, link.finding, older, recent, until_s)
        return False
    appliance = getattr(link.channel, "appliance", None)
    # A sender that counts the other way round is turned on reading only where it is live.
    sign = -1 if appliance and appliance.inverted and not appliance.only_feeds and link.finding.signs else 1
    packed = [each for points in _points(link.finding, older, recent, sign) for each in pack(points)]
    if not packed:
        return False
    source = Source.objects.get_or_create(household=hub.household, digest=_DIGEST, name="Home Assistant’s history")[0]
    Segment.objects.bulk_create((store.segment(link.channel_id, source.pk, each) for each in packed), batch_size=200)
    first_s = min(each.first_ms for each in packed) // 1000
    mark_channels(hub.pk, [(link.channel_id, first_s, until_s + 1)])
    _summarise(source, link, sum(each.count for each in packed), first_s, until_s)
    return True


def _points(finding: Finding, older: Means, recent: States | None, sign: int) -> Iterator[Points]:
    if recent and finding.only_counts:
        older = older.over(_between_totals(recent))
    elif recent:
        values = np.append(recent.values[:-1], np.nan)  # the live readings take over
        yield Points.ordered(CHANGE_ONLY, recent.at_ms, (sign * values).astype(np.float32))
    watts = older.values if finding.counters else sign * older.values
    for readings in means(Origin(""), older.start, older.end, watts):
        yield Points(readings.timing, readings.at_ms, readings.values)


def _between_totals(totals: States) -> Means:
    known = ~np.isnan(totals.values)
    at_s, rows = np.unique(totals.at_ms[known] // 1000, return_index=True)
    count = counted(at_s, totals.values[known][rows])
    at_s = at_s[count.kept]
    return Means(at_s[:-1], at_s[1:], count.energy_wh * 3600 / np.diff(at_s))


def _store_prices(hub: Hub, finding: Finding, older: Means, recent: States | None, end_s: int) -> None:
    first_s = int(older.start.min(initial=recent.at_ms[0] // 1000 if recent else end_s))
    quarters_s = np.arange(first_s // QUARTER_S, end_s // QUARTER_S) * QUARTER_S
    middles_s = quarters_s + QUARTER_S // 2
    prices = older.at(middles_s)
    if recent:
        prices = np.where(np.isnan(prices), recent.at(middles_s * 1000).values, prices)
    sensors.take(
        hub.household, finding.name, finding.price_unit, quarters_s.tolist(), prices.tolist(), hold_s=QUARTER_S
    )


def _fetched_until(hub: Hub) -> dict[str, int]:
    """By channel id. Nothing is fetched twice, not even after disconnecting, as each gap's end is marked unknown."""
    summary = hub.household.sources.filter(digest=_DIGEST).values_list("summary", flat=True).first() or {}
    return {str(each["id"]): each["until_s"] for each in summary.get("channels", ())}


def _summarise(source: Source, link: Link, count: int, first_s: int, until_s: int) -> None:
    """Describe the source as the page of uploads expects."""
    zone = source.household.zone
    channels: dict[Any, dict[str, Any]] = {each["id"]: each for each in source.summary.get("channels", ())}
    new = {"id": link.channel_id, "readings": 0, "first": instant(first_s, zone).isoformat()}
    own = channels.setdefault(link.channel_id, new)
    own |= {"name": str(link.channel), "last": instant(until_s, zone).isoformat(), "until_s": until_s}
    own["readings"] += count
    rows = sum(each["readings"] for each in channels.values())
    source.summary = {"format": "Recorder and statistics", "rows": rows, "channels": list(channels.values())}
    source.save(update_fields=["summary"])
