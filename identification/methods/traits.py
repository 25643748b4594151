"""What the built-in model looks at, and how those traits change from one home, probe and grid to another.

PLAID was recorded in one country with one instrument. The model would learn that instrument's faults as if they were
the appliances', so it is fitted on variations of PLAID's records instead of on the records themselves.
"""

from dataclasses import dataclass, replace

import numpy as np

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

    def __getitem__(self, rows: np.ndarray) -> "Traits":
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


def another_instrument(traits: Traits, random: np.random.Generator) -> Traits:
    """A probe with part of PLAID's phase error or none, its own noise, and mains with other harmonics in it."""
    count = len(traits.lag_deg)
    error_kept = random.random(count) ** 2 * (random.random(count) < 0.6)
    odd, rest = traits.distortion[:, :3], traits.distortion[:, 3]
    own = np.sqrt(np.maximum(odd**2 - _PLAID_GRID**2, 0.05 * odd**2))
    grid = (
        np.array([0.012, 0.015, 0.01])
        * random.lognormal(0, 0.7, odd.shape)
        * np.exp(2j * np.pi * random.random(odd.shape))
    )
    # Averaging cycles takes away much of what a slightly distorted current had besides its odd harmonics.
    own_rest = np.sqrt(np.maximum(rest**2 - 0.012**2, 0)) * np.where(rest < 0.2, random.random(count) ** 0.5, 1)
    noise = 0.009 * random.lognormal(0, 0.9, count) * (1 + np.sqrt(100 / traits.apparent_va))
    return Traits(
        traits.apparent_va,
        traits.high_mains,
        random.normal(traits.lag_deg + traits.probe_lead_deg * (1 - error_kept), 1),
        np.c_[np.abs(own + grid), np.hypot(own_rest, noise)],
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
    level = _log_uniform(0.01, 3, count, random)[:, None]
    return Traits(
        _log_uniform(0.05, 50_000, count, random),
        random.random(count) < 0.5,
        random.uniform(-100, 100, count) * np.where(random.random(count) < 0.9, 1, 1.8),
        level * random.lognormal(-0.7, 0.8, (count, 4)),
    )


def relatives(traits: Traits, random: np.random.Generator) -> Traits:
    """Other kinds of appliance that work in the same way: of any size, and only roughly of the same shape."""
    count = len(traits.lag_deg)
    sized = replace(traits, apparent_va=(traits.apparent_va * random.lognormal(0, 1, count)).clip(1, 4000))
    true_lag_deg = (traits.lag_deg + traits.probe_lead_deg) * random.lognormal(0, 0.3, count)
    distortion = traits.distortion * random.lognormal(0, 0.3 / (1 + 2 * traits.distortion))
    return replace(sized, lag_deg=true_lag_deg.clip(-80, 80) - sized.probe_lead_deg, distortion=distortion)


def resistors(count: int, random: np.random.Generator) -> Traits:
    """Kettles, irons, toasters and soldering irons."""
    distortion = np.r_[_PLAID_GRID, 0.012] * random.lognormal(0, 0.3, (count, 4))
    return _as_plaid_records(_log_uniform(10, 3000, count, random), np.zeros(count), distortion)


def small_supplies(count: int, random: np.random.Generator) -> Traits:
    """Chargers and LED lamps: a rectifier's pulses, beside a capacitor that makes the current lead."""
    lead_deg = random.uniform(0, 80, count)
    pulses = random.uniform(0.6, 1, count) * np.cos(np.radians(lead_deg))
    odd = pulses[:, None] * random.uniform(0.5, 1, (count, 1)) ** np.arange(3)
    distortion = np.c_[odd, odd[:, 2] * _log_uniform(0.7, 3, count, random)] * random.lognormal(0, 0.1, (count, 4))
    return _as_plaid_records(_log_uniform(1, 40, count, random), -lead_deg, distortion)


def corrected_supplies(count: int, low_va: float, high_va: float, random: np.random.Generator) -> Traits:
    """Supplies with power-factor correction, whose current is a leading sine that is cleaner the larger they are."""
    apparent_va = _log_uniform(low_va, high_va, count, random)
    impurity = (100 / apparent_va) ** 0.4 * random.lognormal(0, 0.45, count)
    distortion = np.array([0.14, 0.06, 0.04, 0.07]) * impurity[:, None] * random.lognormal(0, 0.4, (count, 4))
    return _as_plaid_records(apparent_va, -(14 * impurity * random.lognormal(0, 0.3, count)).clip(max=60), distortion)


def _log_uniform(low: float, high: float, count: int, random: np.random.Generator) -> np.ndarray:
    return np.exp(random.uniform(np.log(low), np.log(high), count))


def _as_plaid_records(apparent_va: np.ndarray, lag_deg: np.ndarray, distortion: np.ndarray) -> Traits:
    true = Traits(apparent_va, np.zeros(len(lag_deg), bool), lag_deg, distortion)
    return replace(true, lag_deg=lag_deg - true.probe_lead_deg)
