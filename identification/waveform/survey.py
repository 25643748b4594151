"""What a capture holds: its switching events, and each load cut out by subtracting what ran beside it."""

from dataclasses import dataclass, replace

import numpy as np

from households.refusal import Refusal
from identification.waveform.capture import Capture
from identification.waveform.cycles import Clock, cut, cycle_means, follow, harmonics
from identification.waveform.load import POINTS, Event, Load, Transient
from identification.waveform.pulses import join_pulses
from identification.waveform.states import MIN_STEP_VA, LoadState, Switch, size, switches

STEADY_CYCLES = 10
MAX_EVENTS = 500
_SILENT_VA = 0.5
_BEYOND_CHANCE = 50  # A likelihood ratio, which for four harmonics of white noise is chi-squared with a mean of 8.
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
    """Every cycle in brief, on the first phase's clock. The arrays are shaped (cycles, phases, ...).

    The current repeats every `stride` cycles, and `points` and `power_w` are averaged over that many.
    """

    capture: Capture
    clock: Clock
    voltage_angle: np.ndarray
    points: np.ndarray
    power_w: np.ndarray
    stride: int

    def cut(self, signals: np.ndarray, phase: int, state: LoadState) -> np.ndarray:
        first = state.start - self.voltage_angle[phase] / (2 * np.pi)
        return cut(signals[phase], self.clock, first, state.cycles, within=(state.start, state.stop))

    def carried_on(self, phase: int, state: LoadState, into: LoadState) -> np.ndarray:
        """The current that a state would have drawn in other cycles."""
        current_a = self.cut(self.capture.current_a, phase, state)
        stride = min(self.stride, state.cycles)
        usual_a = np.array([current_a[place::stride].mean(axis=0) for place in range(stride)])
        return usual_a[(np.arange(into.start, into.stop) - state.start) % stride]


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
    power_w, stride = (voltage_v * current_a).mean(axis=2), 1
    if _alternates(points_va.reshape(clock.count, -1)):
        points_va, power_w, stride = _paired(points_va), _paired(power_w), 2
    cycles = _Cycles(capture, clock, angle, points_va, power_w, stride)
    flat = points_va.reshape(clock.count, -1)
    found = switches(flat, cycles.power_w.sum(axis=1), voltage_v[:, 0].std(axis=1), capture.mains_hz)
    found = join_pulses(found, flat, capture.mains_hz)
    if len(found) > MAX_EVENTS:
        raise Refusal(f"This capture has more than {MAX_EVENTS} switchings. Save a shorter part of it.")
    if events := tuple(_event(cycles, switch) for switch in found):
        apparent_va = [event.load.current_a.std() * (1.2 if event.direction == "on" else 1) for event in events]
        return Survey(capture, events[int(np.argmax(apparent_va))].load, events)
    phase = int(size(points_va).mean(axis=0).argmax())
    load = _steady(cycles, LoadState(0, clock.count), phase)
    _check_drawing(load, clock.period)
    mean_w = cycle_means(capture.voltage_v * capture.current_a, clock.period).mean(axis=1).sum()
    return Survey(capture, replace(load, mean_power_w=abs(float(mean_w))), ())


def _alternates(points: np.ndarray) -> bool:
    """Whether something conducts on every other cycle, as an induction cooker does, which would hide other steps."""
    change = size(points[2:] - points[1:-1])
    swings = (change > MIN_STEP_VA) & (size(points[2:] - points[:-2]) < 0.25 * change)
    return bytes([True] * STEADY_CYCLES) in swings.tobytes()


def _paired(per_cycle: np.ndarray) -> np.ndarray:
    """Each cycle's mean with the one before. The first and last are partly borrowed, so they are left out."""
    means = (per_cycle[2:-1] + per_cycle[1:-2]) / 2
    return np.concatenate([means[:1], means[:1], means, means[-1:]])


def _check_drawing(load: Load, period: float) -> None:
    """Refuse a current that is too small, or has no more in step with the mains than noise of its length could have."""
    samples = len(load.current_a) * min(period, POINTS)
    least_share = max(0.2, np.sqrt(1 - np.exp(-_BEYOND_CHANCE / samples)))
    in_step_a = size(harmonics(load.current_a.mean(axis=0))[1:8:2]) / np.sqrt(2)
    if in_step_a * load.voltage_v.std() < _SILENT_VA or in_step_a < least_share * load.current_a.std():
        raise Refusal("The current is silent: nothing was drawing power, or its probe was not connected.")


