"""A load that pulses is one load, and a blip is none."""

from dataclasses import replace

import numpy as np

from identification.waveform.states import RESTLESS_CYCLES, LoadState, Switch, size

MAX_GAP_S = 3.0
_MIN_SWITCHES = 5
_GULP_VA = 100.0


def join_pulses(switches: list[Switch], points: np.ndarray, mains_hz: float) -> list[Switch]:
    joined: list[Switch] = []
    at = 0
    while at < len(switches):
        train = _train(switches, at, points, MAX_GAP_S * mains_hz)
        if len(train) >= _MIN_SWITCHES:
            joined += _ends(train, len(points))
            at += len(train)
        elif len(train) > 1 and (blip := _blip(*train[:2])):
            # A lamp's electronics charge in one gulp, and then draw almost nothing until it strikes.
            if size(blip.of(points)).max() > max(_GULP_VA, 4 * size(train[0].background.mean(points))):
                joined.append(replace(train[0], running=train[1].background))
            at += 2
        else:
            joined.append(switches[at])
            at += 1
    return joined


def _blip(first: Switch, second: Switch) -> LoadState | None:
    """The few cycles between two switchings that undo each other."""
    between = first.running if first.direction == "on" else first.background
    undone = first.direction != second.direction and second.cycle - first.cycle < RESTLESS_CYCLES + 2
    return between if undone and not between.steady else None


def _train(switches: list[Switch], first: int, points: np.ndarray, max_gap: float) -> list[Switch]:
    """The switchings from `first` on that come close together, are of one shape, and rest at only two levels."""
    train: list[Switch] = []
    levels: dict[str, np.ndarray] = {}
    for at in range(first, len(switches)):
        switch = switches[at]
        sides = {"low": switch.background, "high": switch.running}
        means = {side: state.mean(points) for side, state in sides.items()}
        step = means["high"] - means["low"]
        if not train:
            pulse = step
        elif switch.cycle - train[-1].cycle > max_gap or np.vdot(pulse, step).real < 0.9 * size(pulse) * size(step):
            break
        steady = (side for side, state in sides.items() if state.steady)
        if any(size(levels.setdefault(side, means[side]) - means[side]) > 0.3 * size(step) for side in steady):
            break
        train.append(switch)
    return train


def _ends(train: list[Switch], cycles: int) -> list[Switch]:
    """Where the pulsing starts and stops. A pause that the capture's start or end cuts short is neither."""
    first, last = train[0], train[-1]
    longest = 1.2 * np.diff([switch.cycle for switch in train]).max() + 2
    pulse_starts = [switch.cycle for switch in train if switch.direction == "on"]
    # Whole periods only, so that the mean power is right.
    running = LoadState(pulse_starts[0], pulse_starts[-1], steady=False) if len(pulse_starts) > 1 else first.running
    ends = [(first, "on", first.cycle), (last, "off", cycles - last.cycle)]
    return [
        replace(end, running=running) for end, direction, rest in ends if end.direction == direction and rest > longest
    ]
