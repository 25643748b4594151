"""From a recording to a capture: which channel is which, in what units, and what the probes got wrong."""

import hashlib
import re
from dataclasses import dataclass, replace

import numpy as np

from households.refusal import Question, Refusal
from identification.waveform.capture import Capture
from identification.waveform.clipping import clipped_share
from identification.waveform.cycles import NOMINAL_HZ, cycle_means, follow, sine_share
from identification.waveform.recording import Channel, Recording
from identification.waveform.sampling import evenly_sampled, is_readable

MAX_DURATION_S = 600
MAINS_V = (80.0, 500.0)
_USUAL_V = (100, 120, 230, 400)
MAX_CURRENT_A = 1000.0
# Below any mains voltage, so that a bare column of milliamps can never pass for the volts beside it.
_MAX_BARE_CURRENT_A = 75.0
_MAINS_SHARE = 0.85
_OFFSET = re.compile(r"(?<=^An offset of )(\S+) ([VA])")
LEAST_POWER_FACTOR = 0.15
"""Below this, a load's power does not show which way round its current probe was."""


@dataclass(frozen=True)
class Hints:
    """What a file may be unable to say. A scale multiplies the file's numbers to give volts or amperes."""

    rate_hz: float | None = None
    voltage_scale: float | None = None
    current_scale: float | None = None

    def __post_init__(self) -> None:
        for name, value in (("rate", self.rate_hz), ("scale", self.voltage_scale), ("scale", self.current_scale)):
            if value is not None and not 1e-12 < abs(value) < 1e12:
                raise Refusal(f"A {name} of {value:g} is not possible.")


NO_HINTS = Hints()


def clean(recording: Recording, hints: Hints = NO_HINTS, *, turn_probes: bool = True) -> Capture:
    signals, file_rate_hz, notes = evenly_sampled(recording)
    if not any(np.ptp(each.values) for each in signals):
        raise Refusal("This capture is silent: neither channel changes. Check that the probes were connected.")
    rate_hz, nominal_hz, shares = _find_mains(signals, file_rate_hz, hints.rate_hz)
    period = rate_hz / nominal_hz
    if file_rate_hz and hints.rate_hz and abs(file_rate_hz / hints.rate_hz - 1) > 0.01:
        notes.append(
            f"The file's rate, {file_rate_hz:,.0f} Hz, is not the one given; {rate_hz:,.0f} Hz fits the mains."
        )
    voltages, currents = _assign(signals, shares, hints, notes)
    voltage_scale, current_scale = _scales(voltages, currents, recording, hints)
    for quantity, channels in (("voltage", voltages), ("current", currents)):
        share = max(clipped_share(each.values, period) for each in channels)
        if share > 0.5:
            raise Refusal(f"The {quantity} is clipped: its peaks are cut off. Record it again on a wider range.")
        if share:
            notes.append(f"The {quantity} is clipped for a moment, so its highest peak reads low.")
    voltage_v = np.array([each.values * (voltage_scale or each.factor) for each in voltages])
    current_a = np.array([each.values * (current_scale or each.factor) for each in currents])
    period = follow(voltage_v[0], period).period
    notes += _remove_offset(voltage_v, period, "voltage", "V") + _remove_offset(current_a, period, "current", "A")
    notes += _turn_probes(voltage_v, current_a, period) if turn_probes else []
    # As they were given: for audio, that may be the value of one count.
    scales = (
        hints.voltage_scale or voltage_scale or voltages[0].factor,
        hints.current_scale or current_scale or currents[0].factor,
    )
    origin = hashlib.sha256(np.array([each.values for each in signals]).tobytes()).hexdigest()
    return Capture(voltage_v, current_a, rate_hz, rate_hz / period, tuple(notes), scales, origin)


def rescaled(capture: Capture, hints: Hints) -> Capture:
    """The capture as the multipliers in `hints` would have given it."""
    scales = capture.scales or (1, 1)
    wanted = (hints.voltage_scale or scales[0], hints.current_scale or scales[1])
    by = {"V": wanted[0] / scales[0], "A": wanted[1] / scales[1]}
    voltage_v, current_a = capture.voltage_v * by["V"], capture.current_a * by["A"]
    if not MAINS_V[0] <= (rms_v := voltage_v[0].std()) <= MAINS_V[1]:
        raise Refusal(f"That multiplier makes the voltage {rms_v:,.4g} V, which is not mains.")
    if (rms_a := current_a.std(axis=1).max()) > MAX_CURRENT_A:
        raise Refusal(f"That multiplier makes the current {rms_a:,.0f} A. Wattward reads up to {MAX_CURRENT_A:,.0f} A.")
    notes = [
        _OFFSET.sub(lambda offset: f"{float(offset[1]) * by[offset[2]]:.3g} {offset[2]}", note)
        for note in capture.corrections
    ]
    if by["V"] * by["A"] < 0:  # Turning a probe that was turned already puts it back as the file has it.
        turned = _turn_probes(voltage_v, current_a, capture.rate_hz / capture.mains_hz)
        notes = [note for note in notes + turned if (note in notes) != (note in turned)]
    return replace(capture, voltage_v=voltage_v, current_a=current_a, corrections=tuple(notes), scales=wanted)


