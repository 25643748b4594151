"""What the built-in model looks at, and how those traits change from one home, probe and grid to another.

PLAID was recorded in one country with one instrument. The model would learn that instrument's faults as if they were
the appliances', so it is fitted on variations of PLAID's records instead of on the records themselves.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from identification.methods.circuits import GRID_HARMONICS, log_uniform

HIGH_MAINS_V = 150.0
_PLAID_GRID = np.array([0.02, 0.016, 0.006])  # The 3rd, 5th and 7th harmonics that its resistors take from the mains.


@dataclass(frozen=True, eq=False)
class Traits:
    """A row a load. `distortion` holds the 3rd, 5th and 7th harmonics and then all the rest, over the fundamental."""

    apparent_va: np.ndarray
    high_mains: np.ndarray
    lag_deg: np.ndarray
    distortion: np.ndarray

    @classmethod
    def of(cls, signatures: np.ndarray) -> "Traits":
        p_w, q_var, rms_a, first_a, *odd_a, total, _ = signatures.T
        odd = np.transpose(odd_a / first_a)
        rest = np.sqrt(np.maximum(total**2 - (odd**2).sum(axis=1), 0))
        apparent_va = np.maximum(np.hypot(p_w, q_var), 1e-3)
        return cls(
            apparent_va, apparent_va / rms_a > HIGH_MAINS_V, np.degrees(np.arctan2(q_var, p_w)), np.c_[odd, rest]
        )

    @classmethod
    def joined(cls, parts: Sequence["Traits"]) -> "Traits":
        return cls(*map(np.concatenate, zip(*map(astuple, parts), strict=True)))

    def __getitem__(self, rows: np.ndarray | slice) -> "Traits":
        return Traits(self.apparent_va[rows], self.high_mains[rows], self.lag_deg[rows], self.distortion[rows])

    @property
    def fundamental_va(self) -> np.ndarray:
        return self.apparent_va / np.sqrt(1 + (self.distortion**2).sum(axis=1))

    @property
    def probe_lead_deg(self) -> np.ndarray:
        """How far PLAID's current clamp runs ahead, as its heaters and bulbs show. Small currents suffer most."""
        return np.minimum(3.6 + 3.9 * (self.fundamental_va / np.where(self.high_mains, 230, 120)) ** -0.55, 25)

    def inputs(self) -> np.ndarray:
        """The angle is given finely around both a true resistor and a resistor seen through such a clamp."""
        logs = np.log(np.c_[self.distortion, np.linalg.norm(self.distortion, axis=1)].clip(max=10) + 0.01)
        return np.c_[
            np.log(self.apparent_va),
            np.log(self.fundamental_va),
            self.lag_deg / 25,
            np.arcsinh(self.lag_deg / 3),
            np.arcsinh((self.lag_deg + self.probe_lead_deg) / 2),
            logs,
            np.diff(logs[:, :3]),
            self.distortion[:, :2].clip(max=1.2),
            self.high_mains,
        ]


def another_unit(traits: Traits, random: np.random.Generator) -> Traits:
    """The same kind of appliance, of another make."""
    count = len(traits.lag_deg)
    return Traits(
        traits.apparent_va * random.lognormal(0, 0.24, count),
        traits.high_mains,
        random.normal(traits.lag_deg, 0.32 + 0.13 * np.abs(traits.lag_deg + traits.probe_lead_deg)),
        traits.distortion * random.lognormal(0, 0.24 / (1 + 4 * traits.distortion)),
    )


def on_another_grid(traits: Traits, random: np.random.Generator) -> Traits:
    """PLAID's records as a perfect instrument would see them, on mains with other harmonics in it."""
    count = len(traits.lag_deg)
    odd, rest = traits.distortion[:, :3], traits.distortion[:, 3]
    own = np.sqrt(np.maximum(odd**2 - _PLAID_GRID**2, 0.05 * odd**2))
    grid = GRID_HARMONICS[:3] * random.lognormal(0, 0.7, odd.shape) * np.exp(2j * np.pi * random.random(odd.shape))
    # Averaging cycles takes away much of what a slightly distorted current had besides its odd harmonics.
    own_rest = np.sqrt(np.maximum(rest**2 - 0.012**2, 0)) * np.where(rest < 0.2, random.random(count) ** 0.5, 1)
    lag_deg = traits.lag_deg + traits.probe_lead_deg
    return replace(traits, lag_deg=lag_deg, distortion=np.c_[np.abs(own + grid), own_rest])


def measured(traits: Traits, random: np.random.Generator, *, plaids_clamp: float = 0.0) -> Traits:
    """True traits through some probe and its noise. The share `plaids_clamp` lead as PLAID's do; most lead far less."""
    count = len(traits.lag_deg)
    lead = np.where(random.random(count) < plaids_clamp, 1, random.random(count) ** 2 * (random.random(count) < 0.5))
    floor = log_uniform(0.05, 4, count, random) / traits.fundamental_va
    noise = np.hypot(0.008 * random.lognormal(0, 0.9, count), floor)
    # Noise is broad, so little of it falls on any one harmonic.
    scatter = 0.07 * noise[:, None] * (random.normal(size=(count, 4)) + 1j * random.normal(size=(count, 4)))
    # A transformer for a voltage probe, or channels that are sampled in turn, can add some degrees either way.
    skew_deg = 1.2 * random.standard_t(4, count) + np.degrees(scatter[:, 3].real)
    distortion = np.c_[np.abs(traits.distortion[:, :3] + scatter[:, :3]), np.hypot(traits.distortion[:, 3], noise)]
    return Traits(
        traits.fundamental_va * np.sqrt(1 + (distortion**2).sum(axis=1)),
        traits.high_mains,
        traits.lag_deg - lead * traits.probe_lead_deg + skew_deg,
        distortion,
    )


def at_230_v(traits: Traits, random: np.random.Generator) -> Traits:
    """Sockets allow more power there, and a rectifier's pulses are narrower and nearer to the voltage's peak."""
    count = len(traits.lag_deg)
    narrowing = np.where(traits.distortion[:, 0] > 0.6, random.uniform(0.5, 1.05, count), 1)
    distortion = np.c_[traits.distortion[:, :3] ** narrowing[:, None], traits.distortion[:, 3] / narrowing**0.8]
    return Traits(
        traits.apparent_va * random.lognormal(0.3 * (traits.apparent_va > 300), 0.3),
        np.ones(count, bool),
        traits.lag_deg * narrowing,
        distortion * random.lognormal(0, 0.1 / (1 + 2 * distortion)),
    )


def anything(count: int, random: np.random.Generator) -> Traits:
    """Loads of every size and shape, spread thinly. Where they outnumber the real ones, the model knows nothing."""
    level = log_uniform(0.01, 3, count, random)[:, None]
    return Traits(
        log_uniform(0.05, 50_000, count, random),
        random.random(count) < 0.5,
        random.uniform(-100, 100, count) * np.where(random.random(count) < 0.9, 1, 1.8),
        level * random.lognormal(-0.7, 0.8, (count, 4)),
    )
