"""Simulated appliances of the kinds that are told apart. Each call makes up one device, on 230 V or on 120 V.

The recordings that may be learned from are all European, and hold a few dozen devices. These give the variety.
"""

import numpy as np

from energy.disaggregation.training.shapes import MINUTE_S, Curve, Device, Shapes


def fridge(draw: Shapes, size: int, *, american: bool) -> Curve:
    watts = draw.spread(95, 240) if american and draw.chance(0.85) else draw.spread(45, 150)
    on_s, duty = MINUTE_S * draw.spread(7, 60), draw.between(0.2, 0.65)
    overshoot, settle_s, sag = draw.between(0, 0.35), draw.spread(15, 400), draw.between(-0.02, 0.14)
    inrush_w, jitter = draw.spread(30, 900) * draw.chance(0.75), draw.spread(0.03, 0.35)
    defrost_w = draw.between(330, 550) if american else draw.between(130, 260) * draw.chance(0.35)
    idle_w, ripple = draw.between(0, 7) * draw.chance(0.5), draw.between(0, 0.015)
    parts: list[Curve] = []
    skipped = int(draw.random.random() * on_s / duty / 5)
    while sum(map(len, parts)) < size + skipped:
        longer = 1.0
        if defrost_w and draw.chance(on_s / duty / (20 * 3600)):
            parts += [draw.steady(defrost_w, MINUTE_S * draw.between(7, 25)), draw.steady(0, draw.between(5, 500))]
            longer = draw.between(1.5, 4)
        run = draw.settling(draw.near(watts, 0.02), longer * draw.near(on_s, jitter), overshoot, settle_s, ripple)
        run *= np.linspace(1, 1 - sag, len(run))
        run[0] += inrush_w * draw.random.random() ** 2
        parts += [run, draw.steady(0, draw.near(on_s * (1 - duty) / duty, jitter))]
    return np.concatenate(parts)[skipped : skipped + size] + idle_w


def kettle(draw: Shapes, *, american: bool) -> Device:
    watts = draw.between(1150, 1500) if american else draw.between(1700, 3200)
    usual_wh, droop = draw.spread(50, 140), draw.between(0, 0.025)

    def boil() -> Curve:
        energy_wh = draw.spread(8, 40) if draw.chance(0.12) else min(draw.near(usual_wh, 0.35), 220)
        return draw.settling(draw.near(watts, 0.015), energy_wh * 3600 / watts, droop, 30, 0.002)

    return boil


def microwave(draw: Shapes, *, american: bool) -> Device:
    watts = draw.between(1200, 2000) if american else draw.between(950, 1700)
    fan_w, period_s, droop = draw.between(25, 110), draw.between(15, 34), draw.between(0.02, 0.1)
    pulsing, ripple, usual_s = draw.between(0, 0.4), draw.between(0.003, 0.018), draw.spread(45, 180)

    def heat() -> Curve:
        seconds = min(max(15 * round(draw.near(usual_s, 0.7) / 15), 15), 900)
        if draw.chance(pulsing):
            duty = draw.between(0.25, 0.8)
            return fan_w + draw.pulsed(watts - fan_w, 2 * seconds + 60, duty * period_s, (1 - duty) * period_s, 0)
        run = draw.settling(draw.near(watts, 0.02) * (1 - droop), seconds, droop, 150, ripple)
        run[0] = draw.between(fan_w, run[0])  # the magnetron takes a few seconds to start
        return run

    def use() -> Curve:
        parts = [heat()]
        while draw.chance(0.35):
            parts += [draw.steady(draw.between(0, 25), draw.spread(5, 150)), heat()]
        return np.concatenate(parts)

    return use


