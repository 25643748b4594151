"""Starting and ending links' live readings. While they are followed a value holds, and otherwise it is unknown."""

import math
import time
from collections.abc import Sequence

from django.db import transaction

from energy.history.live import feeds
from energy.history.live.compaction import compact
from energy.history.models import CounterBlock, Feed
from energy.homeassistant.inventory import short_id
from energy.homeassistant.models import Gap, Hub, Link
from energy.live.writing import write
from energy.readers.live.batch import Batch
from energy.readers.live.cadence import held_cadence
from energy.readers.live.senders import Sender
from energy.readers.readings import Origin
from energy.series.outages import Transport
from households.kinds import Sense


def sender_for(link: Link) -> Sender:
    finding = link.finding
    origin = Origin(finding.name, Sense(finding.sense) if finding.sense else None)
    known_as = (short_id(finding.sources[0]),)
    return Sender(origin, on_change=True, known_as=known_as, counts=finding.only_counts, channel_id=link.channel_id)


def take_over(link: Link) -> None:
    """Give its channel a feed that follows the hub, whatever sent to it before."""
    if link.channel is None or not link.finding.entities:
        return
    compact(link.channel.pk)  # what came before keeps its own sender's timing
    cadence, sender = held_cadence(feeds.rest_w(link.channel)), sender_for(link)
    with transaction.atomic():
        feeds.locked_source(link.channel.household_id)
        feed = feeds.of_channel(link.channel.pk) or feeds.begin(link.channel, cadence, int(time.time()), "")
        row = Feed.objects.filter(pk=feed.pk)
        if not sender.counts:
            row.update(transport=Transport.HUB, cadence=cadence.as_dict(), fluctuates=False, on_change=True)
        elif feed.counter not in ("", sender.label):
            CounterBlock.objects.filter(channel_id=feed.pk).delete()
            row.update(counter="")


def interrupt(hub: Hub, at_ms: int) -> None:
    """Make the followed links unknown from then on, and note their gaps.

    One of them is left to raise a silent alert, so that a household hears of a lost hub once and not for every plug.
    """
    links = list(hub.links.exclude(pk__in=Gap.objects.filter(end_s=None).values("link")))
    if not links:
        return
    with transaction.atomic():
        ended = _make_unknown(hub, links, at_ms)
        states, gaps = {feed.pk: feed for feed in feeds.of_household(hub.pk)}, []
        for link in links:
            start_s = at_ms // 1000
            if feed := states.get(link.channel_id or 0):
                # A counter's next live reading takes up from its last, so its history must do the same.
                start_s = feed.heard_s if link.finding.only_counts else max(start_s, feed.last_ms // 1000)
            gaps.append(Gap(link=link, start_s=start_s))
        Gap.objects.bulk_create(gaps, ignore_conflicts=True)
    told = min(ended, key=lambda link: (not link.finding.is_power, link.finding.role == "solar"), default=None)
    _keep_quiet([link for link in ended if link is not told])


def release(hub: Hub, links: Sequence[Link]) -> None:
    """Stop following these for good. Their readings stay, and other senders may take up their channels."""
    _make_unknown(hub, links, int(time.time() * 1000))
    _keep_quiet(links)
    Feed.objects.filter(pk__in=[link.channel_id for link in links], transport=Transport.HUB).update(
        transport=Transport.HTTP
    )
    hub.links.filter(pk__in=[link.pk for link in links]).delete()


def _make_unknown(hub: Hub, links: Sequence[Link], at_ms: int) -> list[Link]:
    """Gives those that had a value."""
    known = {feed.pk: feed.last_ms for feed in feeds.of_household(hub.pk) if feed.last_value is not None}
    ended = [link for link in links if link.channel_id in known and not link.finding.only_counts]
    batch = Batch(int(time.time() * 1000))
    for link in ended:
        batch.add(sender_for(link), [max(at_ms, known[link.channel_id or 0] + 1)], [math.nan])
    write(hub.household, batch, Transport.HUB)
    return ended


def _keep_quiet(links: Sequence[Link]) -> None:
    channel_ids = [link.channel_id for link in links if link.channel_id]
    for pk in channel_ids:
        compact(pk)  # a later compaction would plan the alert again
    Feed.objects.filter(pk__in=channel_ids, last_value=None).update(fault_s=None)
