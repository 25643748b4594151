"""Times when Wattward could not receive, and what they do to the values that senders hold until their next change."""

import time
from collections.abc import Iterator

import numpy as np
from django.db import models

from energy.readers.readings import Form
from energy.readers.timing import CHANGE_ONLY
from energy.series.tracing import Points
from households.models import Channel

BRIEF_S = 300  # a restart or an upgrade; also longer than Home Assistant keeps what it could not send


class Transport(models.IntegerChoices):
    HTTP = 0, "HTTP"
    MQTT = 1, "MQTT"
    HUB = 2, "Home Assistant"


class Outage(models.Model):
    """A transport's row with no end is its next outage, which a running receiver keeps postponing.

    So a crash needs no process to record it.
    """

    transport = models.SmallIntegerField(choices=Transport)
    start_s = models.BigIntegerField(db_index=True)
    end_s = models.BigIntegerField(null=True)
    certain_s = models.BigIntegerField(help_text="Until then, the receiver may only be slow to postpone it.")

    class Meta:
        app_label = "live"
        constraints = [
            models.UniqueConstraint(fields=["transport"], condition=models.Q(end_s=None), name="one_next_outage")
        ]

    def __str__(self) -> str:
        return f"{self.get_transport_display()} from {self.start_s}"


def interrupt(live: list[tuple[int, list[Points]]], end: int) -> None:
    """Add the points that end held values at outages, to each channel's points from a live source."""
    held = {pk: parts for pk, parts in live if any(part.timing.form is Form.CHANGES for part in parts)}
    if not held:
        return
    first_s = min(int(part.at_ms[0]) for parts in held.values() for part in parts) // 1000
    last_s = max(end, *(int(part.at_ms[-1]) // 1000 for parts in held.values() for part in parts))
    later = models.Q(start_s__gt=first_s) | models.Q(end_s=None)
    begun = Outage.objects.filter(later, start_s__lte=last_s, certain_s__lte=time.time())
    if not (outages := list(begun.order_by("start_s"))):
        return
    for outage in outages:
        if outage.end_s is None:  # A receiver does not postpone it while readings show that it runs.
            heard = Channel.objects.filter(feed__transport=outage.transport).aggregate(last=models.Max("feed__heard_s"))
            outage.start_s = max(outage.start_s, (heard["last"] or 0) + 1)
    channels = Channel.objects.filter(pk__in=held, feed__isnull=False)
    for pk, transport, began_s in channels.values_list("pk", "feed__transport", "feed__began_s"):
        # History that a new sender brings was not lost in the outages before it.
        own = [outage for outage in outages if outage.transport == transport and outage.start_s >= began_s]
        held[pk] += list(_interruptions(held[pk], own))


def _interruptions(parts: list[Points], outages: list[Outage]) -> Iterator[Points]:
    at_s = np.concatenate([part.at_ms for part in parts]) // 1000
    values = np.concatenate([part.values for part in parts])
    part_of = np.repeat(np.arange(len(parts)), [len(part.at_ms) for part in parts])
    order, ended = np.argsort(at_s, kind="stable"), -1
    for outage, after in zip(outages, np.searchsorted(at_s[order], [o.start_s for o in outages]).tolist(), strict=True):
        row, next_s = order[after - 1], at_s[order[after]] if after < len(order) else np.inf
        timing, end_s = parts[part_of[row]].timing, outage.end_s or np.inf
        if after in (0, ended) or timing.form is not Form.CHANGES or _was_delivered(outage.start_s, next_s, end_s):
            continue
        # The next reading no longer shows that the value held until then, so it counts as a last reading does.
        stamps_s, shown = [min(outage.start_s, at_s[row] + timing.tail_s)], [np.nan]
        # A plug at rest or a presence sensor may not speak for weeks, and has seldom changed during a restart.
        if timing.tail_s == CHANGE_ONLY.hold_s and end_s - outage.start_s <= BRIEF_S and end_s < next_s:
            stamps_s, shown = [*stamps_s, end_s], [*shown, values[row]]
        else:
            ended = after
        yield Points(timing, 1000 * np.array(stamps_s, np.int64), np.array(shown, np.float32))


def _was_delivered(start_s: int, next_s: float, end_s: float) -> bool:
    """Whether a sender's first reading from within an outage shows that it kept all of them, and not just the last."""
    return next_s < end_s and (next_s - start_s <= BRIEF_S or end_s - next_s > BRIEF_S)