def dishwasher(draw: Shapes, *, american: bool) -> Device:
    old = american and draw.chance(0.7)
    motor_w = draw.spread(150, 520) if old else draw.spread(22, 170)
    heater_w = draw.between(550, 1350) if american else draw.between(1650, 2350) * (1.2 if draw.chance(0.2) else 1)
    drain_w = motor_w * draw.between(0.5, 1) if old else draw.between(18, 60)
    fill_w, ripple = draw.between(3, 25), draw.spread(0.005, 0.08)
    sway_w, sway_s = motor_w * draw.between(0, 0.4) * draw.chance(0.4), draw.spread(20, 120)
    droop = draw.between(0, 0.12) * draw.chance(0.4)  # a thick-film heater draws less as it warms
    dries_hot = draw.chance(0.7 if american else 0.2)
    dry_w = heater_w * (draw.between(0.4, 1) if american else 1) if dries_hot else draw.between(0, 20)

    def wash(before: float, heating: float = 0, after: float = 0) -> Curve:
        """Fill, circulate for these minutes before, during and after heating, and drain."""
        before, heating, after = (MINUTE_S * draw.near(minutes, 0.12) for minutes in (before, heating, after))
        run = draw.settling(motor_w, before + heating + after, 0.15 * old, 60, ripple)
        run += np.resize(draw.pulsed(sway_w, before + heating + after, sway_s, sway_s), len(run))
        hot = run[int(before / 5) : int((before + heating) / 5)]
        hot += draw.near(heater_w, 0.012) * np.linspace(1, 1 - droop, len(hot))
        pause, fill = draw.steady(fill_w / 3, draw.spread(5, 40)), draw.steady(fill_w, draw.between(50, 120))
        return np.concatenate((fill, run, draw.steady(drain_w, draw.between(30, 100), 0.1), pause))

    stages = [(draw.between(3, 14), draw.between(2, 8) * draw.chance(0.2), 0.0) for _ in range(draw.count(0, 2))]
    stages += [(draw.spread(0.3, 6), draw.spread(5, 26), draw.spread(0.2, 12) if old else draw.spread(3, 90))]
    stages += [(draw.between(3, 10), draw.between(1, 8) * draw.chance(0.25), 0.0) for _ in range(draw.count(1, 2))]
    stages += [(draw.spread(0.3, 5), draw.between(6, 22), draw.spread(0.2, 5))]
    dry_s, bursts = MINUTE_S * draw.between(8, 35), dries_hot and not american
    on_s, off_s = (draw.spread(30, 200), draw.spread(150, 700)) if bursts else (draw.spread(60, 400), 90)
    cycling = bursts or draw.chance(0.35)

    def run() -> Curve:
        drying = draw.pulsed(dry_w, dry_s, on_s, off_s) if cycling else draw.steady(dry_w, dry_s)
        ending = [drying] if draw.chance(0.8) else []
        washes = (wash(*stage) for stage in stages)
        return np.concatenate((draw.steady(drain_w, 45, 0.1), *washes, *ending, draw.steady(drain_w * (not old), 30)))

    return run


def washing_machine(draw: Shapes, *, american: bool) -> Device:
    return _top_loader(draw) if american and draw.chance(0.55) else _front_loader(draw, heats=not american)


def _front_loader(draw: Shapes, *, heats: bool) -> Device:
    drum_w, spin_w, idle_w = draw.spread(45, 330), draw.between(200, 650), draw.between(2, 14)
    heater_w, turn_s, rest_s = draw.between(1500, 2500), draw.between(7, 30), draw.between(3, 14)
    pump_w, ripple = draw.between(20, 50), draw.between(0.1, 0.35)

    def tumble(minutes: float) -> Curve:
        turning = draw.pulsed(draw.near(drum_w, 0.15), MINUTE_S * minutes, turn_s, rest_s * draw.near(1, 0.3))
        return turning * np.abs(1 + ripple * draw.random.standard_normal(len(turning)))

    def spin(minutes: float, share: float) -> Curve:
        run = draw.steady(spin_w * share, MINUTE_S * minutes, 0.06)
        run *= np.linspace(draw.between(0.3, 0.9), 1, len(run)) * (1 + 0.15 * draw.wandering(len(run), 6))
        return pump_w + np.concatenate((draw.steady(0, 45), tumble(draw.between(0.5, 3)), run, draw.steady(0, 30)))

    def run() -> Curve:
        parts = [draw.steady(5, draw.between(30, 150)), tumble(draw.between(1, 8))]
        if heats and draw.chance(0.9):
            parts += [tumble(draw.spread(4, 26)) + draw.near(heater_w, 0.015)]
            while draw.chance(0.35):
                parts += [tumble(draw.between(1, 8)), tumble(draw.spread(0.6, 5)) + heater_w]
        parts += [tumble(draw.spread(5, 100))]
        for _ in range(draw.count(1, 3)):
            parts += [spin(draw.between(1, 4), 0.7), draw.steady(6, draw.between(40, 120)), tumble(draw.between(3, 9))]
        return idle_w + np.concatenate((*parts, spin(draw.between(4, 11), 1), tumble(draw.between(0.2, 2))))

    return run


def _top_loader(draw: Shapes) -> Device:
    motor_w, ripple = draw.between(300, 720), draw.spread(0.02, 0.15)

    def stage(minutes: float) -> Curve:
        fill, agitate = draw.steady(10, MINUTE_S * draw.between(2, 6)), draw.steady(motor_w, MINUTE_S * minutes, ripple)
        spin = draw.settling(motor_w * draw.between(0.7, 1), MINUTE_S * draw.between(4, 8), 0.5, 40, 0.02)
        return np.concatenate((fill, agitate, draw.steady(4, draw.spread(5, 60)), spin))

    return lambda: np.concatenate((stage(draw.between(6, 16)), stage(draw.between(2, 5))))