def _find_mains(
    signals: list[Channel], file_rate_hz: float | None, given_rate_hz: float | None
) -> tuple[float, float, list[float]]:
    """The rate, the nominal frequency, and how nearly each channel is a steady sine of that frequency."""
    samples = len(signals[0].values)
    stated = [rate for rate in (file_rate_hz, given_rate_hz) if rate]
    if not stated:
        raise Question(
            "This file has no sample rate and no usable column of times. How many samples has it a second?", "rate"
        )
    rates_hz = [rate for rate in stated if is_readable(rate)]
    if not rates_hz:
        raise Refusal(
            f"This capture has {float(f'{stated[-1]:.6g}'):,.12g} samples a second. Wattward reads 2,000 to 250,000."
        )
    for rate_hz in rates_hz:
        if samples > MAX_DURATION_S * rate_hz:
            raise Refusal(f"This capture is longer than {MAX_DURATION_S // 60} minutes. Save a shorter part of it.")
        fits = {hz: [sine_share(each.values, rate_hz / hz) for each in signals] for hz in NOMINAL_HZ}
        nominal_hz = max(fits, key=lambda hz: max(fits[hz]))
        if samples < 0.98 * rate_hz / nominal_hz - 1:
            raise Refusal("This capture is shorter than one cycle of the mains.")
        if max(fits[nominal_hz]) >= _MAINS_SHARE:
            return rate_hz, nominal_hz, fits[nominal_hz]
    raise Refusal(
        f"This is not mains: at {rates_hz[-1]:,.0f} samples a second, no channel is a steady 50 or 60 Hz wave. "
        "Check the rate and the voltage probe."
    )


