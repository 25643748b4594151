"""Simulated loads that must not be taken for the appliances that are told apart."""

from collections.abc import Callable

import numpy as np

from energy.disaggregation.training.shapes import MINUTE_S, Curve, Shapes


def light(draw: Shapes, american: bool) -> Curve:
    return draw.steady(draw.spread(8, 350 if american else 220), MINUTE_S * draw.spread(0.4, 240))


def screen(draw: Shapes, american: bool) -> Curve:
    """A television or a computer."""
    run = draw.steady(draw.spread(25, 260), MINUTE_S * draw.spread(15, 330), draw.spread(0.005, 0.12))
    return np.abs(run * (1 + draw.spread(0.01, 0.25) * draw.wandering(len(run), draw.spread(2, 60))))


def toaster(draw: Shapes, american: bool) -> Curve:
    watts = draw.between(700, 1150) if draw.chance(0.8) else draw.between(1300, 1900)
    return draw.steady(watts, draw.between(80, 260), 0.002)


def hair_dryer(draw: Shapes, american: bool) -> Curve:
    watts, settings = draw.between(900, 2000), (1, 1, 0.5, 0.3, 0)
    parts = [draw.steady(watts * settings[draw.count(0, 4)], draw.spread(15, 200), 0.003) for _ in range(4)]
    return np.concatenate((draw.steady(watts, draw.spread(40, 400), 0.003), *parts[: draw.count(0, 4)]))


def vacuum(draw: Shapes, american: bool) -> Curve:
    watts, ripple, sway = draw.between(600, 2000), draw.spread(0.003, 0.04), draw.spread(0.01, 0.08)
    bursts = (
        draw.settling(watts, draw.spread(20, 400), draw.between(0, 0.3), 4, ripple) for _ in range(draw.count(1, 7))
    )
    run = np.concatenate([np.append(burst, draw.steady(0, draw.spread(5, 120))) for burst in bursts])
    return run * (1 + sway * draw.wandering(len(run), draw.spread(2, 20)))  # as its nozzle is blocked and freed


def _thermostat(draw: Shapes, watts: float, first_s: float, on_s: float, off_s: float, minutes: float) -> Curve:
    cycling = draw.pulsed(watts, MINUTE_S * minutes, on_s, off_s, draw.spread(0.03, 0.3))
    return np.concatenate((draw.steady(watts, first_s), draw.steady(0, off_s), cycling))


def iron(draw: Shapes, american: bool) -> Curve:
    watts = draw.between(950, 1500 if american else 2600)
    return _thermostat(draw, watts, draw.between(40, 130), draw.spread(8, 35), draw.spread(20, 120), draw.spread(5, 60))


def coffee_maker(draw: Shapes, american: bool) -> Curve:
    first_s = draw.between(240, 600) if draw.chance(0.6) else draw.between(25, 90)
    watts = draw.between(750, 1450)
    return _thermostat(draw, watts, first_s, draw.spread(4, 25), draw.spread(40, 300), draw.spread(1, 80))


def oven(draw: Shapes, american: bool) -> Curve:
    watts, first_s = draw.between(1300, 4000 if american else 3200), MINUTE_S * draw.between(5, 16)
    run = _thermostat(draw, watts, first_s, draw.spread(25, 220), draw.spread(50, 330), draw.spread(8, 100))
    return run + draw.between(0, 90)


def hob(draw: Shapes, american: bool) -> Curve:
    watts, period_s, duty = draw.between(700, 2400), draw.spread(12, 110), draw.between(0.15, 0.8)
    return _thermostat(draw, watts, draw.spread(20, 600), duty * period_s, (1 - duty) * period_s, draw.spread(3, 45))


def shower(draw: Shapes, american: bool) -> Curve:
    return draw.steady(draw.between(3800, 10_500), MINUTE_S * draw.spread(2, 16), 0.003)


def water_heater(draw: Shapes, american: bool) -> Curve:
    return draw.steady(
        draw.between(3500, 5500) if american else draw.between(1500, 3300), MINUTE_S * draw.spread(7, 150)
    )


def heater(draw: Shapes, american: bool) -> Curve:
    watts, minutes = draw.between(400, 1600 if american else 2400), draw.spread(10, 240)
    if draw.chance(0.4):
        return draw.steady(watts, MINUTE_S * minutes)
    return _thermostat(draw, watts, draw.spread(300, 2400), draw.spread(60, 700), draw.spread(90, 900), minutes)