def _typical_window(level: np.ndarray, state: LoadState) -> LoadState:
    """The cycles at the level at which most of the energy is drawn: the usual one, or the pulses of a pulsing load."""
    cycles = min(STEADY_CYCLES, state.cycles)
    means = np.convolve(state.of(level), np.ones(cycles) / cycles, mode="valid")
    margin = int(len(means) > 2)  # A capture's first and last cycles are partly borrowed.
    order = margin + np.argsort(means[margin : len(means) - margin], kind="stable")
    drawn = np.cumsum(means[order])
    start = state.start + int(order[np.searchsorted(drawn, drawn[-1] / 2)])
    return LoadState(start, start + cycles)


def _steady(cycles: _Cycles, state: LoadState, phase: int, background: LoadState | None = None) -> Load:
    capture = cycles.capture
    window = _typical_window(size(cycles.points[:, phase]), state)
    voltage_v, current_a = (cycles.cut(signals, phase, window) for signals in (capture.voltage_v, capture.current_a))
    if background:
        current_a -= cycles.carried_on(phase, background, window)
    return Load(voltage_v, current_a, capture.mains_hz)


def _settled(running: LoadState, points: np.ndarray, background: LoadState) -> LoadState:
    """From where a load that has just started first comes near to the level at which it ends."""
    last = running.tail(STEADY_CYCLES)
    own = (running.of(points) - background.mean(points)).reshape(running.cycles, -1)
    level = own[-last.cycles :].mean(axis=0)
    near = size(own) <= 1.03 * size(level)
    return LoadState(min(last.start, running.start + int(near.argmax())), running.stop)


def _beside(state: LoadState, *, before: bool) -> LoadState:
    """The cycles of a state nearest to a switching, less the very nearest, which may hold a little of it."""
    spare = int(state.cycles > 3)
    if before:
        return LoadState(state.start, state.stop - spare).tail(STEADY_CYCLES)
    return LoadState(state.start + spare, state.stop).head(STEADY_CYCLES)


def _event(cycles: _Cycles, switch: Switch) -> Event:
    capture, on = cycles.capture, switch.direction == "on"
    background, running = _beside(switch.background, before=on), switch.running
    if running.steady:
        started = running.head(_SETTLING_CYCLES)
        running = _settled(started, cycles.points, background) if on else _beside(running, before=True)
    own = size(
        cycles.points[min(running.start, switch.cycle) : max(running.stop, switch.cycle + 1)]
        - background.mean(cycles.points)
    )
    phase = int(own.mean(axis=0).argmax())

    at = _instant(cycles, switch, phase, background)
    shift = cycles.voltage_angle[phase] / (2 * np.pi)
    before = int(np.floor(at + shift)) - 1
    first = before - shift
    count = int(np.clip(round(cycles.clock.span[1] - first), 3, 5))
    voltage_v, current_a = (
        cut(each[phase], cycles.clock, first, count) for each in (capture.voltage_v, capture.current_a)
    )

    power_w = float((running.mean(cycles.power_w) - background.mean(cycles.power_w)).sum())
    background_a = cycles.carried_on(phase, background, LoadState(before, before + count))
    transient = Transient(voltage_v, current_a - background_a, switch.direction)
    load = replace(_steady(cycles, running, phase, background), transient=transient, mean_power_w=abs(power_w))
    return Event(float(cycles.clock.sample_at(at) / capture.rate_hz), switch.direction, load)


def _instant(cycles: _Cycles, switch: Switch, phase: int, background: LoadState) -> float:
    """The moment, in cycles, at which the current first leaves the background or last differs from it."""
    first = switch.cycle - 1
    background_a = cycles.carried_on(phase, background, LoadState(first, first + 4))
    aligned_a = np.roll(background_a, -round(cycles.voltage_angle[phase] / (2 * np.pi) * POINTS))[:3]
    own_a = np.abs(cut(cycles.capture.current_a[phase], cycles.clock, first, 3) - aligned_a).ravel()
    moved = np.flatnonzero(own_a >= 0.25 * own_a.max())
    return first + int(moved[0 if switch.direction == "on" else -1]) / POINTS
