"""The thread that keeps a connection to one household's Home Assistant, and stores what it sends."""

import logging
import threading
import time
from collections.abc import Sequence

from django.db import Error as DatabaseError
from django.db import connection, transaction

from energy.history.days import QUARTER_S
from energy.history.live import feeds
from energy.homeassistant import feeding
from energy.homeassistant.client import PING_S, Session, WrongToken
from energy.homeassistant.following import Follower
from energy.homeassistant.models import Gap, Hub, Link
from energy.live import uptime
from energy.live.writing import write
from energy.money import sensors
from energy.series.outages import Transport
from households import jobs
from households.models import Job
from households.refusal import Refusal

log = logging.getLogger(__name__)

BATCH_S = 0.5
RETRY_AFTER_S = (1, 2, 4, 8, 15)
_WRONG_TOKEN_WAIT_S = 3600  # Home Assistant warns its users of each failed login, and may ban the address


class Listener(threading.Thread):
    """It ends when it is told to, or when the hub's revision is no longer its own."""

    def __init__(self, hub_id: int, revision: int) -> None:
        super().__init__(name=f"home-assistant-{hub_id}", daemon=True)
        self.revision, self.stop = revision, threading.Event()
        self._row = Hub.objects.filter(pk=hub_id, revision=revision)
        self._failures = 0
        self._sure_ms = 0  # up to when every change is known to be stored

    def run(self) -> None:
        while not self.stop.is_set():
            wait_s: float = RETRY_AFTER_S[-1]
            try:
                wait_s = self._connect_once()
            except DatabaseError as error:
                log.warning("Home Assistant's readings wait for the database (%s)", type(error).__name__)
            except Exception:
                log.exception("Following a Home Assistant failed")
            connection.close()
            self.stop.wait(wait_s)

    def _connect_once(self) -> float:
        """Follow the hub for as long as that works. Gives how long to wait before trying again."""
        if (hub := self._row.select_related("household", "given_by").first()) is None:
            return RETRY_AFTER_S[-1]
        # If the last listener was killed, it had no time for this.
        feeding.interrupt(hub, self._sure_ms or uptime.latest_outage(Transport.HUB)[0] * 1000 or _now_ms())
        trouble, wait_s, links = "", 0, list(hub.links.select_related("channel__appliance"))
        try:
            with hub.session() as session:
                self._follow(hub, links, session)
        except Refusal as refusal:
            trouble, wait_s = str(refusal), RETRY_AFTER_S[min(self._failures, len(RETRY_AFTER_S) - 1)]
            wait_s = _WRONG_TOKEN_WAIT_S if isinstance(refusal, WrongToken) else wait_s
            self._failures += 1
        finally:
            if self._sure_ms and self._row.exists():
                feeding.interrupt(hub, self._sure_ms)
            # A last batch may have been stored just after an admin let go of these.
            kept = set(Link.objects.filter(hub=hub.pk).values_list("pk", flat=True))
            if dropped := [link for link in links if link.pk not in kept]:
                feeding.release(hub, dropped)
            if self._row.exclude(connected=False, trouble=trouble).exists():
                self._row.update(connected=False, trouble=trouble)
        return wait_s

    def _follow(self, hub: Hub, links: Sequence[Link], session: Session) -> None:
        for link in links:
            feeding.take_over(link)
        follower = Follower(links)
        if follower.entity_ids:  # with none, it would send every entity
            session.ask("subscribe_entities", entity_ids=follower.entity_ids)
        quarter = None
        while not self.stop.is_set():
            for event in session.events(BATCH_S):
                follower.read(event, _now_ms())
            now_ms = _now_ms()
            if quarter is None:
                self._resume(hub, links, now_ms)
            batch, turned = follower.batch(now_ms), quarter != now_ms // 1000 // QUARTER_S
            if batch.arrivals or batch.counters:
                if not self._row.exists():
                    return
                write(hub.household, batch, Transport.HUB)
            _store_prices(hub, follower, now_ms // 1000, turned=turned)
            if turned and quarter is not None and quarter % 4 == 1:
                _fetch_late_history(hub, now_ms // 1000)
            # A connection that died without a word is noticed only when a ping goes unanswered.
            self._sure_ms, quarter = max(self._sure_ms, now_ms - 2000 * PING_S), now_ms // 1000 // QUARTER_S

    @transaction.atomic
    def _resume(self, hub: Hub, links: Sequence[Link], now_ms: int) -> None:
        """Close the gaps, and have them filled."""
        feeds.locked_source(hub.pk)
        self._sure_ms, self._failures = now_ms, 0
        self._row.update(connected=True, trouble="")
        Gap.objects.filter(link__in=links, end_s=None).update(end_s=now_ms // 1000 + 1)
        _submit(hub)


def _store_prices(hub: Hub, follower: Follower, now_s: int, *, turned: bool) -> None:
    """A price counts for its quarter hour alone, so the chosen one is stored again in each."""
    chosen = hub.household.price_sensors.filter(chosen=True).first() if turned else None
    for name, unit, value in follower.prices(also=chosen.entity if chosen else ""):
        sensors.take(hub.household, name, unit, [now_s], [value], hold_s=QUARTER_S)


def _fetch_late_history(hub: Hub, now_s: int) -> None:
    """Ask each hour for imported statistics, which have no live changes, and for whatever could not be fetched."""
    gaps = Gap.objects.filter(link__hub=hub)
    if gaps.exists():
        gaps.filter(end_s=None).update(end_s=now_s)
        _submit(hub)


def _submit(hub: Hub) -> None:
    # One that is running may have read the gaps already.
    if not hub.household.jobs.filter(kind="hub-history", state=Job.State.QUEUED).exists():
        jobs.submit(hub.household, "hub-history")


def _now_ms() -> int:
    return int(time.time() * 1000)
