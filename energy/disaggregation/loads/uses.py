"""What one day of mains shows of large loads: their uses, each one burst or a thermostat's many."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.disaggregation.arrays import Arrays
from energy.disaggregation.candidates import Candidates, bridged
from energy.disaggregation.features import Watts, slot_means
from energy.disaggregation.loads.steps import DISTINCT_W, RAMP_SLOTS, Burst, bursts_in
from energy.disaggregation.targets import DAY_SLOTS, MARGIN_SLOTS, SLOT_S

# Slots count from the day's start, and a use may begin before it or end after it.
USE = np.dtype(
    [
        ("start", "<i2"),
        ("end", "<i2"),
        ("watts", "<f4"),
        ("on_s", "<i4"),
        ("bursts", "<i2"),
        ("clear", "?"),  # it lies mostly between steps that match, or one step was held for long
        ("target", "i1"),  # the named appliance that the network takes it for, or -1
    ]
)
BURST = np.dtype([("use", "<i2"), ("start", "<i2"), ("end", "<i2"), ("before_w", "<f4"), ("after_w", "<f4")])

PAUSE_S = 600

_SAME_WITHIN = 0.1
_BRIEF_SLOTS = 2 * RAMP_SLOTS  # a burst this short may show less than its full power
# A brief use must draw more than a kettle and a toaster that are started together.
_SHORTEST_S, _BRIEFEST_S, _LEAST_BRIEF_W = 300, 60, 6000
_HELD_S = 3600  # a car tapers off at the end, and may charge for longer than a window shows
_EXPLAINED_SHARE, _LEAST_SURENESS = 0.4, 0.4  # of a use by a named appliance, and of its run


@dataclass(frozen=True, eq=False)
class Uses(Arrays):
    uses: NDArray[np.void]
    bursts: NDArray[np.void]

    def power_w(self, chosen: NDArray[np.bool_], mains_w: Watts) -> Watts:
        """Of the chosen uses, taken as one load's, in each slot of the day. NaN where the mains is unknown."""
        power_w = 0 * mains_w
        for use, start, end, before_w, after_w in self.bursts[chosen[self.bursts["use"]]].tolist():
            at = np.arange(max(start, 0), min(end, DAY_SLOTS))
            others_w = np.where(at - start < end - at, before_w, after_w)
            ramping = (at < start + RAMP_SLOTS) | (at >= end - RAMP_SLOTS)
            drawn_w = (mains_w[at] - others_w * ramping).clip(0, self.uses["watts"][use])
            power_w[at] = np.maximum(power_w[at], drawn_w)
        return power_w


def uses_in(window_w: Watts, named: Candidates) -> Uses:
    """`window_w` spans the same time as what `named` was found in."""
    mains_w = slot_means(bridged(window_w))
    named_w = named.power_w(named.runs["sureness"] > _LEAST_SURENESS)
    uses: list[tuple[float, ...]] = []
    bursts: list[tuple[float, ...]] = []
    for chain in _chains(bursts_in(mains_w)):
        use = _use(chain, mains_w, named_w)
        if use is not None:
            bursts += [(len(uses), b.start - MARGIN_SLOTS, b.end - MARGIN_SLOTS, b.before_w, b.after_w) for b in chain]
            uses.append(use)
    return Uses(np.array(uses, USE), np.array(bursts, BURST))


def _chains(bursts: list[Burst]) -> list[list[Burst]]:
    """Bursts of one power that follow each other closely."""
    chains: list[list[Burst]] = []
    going: list[list[Burst]] = []
    for burst in bursts:
        # With one step unseen, a small load's burst could be any other's.
        if not (burst.paired or burst.cut_off or burst.watts >= DISTINCT_W):
            continue
        going = [chain for chain in going if (burst.start - chain[-1].end) * SLOT_S <= PAUSE_S]
        chain = next((chain for chain in going if _continues(chain, burst)), None)
        if chain is None:
            chains.append([burst])
            going.append(chains[-1])
        else:
            chain.append(burst)
    return chains


def _continues(chain: list[Burst], burst: Burst) -> bool:
    ratio = burst.watts / chain[0].watts
    brief = burst.end - burst.start <= _BRIEF_SLOTS and burst.start >= chain[-1].end
    return (0.5 if brief else 1 - _SAME_WITHIN) < ratio < 1 + _SAME_WITHIN


def _use(chain: list[Burst], mains_w: Watts, named_w: Watts) -> tuple[float, ...] | None:
    start, end = chain[0].start - MARGIN_SLOTS, max(burst.end for burst in chain) - MARGIN_SLOTS
    if end <= 0 or start >= DAY_SLOTS:
        return None
    longest = max(chain, key=lambda burst: (burst.paired, burst.end - burst.start))
    watts, drawn_w = longest.watts, np.zeros(len(mains_w))
    for burst in chain:
        at = slice(burst.start, burst.end)
        drawn_w[at] = (mains_w[at] - min(burst.before_w, burst.after_w)).clip(0, watts)
    on_s = round(drawn_w.sum() / watts * SLOT_S)
    if on_s < (_BRIEFEST_S if watts >= _LEAST_BRIEF_W else _SHORTEST_S):
        return None
    clear = on_s >= _HELD_S or 2 * sum(burst.end - burst.start for burst in chain if burst.paired) * SLOT_S >= on_s
    today = slice(max(start, 0), min(end, DAY_SLOTS))
    today_w = drawn_w[MARGIN_SLOTS:][today]
    explained = np.nansum(np.minimum(named_w[:, today], today_w), axis=1)
    is_named = explained.max() > _EXPLAINED_SHARE * today_w.sum() and not (clear and watts >= DISTINCT_W)
    return start, end, watts, on_s, len(chain), clear, explained.argmax() if is_named else -1
