"""What a capture holds: its switching events, and each load cut out by subtracting what ran beside it."""

from dataclasses import dataclass

import numpy as np

from households.refusal import Refusal
from identification.waveform.capture import Capture
from identification.waveform.cycles import Clock, cut, follow, harmonics
from identification.waveform.load import POINTS, Event, Load, Transient
from identification.waveform.pulses import join_pulses
from identification.waveform.states import State, Switch, size, switches

STEADY_CYCLES = 10
MAX_EVENTS = 500
_SILENT_VA = 0.5
_COARSE_POINTS = 32
_SETTLING_CYCLES = 250


@dataclass(frozen=True, eq=False)
class Survey:
    """`load` is what the capture is of: the largest load that switched, or everything running if nothing did."""

    capture: Capture
    load: Load
    events: tuple[Event, ...]


@dataclass(frozen=True, eq=False)
class _Cycles:
    """Every cycle in brief, on the first phase's clock. The arrays are shaped (cycles, phases, ...)."""

    capture: Capture
    clock: Clock
    voltage_angle: np.ndarray
    points: np.ndarray
    power_w: np.ndarray

    def cut(self, signals: np.ndarray, phase: int, state: State) -> np.ndarray:
        first = state.start - self.voltage_angle[phase] / (2 * np.pi)
        return cut(signals[phase], self.clock, first, state.cycles, within=(state.start, state.stop))


def survey(capture: Capture) -> Survey:
    clock = follow(capture.voltage_v[0], capture.rate_hz / capture.mains_hz)
    # Few enough points that each is an average of samples, which is quick and steadies a noisy current.
    points = min(_COARSE_POINTS, int(clock.period / 1.5))
    voltage_v, current_a = (
        np.stack([cut(signal, clock, 0, clock.count, points=points) for signal in signals], axis=1)
        for signals in (capture.voltage_v, capture.current_a)
    )
    fundamental = harmonics(voltage_v.mean(axis=0))[:, 1]
    angle = np.angle(fundamental / fundamental[0])
    points_va = harmonics(current_a)[..., [1, 3, 5]] * np.abs(fundamental)[:, None] / 2
    cycles = _Cycles(capture, clock, angle, points_va, (voltage_v * current_a).mean(axis=2))
    flat = points_va.reshape(clock.count, -1)
    found = switches(flat, cycles.power_w.sum(axis=1), voltage_v[:, 0].std(axis=1), capture.mains_hz)
    found = join_pulses(found, flat, capture.mains_hz)
    if len(found) > MAX_EVENTS:
        raise Refusal(f"This capture has more than {MAX_EVENTS} switchings. Save a shorter part of it.")
    if events := tuple(_event(cycles, switch) for switch in found):
        apparent_va = [event.load.current_a.std() * (1.2 if event.direction == "on" else 1) for event in events]
        return Survey(capture, events[int(np.argmax(apparent_va))].load, events)
    phase = int(size(points_va).mean(axis=0).argmax())
    load = _steady(cycles, State(0, clock.count), phase)
    _check_drawing(load)
    return Survey(capture, load, ())


def _check_drawing(load: Load) -> None:
    in_step_a = size(harmonics(load.current_a.mean(axis=0))[1:8:2]) / np.sqrt(2)
    if in_step_a * load.voltage_v.std() < _SILENT_VA or in_step_a < 0.2 * load.current_a.std():
        raise Refusal("The current is silent: nothing was drawing power, or its probe was not connected.")


def _typical_window(level: np.ndarray, state: State) -> State:
    """The cycles at the level at which most of the energy is drawn: the usual one, or the pulses of a pulsing load."""
    cycles = min(STEADY_CYCLES, state.cycles)
    means = np.convolve(state.of(level), np.ones(cycles) / cycles, mode="valid")
    margin = int(len(means) > 2)  # A capture's first and last cycles are partly borrowed.
    order = margin + np.argsort(means[margin : len(means) - margin], kind="stable")
    drawn = np.cumsum(means[order])
    start = state.start + int(order[np.searchsorted(drawn, drawn[-1] / 2)])
    return State(start, start + cycles)


def _steady(cycles: _Cycles, state: State, phase: int) -> Load:
    capture = cycles.capture
    window = _typical_window(size(cycles.points[:, phase]), state)
    voltage_v, current_a = (cycles.cut(signals, phase, window) for signals in (capture.voltage_v, capture.current_a))
    return Load(voltage_v, current_a, capture.mains_hz, mean_power_w=abs(float(state.mean(cycles.power_w).sum())))


def _beside(state: State, *, before: bool) -> State:
    """The cycles of a state nearest to a switching, less the very nearest, which may hold a little of it."""
    spare = int(state.cycles > 3)
    if before:
        return State(state.start, state.stop - spare).tail(STEADY_CYCLES)
    return State(state.start + spare, state.stop).head(STEADY_CYCLES)


def _event(cycles: _Cycles, switch: Switch) -> Event:
    capture, on = cycles.capture, switch.direction == "on"
    background, running = _beside(switch.background, before=on), switch.running
    if running.steady:
        running = running.head(_SETTLING_CYCLES) if on else _beside(running, before=True)
    own = size(
        cycles.points[min(running.start, switch.cycle) : max(running.stop, switch.cycle + 1)]
        - background.mean(cycles.points)
    )
    phase = int(own.mean(axis=0).argmax())
    whole = _steady(cycles, running, phase)
    background_a = cycles.cut(capture.current_a, phase, background).mean(axis=0)

    at = _instant(cycles, switch, phase, background_a)
    shift = cycles.voltage_angle[phase] / (2 * np.pi)
    first = np.floor(at + shift) - shift - 1
    count = int(np.clip(round(cycles.clock.span[1] - first), 3, 5))
    voltage_v, current_a = (
        cut(each[phase], cycles.clock, first, count) for each in (capture.voltage_v, capture.current_a)
    )

    power_w = float((running.mean(cycles.power_w) - background.mean(cycles.power_w)).sum())
    transient = Transient(voltage_v, current_a - background_a, switch.direction)
    load = Load(whole.voltage_v, whole.current_a - background_a, capture.mains_hz, transient, abs(power_w))
    return Event(float(cycles.clock.sample_at(at) / capture.rate_hz), switch.direction, load)


def _instant(cycles: _Cycles, switch: Switch, phase: int, background_a: np.ndarray) -> float:
    """The moment, in cycles, at which the current first leaves the background or last differs from it."""
    first = switch.cycle - 1
    aligned_a = np.roll(background_a, -round(cycles.voltage_angle[phase] / (2 * np.pi) * POINTS))
    own_a = np.abs(cut(cycles.capture.current_a[phase], cycles.clock, first, 3) - aligned_a).ravel()
    moved = np.flatnonzero(own_a >= 0.25 * own_a.max())
    return first + int(moved[0 if switch.direction == "on" else -1]) / POINTS