def dryer(draw: Shapes, american: bool) -> Curve:
    if draw.chance(0.2):  # with a heat pump, or heated by gas
        run = draw.steady(draw.between(280, 850), MINUTE_S * draw.between(40, 150), 0.02)
        return run * np.linspace(draw.between(0.7, 1.05), 1, len(run))
    watts, motor_w = draw.between(4200, 5600) if american else draw.between(1500, 2600), draw.between(130, 300)
    run = _thermostat(
        draw, watts, draw.spread(300, 3000), draw.spread(50, 400), draw.spread(30, 200), draw.spread(5, 50)
    )
    run = np.append(run, draw.steady(0, draw.between(120, 600)))
    if american or draw.chance(0.4):
        return run + draw.steady(motor_w, 5 * len(run), 0.04)
    # The drum stops to reverse, with the heater off, and at the end turns now and then against creases.
    turning = draw.pulsed(1, 5 * len(run), draw.spread(60, 400), draw.between(3, 15))
    afterwards = draw.pulsed(motor_w, MINUTE_S * draw.spread(1, 60), draw.between(4, 20), draw.spread(30, 300))
    return np.append(turning * (run + draw.steady(motor_w, 5 * len(run), 0.04)), afterwards)


def compressor(draw: Shapes, american: bool) -> Curve:
    """An air conditioner, a heat pump or a dehumidifier, in cycles."""
    watts, on_s, off_s = draw.spread(350, 4000), MINUTE_S * draw.spread(5, 45), MINUTE_S * draw.spread(5, 40)
    overshoot, parts = draw.between(-0.25, 0.1), []
    for _ in range(draw.count(1, 9)):
        run = draw.settling(watts, draw.near(on_s, 0.25), overshoot, 120, 0.01)
        run[0] *= draw.between(1, 2)
        parts += [run, draw.steady(0, draw.near(off_s, 0.25))]
    return np.concatenate(parts)


def boiler(draw: Shapes, american: bool) -> Curve:
    """The pump and fan of central heating, or a furnace's igniter and blower."""
    watts, parts = draw.between(280, 850) if american else draw.between(60, 190), []
    on_s, off_s, lead = draw.spread(120, 1500), draw.spread(120, 1500), draw.between(0.2, 0.8)
    for _ in range(draw.count(1, 10)):
        run = draw.steady(watts, draw.near(on_s, 0.5), 0.02)
        run *= 1 + 0.05 * draw.wandering(len(run), 12)
        before, after = (draw.steady(watts * lead, draw.spread(15, 180)) for _ in range(2))
        parts += [before, run, after, draw.steady(0, draw.near(off_s, 0.5))]
    return np.concatenate(parts)


def motor(draw: Shapes, american: bool) -> Curve:
    """A pump, a door, a mixer or a tool."""
    return draw.settling(draw.spread(150, 1200), draw.spread(5, 240), draw.between(0, 1), 4, draw.spread(0.005, 0.15))


def anything(draw: Shapes, american: bool) -> Curve:
    """A few levels in any order, each flat, settling, wavering or pulsed. Real homes are stranger than any list."""
    watts, usual_s, parts = draw.spread(100, 3000), draw.spread(40, 1800), []
    levels = [watts, *(watts * draw.spread(0.05, 1) for _ in range(draw.count(0, 2))), 0]
    for _ in range(draw.count(1, 10)):
        level, seconds = levels[draw.count(0, len(levels) - 1)], draw.near(usual_s, 0.8)
        if draw.chance(0.15):
            parts.append(draw.pulsed(level, seconds, draw.spread(3, 120), draw.spread(3, 120), 0.3))
        else:
            run = draw.settling(level, seconds, draw.between(-0.3, 0.3) * draw.chance(0.4), draw.spread(10, 300))
            parts.append(run * np.abs(1 + draw.spread(0.002, 0.15) * draw.wandering(len(run), draw.spread(1, 40))))
    return np.concatenate(parts)


def charger(draw: Shapes, american: bool) -> Curve:
    run = draw.steady(draw.spread(1300, 11_000), MINUTE_S * draw.between(40, 400), 0.003)
    return np.append(run, np.linspace(run[-1], 0, draw.count(1, 300)))


# How many times each runs in six waking hours, over all homes.
DECOYS: dict[Callable[[Shapes, bool], Curve], float] = {
    light: 7,
    screen: 1.3,
    toaster: 0.2,
    hair_dryer: 0.1,
    vacuum: 0.14,
    iron: 0.08,
    coffee_maker: 0.15,
    oven: 0.25,
    hob: 0.3,
    shower: 0.15,
    water_heater: 0.12,
    heater: 0.12,
    dryer: 0.15,
    compressor: 0.18,
    boiler: 0.35,
    motor: 0.7,
    anything: 0.6,
    charger: 0.03,
}
