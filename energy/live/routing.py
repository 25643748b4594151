"""Which of a household's feeds a sender's readings go to, and the feeds of new senders."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from energy.history.live import feeds
from energy.history.live.feeds import FeedState
from energy.readers.live.cadence import cadence_of
from energy.readers.live.senders import Sender, first_origin, sender_of
from energy.readers.readings import Origin
from energy.series.channels import channel_for
from households.models import Appliance, Channel, Household, Sensor
from households.names import key_of
from households.roles import Role

_key_for = lru_cache(maxsize=8192)(Appliance.key_for)


class Router:
    def __init__(self, household: Household, now_s: int) -> None:
        self.household, self.now_s = household, now_s
        self.feeds: dict[int, FeedState] = {}
        self._by_key: dict[str, FeedState] = {}
        self._add(feeds.of_household(household.pk))

    def known(self, sender: Sender) -> FeedState | None:
        origin = sender.origin
        if sender.channel_id:
            return self.feeds.get(sender.channel_id)
        if origin.sense:
            return self._by_key.get(Sensor.key_for(origin.name, origin.room))
        own, *shorter = (*sender.known_as, origin.name)
        if feed := self._by_key.get(_key_for(own)):
            return feed
        found = (self._by_key.get(_key_for(name)) for name in shorter)
        return next((feed for feed in found if feed and not _measures_otherwise(feed, sender)), None)

    def introduce(self, sender: Sender, at_ms: NDArray[np.int64], values: NDArray[np.float32]) -> FeedState:
        """Make a channel and a feed where there is none, given the first readings in order."""
        channel = self._namesake(sender) or channel_for(self.household, self._origin(sender, at_ms, values))[0]
        if channel.pk not in self.feeds:
            stored = Channel.objects.select_related("appliance").get(pk=channel.pk)
            cadence = cadence_of(at_ms, values, on_change=sender.on_change, rest_w=feeds.rest_w(stored))
            self._add([feeds.begin(stored, cadence, self.now_s, sender.title)])
        return self.feeds[channel.pk]

    def _add(self, states: list[FeedState]) -> None:
        self.feeds |= {feed.pk: feed for feed in states}
        self._by_key |= {feed.key: feed for feed in states}
        self._by_key |= {_key_for(feed.name): feed for feed in states if feed.is_power}  # it may have been renamed

    def _namesake(self, sender: Sender) -> Channel | None:
        """What an admin, or an import of the same hub's history, has already made for this entity."""
        if not sender.known_as:
            return None
        if sender.origin.sense:
            return Sensor.objects.filter(household=self.household, key__endswith=f":{key_of(sender.label)}").first()
        found = (Appliance.receiving(self.household, name) for name in sender.known_as)
        return next((appliance for appliance in found if appliance and appliance.pk not in self.feeds), None)

    def _origin(self, sender: Sender, at_ms: NDArray[np.int64], values: NDArray[np.float32]) -> Origin:
        if sender.origin.sense:
            return sender.origin
        origin = first_origin(sender, at_ms, values)
        if _key_for(origin.name) in self._by_key:
            origin = replace(origin, name=sender.label)
        return replace(origin, role=None) if self._may_repeat(sender) or self._is_second_meter(sender) else origin

    def _may_repeat(self, sender: Sender) -> bool:
        """Whether a hub's counter is named after an appliance that is counted already, as `kettle_peak_hours` is."""
        if not (sender.counts and sender.known_as and sender.title and sender.origin.role is Role.APPLIANCE):
            return False
        words = _words(sender.origin.name)
        others = (_words(feed.key.removeprefix("power:")) for feed in self.feeds.values() if feed.is_power)
        return any(other and words and (other < words or words < other) for other in others)

    def _is_second_meter(self, sender: Sender) -> bool:
        """Beside a known grid meter, a three-phase meter may as well be on an inverter or a heat pump."""
        meters = (feed for feed in self.feeds.values() if sender.assumed_meter and feed.role == Role.GRID)
        return any(not feed.key.startswith(_key_for(sender.assumed_meter)) for feed in meters)


def _measures_otherwise(feed: FeedState, sender: Sender) -> bool:
    """Whether two ids only shorten to the same name, as `inverter_power` and `inverter_load_power` do."""
    if feed.measures in ("", sender.title):
        return False
    first = sender_of(feed.measures, feed.measures, "kWh" if feed.only_counts else "W")
    unclear_counter = (sender.counts and not sender.measures) or (first.counts and not first.measures)
    return first.measures != sender.measures and not (unclear_counter or first.unused)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.casefold()))