def _assign(
    signals: list[Channel], shares: list[float], hints: Hints, notes: list[str]
) -> tuple[list[Channel], list[Channel]]:
    share = dict(zip(signals, shares, strict=True))
    voltages, currents = ([each for each in signals if each.role == role] for role in ("voltage", "current"))
    unnamed = [each for each in signals if not each.role]
    if currents and not voltages:
        voltages = unnamed
    elif len(voltages) == len(unnamed) and not currents:
        currents = unnamed
    elif not currents:  # No headings, or an oscilloscope's, which has every channel in volts.
        if len(signals) not in (2, 6) and len(live := [each for each in signals if _is_live(each.values)]) > 1:
            signals = live
        ranked = sorted(signals, key=lambda each: _voltage_rank(each, share, hints), reverse=True)
        voltages = [each for each in signals if each in ranked[: len(signals) // 2]]
        currents = [each for each in signals if each not in voltages]
        places = ", ".join(str(list(share).index(each) + 1) for each in voltages)
        notes.append(f"The voltage was found in channel{'s' * (len(voltages) > 1)} {places}.")
    elif len(voltages) == len(currents) == 1 and _headed_backwards(voltages[0], currents[0], share, hints):
        voltages, currents = currents, voltages
        notes.append("The columns of voltage and current were under each other's headings, and were swapped.")
    if len(voltages) in (3, 4) and len(currents) in (3, 4):  # An analyser's fourth channel is the neutral.
        voltages, currents = (sorted(group[:3], key=lambda each: each.name) for group in (voltages, currents))
    if len(voltages) != len(currents) or len(voltages) > 3:
        raise Refusal("The channels do not pair up. Keep one voltage and one current a phase, and head them so.")
    pairs = [(v, i) for v, i in zip(voltages, currents, strict=True) if share[v] >= _MAINS_SHARE]
    if not pairs:
        raise Refusal("The voltage is silent or is not mains. Check its probe, and that its column is headed rightly.")
    if len(pairs) < len(voltages):
        notes.append("A phase with no mains voltage was left out.")
    return [v for v, _ in pairs], [i for _, i in pairs]


def _is_live(values: np.ndarray) -> bool:
    """An input with nothing plugged in is flat, or is noise, whose steps have twice the variance of its values."""
    return bool(np.diff(values).var() < 1.6 * values.var())


def _headed_backwards(voltage: Channel, current: Channel, share: dict[Channel, float], hints: Hints) -> bool:
    """Whether the "current" is the mains in volts, beside a "voltage" that could be amperes."""
    plain = hints.voltage_scale is hints.current_scale is None and voltage.factor == current.factor == 1
    pure = share[current] >= max(_MAINS_SHARE, share[voltage] - 0.01)
    rms = current.values.std()
    mains = _is_usual(rms) or (MAINS_V[0] <= rms <= MAINS_V[1] and share[voltage] < share[current] - 0.01)
    return bool(plain and pure and mains and voltage.values.std() < _MAX_BARE_CURRENT_A)


def _is_usual(rms_v: float) -> bool:
    return any(abs(rms_v / nominal_v - 1) <= 0.1 for nominal_v in _USUAL_V)


def _voltage_rank(candidate: Channel, share: dict[Channel, float], hints: Hints) -> tuple[float, ...]:
    """A heater's current is as clean a sine as the voltage, so size decides between sines.

    A sound card gives both channels about one size. Of two that the scale would make mains, the purer is the voltage,
    or else the one that comes to a usual mains voltage.
    """
    rms = float(candidate.values.std())
    rms_v = rms * abs(hints.voltage_scale or 0)
    fits = MAINS_V[0] <= rms_v <= MAINS_V[1]
    pure = fits and share[candidate] > max(share.values()) - 0.01
    return share[candidate] >= _MAINS_SHARE, fits, pure, _is_usual(rms_v), rms * candidate.factor


def _scales(
    voltages: list[Channel], currents: list[Channel], recording: Recording, hints: Hints
) -> tuple[float | None, float | None]:
    """The multipliers that replace the headings' units. None leaves a heading's unit in force."""
    voltage_scale, current_scale = recording.scales or (None, None)
    voltage_scale, current_scale = hints.voltage_scale or voltage_scale, hints.current_scale or current_scale
    rms_v = float(voltages[0].values.std()) * abs(voltage_scale or voltages[0].factor)
    counts = recording.full_scale
    if counts and voltage_scale and current_scale and MAINS_V[0] <= rms_v * counts <= MAINS_V[1]:
        voltage_scale, current_scale, rms_v = voltage_scale * counts, current_scale * counts, rms_v * counts
    if not MAINS_V[0] <= rms_v <= MAINS_V[1]:
        if not any(np.ptp(each.values) for each in currents):
            raise Refusal("One channel is silent. Check that both probes were connected.")
        raise Question(
            f"The voltage reads {rms_v:.4g}, which is not mains in volts. What turns the file's numbers into volts? "
            "The current will need its multiplier too.",
            "voltage-scale",
        )
    rms_a = max(float(each.values.std()) * abs(current_scale or each.factor) for each in currents)
    first = currents[0]
    in_volts = first.unit == "voltage" and voltages[0].unit != "current"  # Not merely under the other's heading.
    raw = in_volts or voltage_scale not in (None, 1) or not (first.values != first.values.round()).any()
    stated = current_scale is not None or first.unit == "current"
    if rms_a > (MAX_CURRENT_A if stated else _MAX_BARE_CURRENT_A) or (rms_a and raw and not stated):
        raise Question("The current is not in amperes. What turns the file's numbers into amperes?", "current-scale")
    return voltage_scale, current_scale


def _remove_offset(phases: np.ndarray, period: float, quantity: str, unit: str) -> list[str]:
    """The median over cycles is taken, because an inrush has a mean of its own."""
    offsets = np.median(cycle_means(phases, period), axis=1)
    phases -= offsets[:, None]
    largest = offsets[np.abs(offsets).argmax()]
    return [f"An offset of {largest:.3g} {unit} was taken off the {quantity}."] * bool(
        abs(largest) > 0.01 * phases.std()
    )


def _turn_probes(voltage_v: np.ndarray, current_a: np.ndarray, period: float) -> list[str]:
    power_w = cycle_means(voltage_v * current_a, period).mean(axis=1)
    # Cycle by cycle, so that the time for which a load is off does not lower its power factor.
    apparent_va = voltage_v.std(axis=1) * np.sqrt(cycle_means(current_a**2, period)).mean(axis=1)
    # A capacitor between two lines sends power back on one of them, at a power factor of up to a half.
    loaded = apparent_va > 0.05 * apparent_va.max()
    backwards = (power_w < -0.6 * apparent_va) & loaded
    # A probe's own phase error can give a bare coil or capacitor a slightly negative power.
    rest_w = power_w if (power_w < 0).all() else np.where(backwards, -power_w, power_w)
    # The median, so that one phase's error does not turn the others.
    if loaded.any() and np.median(rest_w[loaded] / apparent_va[loaded]) < -LEAST_POWER_FACTOR:
        backwards[:] = True
    current_a[backwards] *= -1
    which = "" if backwards.all() else f" of phase {' and '.join('ABC'[at] for at in np.flatnonzero(backwards))}"
    return [f"The current probe{which} was on backwards, so its sign was turned."] * bool(backwards.any())
