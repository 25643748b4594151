"""A made-up home as a fast meter sees it. A day depends on its date alone."""

import numpy as np

from energy.disaggregation.targets import SAMPLE_S
from energy.disaggregation.training import appliances, decoys
from energy.disaggregation.training.shapes import Curve, Device, Shapes
from energy.series.spans import DAY_S
from households.kinds import Kind

STEP_S = 10

_SAMPLES = DAY_S // SAMPLE_S
_STANDBY_W = 85


def appliances_w(day: int) -> dict[Kind, Curve]:
    """Each one's mean power in every step of a UTC day, counted from 1970."""
    draw = Shapes(1)
    kettle, microwave, dishwasher, washer = (
        device(draw, american=False)
        for device in (appliances.kettle, appliances.microwave, appliances.dishwasher, appliances.washing_machine)
    )
    draw.random = np.random.default_rng(day)  # the same devices, used differently each day

    def used(device: Device, *hours: float) -> Curve:
        power_w = np.zeros(2 * _SAMPLES)
        for hour in hours:
            start, run = int((hour + draw.between(-0.3, 0.3)) * 3600 / SAMPLE_S), device()
            power_w[start : start + len(run)] += run
        return power_w[:_SAMPLES]

    other_w = (
        _STANDBY_W + draw.random.normal(0, 2, _SAMPLES) + used(lambda: draw.steady(7200, draw.near(480, 0.2)), 6.6)
    )
    other_w += used(lambda: decoys.light(draw, False), 6.3, 17, 18, 19) + used(lambda: decoys.screen(draw, False), 19)
    samples_w = {
        Kind.FRIDGE: _fridge_w(day),
        Kind.KETTLE: used(kettle, 7.5, 11.5, 16, 19.2),
        Kind.MICROWAVE: used(microwave, 12.7, 18.2),
        Kind.DISHWASHER: used(dishwasher, 20.3),
        Kind.WASHING_MACHINE: used(washer, *[8.6] * (day % 3 != 1)),
        Kind.OTHER: other_w,
    }
    return {kind: watts.reshape(-1, STEP_S // SAMPLE_S).mean(axis=1) for kind, watts in samples_w.items()}


def _fridge_w(day: int) -> Curve:
    seconds = day * DAY_S + SAMPLE_S * np.arange(_SAMPLES)
    running_s = (seconds + 400 * np.sin(seconds / 7000)) % 3300
    return np.asarray((running_s < 1200) * (88 + 22 * np.exp(-running_s / 120)))
