"""Windows to learn from: real mains and made-up homes, with real and simulated runs added to both."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from energy.disaggregation.features import features, slot_means
from energy.disaggregation.targets import ON_ABOVE_W, SAMPLE_S, SAMPLES_A_SLOT, SLOT_S, TARGETS
from energy.disaggregation.training import appliances
from energy.disaggregation.training.decoys import DECOYS
from energy.disaggregation.training.library import Library
from energy.disaggregation.training.recordings import Home
from energy.disaggregation.training.shapes import MOTOR_W, Curve, Device, Shapes
from households.kinds import Kind

SLOTS = 768
_SIZE = SLOTS * SAMPLES_A_SLOT
_REAL_SHARE = 0.5
_AMERICAN_SHARE = 0.45  # of the made-up homes
_SIMULATORS = {
    Kind.KETTLE: appliances.kettle,
    Kind.MICROWAVE: appliances.microwave,
    Kind.DISHWASHER: appliances.dishwasher,
    Kind.WASHING_MACHINE: appliances.washing_machine,
}
_RUNS_A_WINDOW = {Kind.KETTLE: 1.3, Kind.MICROWAVE: 1.2, Kind.DISHWASHER: 0.4, Kind.WASHING_MACHINE: 0.35}
_WEIGHTS = np.array([1, 6, 6, 2, 2], np.float32)[:, None]  # the brief ones fill few slots
# A clamp reads apparent power, to which a motor adds more than its watts, or less if it cancels another's lag.
_CLAMP_GAINS = (-0.5, 0, 0, -1, -0.7), (0.5, 0, 0.5, 0.6, 0.6)
# Seconds between a meter's readings, and how common each is.
_METER_STEPS_S, _METER_SHARES = (5, 7, 10, 15, 30, 60), (0.36, 0.16, 0.13, 0.05, 0.2, 0.1)


class Examples:
    def __init__(self, homes: Sequence[Home], library: Library, seed: int) -> None:
        self._draw, self._library = Shapes(seed), library
        self._homes = [
            (home, [home.submetered(kind) for kind in TARGETS], np.flatnonzero(~np.isnan(slot_means(home.mains_w))))
            for home in homes
        ]
        # A long recording counts for more, but is still only one home.
        sizes = np.array([len(known) / home.step_s for home, _, known in self._homes]) ** 0.45
        self._shares = sizes / sizes.sum()

    def batch(self, size: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Features, and the truth as `network.loss` takes it."""
        inputs, truths = zip(*(self._window() for _ in range(size)), strict=True)
        return np.stack(inputs), np.stack(truths)

    def _window(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        draw = self._draw
        real, self._mealtime = draw.chance(_REAL_SHARE), draw.count(0, _SIZE)  # much happens at once around it
        american = not real and draw.chance(_AMERICAN_SHARE)
        mains_w, truth_w, finest_s = self._real() if real else (self._base(), np.zeros((len(TARGETS), _SIZE)), 0.0)
        added_w, busy = np.zeros_like(truth_w), draw.spread(0.3, 2.5) * draw.chance(0.9)
        for _ in range(draw.chance(0.25) if real else draw.random.choice(4, p=(0.06, 0.56, 0.3, 0.08))):
            added_w[0] += self._fridge(american)
        for row, kind in enumerate(TARGETS[1:], 1):
            rate = _RUNS_A_WINDOW[kind] * (0.15 if american and kind is Kind.KETTLE else 0.6 if real else 1)
            if runs := draw.random.poisson(1.4 * rate * min(busy + 0.3, 1.5)) * draw.chance(0.7):
                device = self._device(kind, american)
                for _ in range(runs if row < 3 else 1):
                    self._add(added_w[row], device())
        self._add_decoys(mains_w, busy * (0.35 if real else 1), american)
        if draw.chance(0.15):
            self._add(mains_w, self._left_by_a_plug(american))
        # A submeter is seldom in step with the mains or agrees with it exactly.
        seen_w = np.array([draw.near(1.03, 0.06) for _ in TARGETS]) @ added_w
        if draw.chance(0.4):
            seen_w += draw.random.uniform(*_CLAMP_GAINS) @ added_w.clip(max=MOTOR_W)
        metered_w = self._metered(mains_w + np.roll(seen_w, draw.count(-1, 1) * draw.chance(0.3)), finest_s)

        # Where an appliance has no submeter, only what was added is known of it.
        true_w, on_above_w = slot_means(np.nan_to_num(truth_w) + added_w), np.array([*ON_ABOVE_W.values()])[:, None]
        on = true_w > on_above_w
        known = (~np.isnan(slot_means(truth_w)) | on) & ~np.isnan(slot_means(metered_w))
        return features(metered_w), np.concatenate((on, true_w, known * _WEIGHTS), dtype=np.float32).T

    def _real(self) -> tuple[Curve, Curve, float]:
        home, submeters, known = self._homes[self._draw.random.choice(len(self._homes), p=self._shares)]
        stretch, scale = self._draw.near(1, 0.17) if home.step_s < 20 else 1, self._draw.near(1, 0.1)
        first = (known[self._draw.count(0, len(known) - 1)] - SLOTS // 2) * SAMPLES_A_SLOT
        first += self._draw.count(0, SAMPLES_A_SLOT - 1) if home.step_s < 20 else 0
        first = max(min(first, len(home.mains_w) - int(_SIZE / stretch)), 0)
        rows = (first + np.arange(_SIZE) / stretch).astype(int).clip(max=len(home.mains_w) - 1)
        truth_w = np.array([np.full(_SIZE, np.nan) if watts is None else watts[rows] for watts in submeters])
        # As in a home that has a plug on the appliance, which is subtracted and leaves traces.
        plugged = (self._draw.random.random(len(TARGETS)) < 0.15)[:, None] * np.nan_to_num(truth_w)
        return (
            scale * (home.mains_w[rows].astype(float) - plugged.sum(axis=0)),
            scale * (truth_w - plugged),
            home.step_s,
        )

    def _base(self) -> Curve:
        draw, watts = self._draw, self._draw.spread(30, 600)
        noise = draw.spread(0.3, 10) * draw.random.standard_normal(_SIZE)
        watts_w = watts + noise + draw.spread(0.5, 14) * draw.wandering(_SIZE, draw.spread(4, 300))
        if draw.chance(0.25):  # something small with a thermostat
            cycle = draw.pulsed(draw.spread(8, 120), _SIZE * SAMPLE_S, draw.spread(5, 200), draw.spread(10, 900), 0.2)
            watts_w += cycle
        if draw.chance(0.15):  # a heat pump, a fan or a heater that modulates
            watts_w += draw.spread(20, 300) * np.maximum(draw.wandering(_SIZE, draw.spread(10, 400)) + 1, 0)
        return watts_w

    def _fridge(self, american: bool) -> Curve:
        draw, recorded = self._draw, self._library.fridges
        if draw.chance(0.7 if american else 0.35):
            return appliances.fridge(draw, _SIZE, american=american)
        watts = recorded[draw.count(0, len(recorded) - 1)]
        rows = draw.count(0, len(watts)) + np.arange(_SIZE) / draw.near(1, 0.25)
        return watts[rows.astype(int) % len(watts)] * draw.near(1.6 if american else 1.05, 0.22)

    def _device(self, kind: Kind, american: bool) -> Device:
        if self._draw.chance((0.6 if kind is Kind.MICROWAVE else 1) if american else 0.4):
            return _SIMULATORS[kind](self._draw, american=american)
        scale = {Kind.KETTLE: 1.2, Kind.MICROWAVE: 1.25 if american else 1}.get(kind, 1)
        return self._recorded(kind, self._draw.near(scale, 0.1))

    def _recorded(self, kind: Kind | None, scale: float) -> Device:
        draw, devices = self._draw, self._library.runs[kind]
        runs = devices[draw.count(0, len(devices) - 1)]
        motor_gain = draw.near(1, 0.3) - 1 if kind in (Kind.DISHWASHER, Kind.WASHING_MACHINE) else 0

        def run() -> Curve:
            watts = draw.stretched(runs[draw.count(0, len(runs) - 1)].astype(float), draw.near(1, 0.2))
            return scale * (watts + motor_gain * watts.clip(max=MOTOR_W))

        return run

    def _left_by_a_plug(self, american: bool) -> Curve:
        """What remains of a run when a plug's readings of it, which are late and a little off, are subtracted."""
        draw = self._draw
        run = np.pad(self._device(TARGETS[draw.count(1, len(TARGETS) - 1)], american)(), 4)
        every = draw.between(1, 3)
        read = run[(np.floor(np.arange(len(run)) / every) * every).astype(int)]
        return draw.near(1.02, 0.04) * run - np.roll(read, draw.count(-1, 2))

    def _add_decoys(self, mains_w: Curve, busy: float, american: bool) -> None:
        draw = self._draw
        for decoy, runs in zip(DECOYS, draw.random.poisson(busy * np.array([*DECOYS.values()])), strict=True):
            for _ in range(runs):
                self._add(mains_w, decoy(draw, american))
        for _ in range(draw.random.poisson(busy)):
            self._add(mains_w, self._recorded(None, draw.near(1, 0.2))())

    def _add(self, watts: Curve, run: Curve) -> None:
        """At any instant, so that it may start within a sample, or before the window."""
        draw = self._draw
        share, at = draw.random.random(), draw.count(0, _SIZE - 1) - len(run) // 2
        if draw.chance(0.3):  # the kettle, the toaster and the microwave are often started within moments
            at = min(max(self._mealtime + int(draw.spread(1, 240)) * draw.count(-1, 1), 0), _SIZE - 1)
        run = np.convolve(run, (share, 1 - share))[max(-at, 0) :]
        watts[max(at, 0) : max(at, 0) + len(run)] += run[: _SIZE - max(at, 0)]

    def _metered(self, watts: Curve, finest_s: float) -> NDArray[np.float32]:
        """As a meter would report it: with the voltage's drift, at its own pace, and with gaps."""
        draw = self._draw
        watts = watts * (1 + draw.between(0, 0.012) * draw.wandering(_SIZE, draw.spread(1, 60)))
        step_s = draw.random.choice(_METER_STEPS_S, p=_METER_SHARES)
        if finest_s >= 20:
            step_s = max(step_s, SLOT_S * round(finest_s / SLOT_S))
        if step_s >= SLOT_S and (finest_s >= 20 or draw.chance(0.7)):
            watts = np.repeat(watts.reshape(-1, step_s // SAMPLE_S).mean(axis=1), step_s // SAMPLE_S)
        elif step_s > max(finest_s, SAMPLE_S):
            every = step_s / SAMPLE_S
            watts = watts[(np.floor(np.arange(_SIZE) / every) * every).astype(int)]
        if draw.chance(0.15):  # the readings have only just begun, or the future has not come yet
            cut = draw.count(0, _SIZE // 2)
            watts[slice(cut) if draw.chance(0.4) else slice(_SIZE - cut, None)] = np.nan
        if draw.chance(0.1):
            first = draw.count(0, _SIZE)
            watts[first : first + int(draw.spread(3, 600))] = np.nan
        return watts.astype(np.float32)
