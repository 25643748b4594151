"""Putting a recording's samples on an even grid of time."""

from dataclasses import replace

import numpy as np

from households.refusal import Refusal
from identification.waveform.recording import Channel, Recording

MIN_RATE_HZ, MAX_RATE_HZ = 2_000, 250_000
_CLOCK_ERROR = 0.001
_ROUNDING_OF_A_STEP = 0.026
_LONGEST_BARE_STEP_S = 0.01
MIN_SAMPLES = 30
_MAX_MISSING_SHARE = 0.02
_MAX_MISSING_RUN = 5


def is_readable(rate_hz: float, error: float = _CLOCK_ERROR) -> bool:
    """Whether a rate is within the limits, allowing for a relative error in it."""
    return MIN_RATE_HZ * (1 - error) <= rate_hz <= MAX_RATE_HZ * (1 + error)


def evenly_sampled(recording: Recording) -> tuple[list[Channel], float | None, list[str]]:
    """The channels other than time, without holes; the rate that the file gives, if any; and what was corrected."""
    channels = [each for each in recording.channels if each.role != "other"]
    if len(channels) < 2:
        raise Refusal("This file has no waveforms of voltage and current. Readings of power are imported instead.")
    if any((np.isfinite(each.values) & (np.abs(each.values) > 1e20)).any() for each in channels):
        raise Refusal("This capture holds numbers too large to be measurements.")
    counters = [each for each in channels if each.role in ("time", "index") or (not each.role and _counts_up(each))]
    signals = [each for each in channels if each not in counters]
    if len(signals) < 2:
        raise Refusal("Only one signal in this file is a column of plain numbers. A capture needs voltage and current.")
    known = np.array([np.isfinite(each.values) for each in signals])
    rows = np.asarray(known.any(axis=0))
    # One channel may start or end a little before another, and a row of totals has a word in one of its cells.
    complete = np.logical_and.reduce([np.isfinite(each.values) for each in channels])
    for end in (slice(None), slice(None, None, -1)):
        if (ragged := complete[end].argmax()) <= max(2, _MAX_MISSING_SHARE * len(rows)):
            rows[end][:ragged] = False
    if rows.sum() < MIN_SAMPLES:
        raise Refusal("This capture is shorter than one cycle of the mains.")
    if not rows.all():
        signals = [replace(each, values=each.values[rows]) for each in signals]
    notes = []
    if missing := int((~known[:, rows]).sum()):
        signals = [_filled(each) for each in signals]
        notes.append(f"{missing} missing value{'s were' if missing > 1 else ' was'} filled in from either side.")
    rate_hz = recording.rate_hz
    for counter in counters:
        if counter.role != "index" and (timed := _timed(counter, rows, signals)):
            if is_readable(timed[1]):
                return timed[0], timed[1], notes + timed[2]
            rate_hz = rate_hz or timed[1]
    return signals, rate_hz, notes


def _counts_up(candidate: Channel) -> bool:
    values = candidate.values[:: max(1, len(candidate.values) // 499)]
    steps = np.diff(values[np.isfinite(values)])
    forward, back = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(forward, back) > 0.2 * len(steps) and min(forward, back) <= 0.01 * len(steps))


def _filled(signal: Channel) -> Channel:
    known = np.flatnonzero(np.isfinite(signal.values))
    missing = len(signal.values) - len(known)
    longest = np.diff(np.r_[-1, known, len(signal.values)]).max() - 1
    if missing > max(1, _MAX_MISSING_SHARE * len(signal.values)) or longest > _MAX_MISSING_RUN:
        first = int(np.isfinite(signal.values).argmin()) + 1
        raise Refusal(f"{missing:,} values are missing or are not numbers, starting at sample {first:,}.")
    return replace(signal, values=np.interp(np.arange(len(signal.values)), known, signal.values[known]))


def _timed(time: Channel, rows: np.ndarray, signals: list[Channel]) -> tuple[list[Channel], float, list[str]] | None:
    """Nothing, if the column cannot be the time of a capture: a row number, or stamps too coarse to give a rate."""
    stamps = _filled(replace(time, values=time.values[rows])).values
    notes = []
    if (np.diff(stamps) < 0).any():
        order = np.argsort(stamps, kind="stable")
        stamps, signals = stamps[order], [replace(each, values=each.values[order]) for each in signals]
        notes.append("The rows were put in order of time.")
    steps = np.diff(stamps)
    ticks = steps[steps > 0]
    if len(ticks) < 20:
        return None
    step = (stamps[-1] - stamps[0]) / len(steps)
    tick = float(np.median(ticks[:: max(1, len(ticks) // 999)]))
    # The allowed rates span less than a factor of 1,000, so only one unit can fit.
    units_s = [time.factor] if time.unit == "time" else [1, 1e-3, 1e-6, 1e-9]
    unit_s = next((unit for unit in units_s if is_readable(1 / (min(step, tick) * unit), _ROUNDING_OF_A_STEP)), None)
    if unit_s is None:
        in_seconds = time.unit == "time" or step < _LONGEST_BARE_STEP_S
        return (signals, 1 / (step * time.factor), notes) if in_seconds else None
    if (
        ticks.max() <= 2.5 * tick
        and np.abs(stamps - np.linspace(stamps[0], stamps[-1], len(stamps))).max() <= 1.1 * tick
    ):
        return signals, 1 / (step * unit_s), notes
    if ticks.max() > (_MAX_MISSING_RUN + 1.5) * tick:
        at_s = (stamps[steps.argmax()] - stamps[0]) * unit_s
        raise Refusal(
            f"The recording stops for {ticks.max() * unit_s * 1000:.3g} ms, {at_s:.3f} s in. Save each part apart."
        )
    if is_readable(1 / (tick * unit_s), _ROUNDING_OF_A_STEP) and is_readable(1 / (step * unit_s)):
        tick = float(np.clip(tick, 1 / (MAX_RATE_HZ * unit_s), 1 / (MIN_RATE_HZ * unit_s)))
    grid = np.arange(stamps[0], stamps[-1], tick)
    signals = [replace(each, values=np.interp(grid, stamps, each.values)) for each in signals]
    return signals, 1 / (tick * unit_s), [*notes, "The samples were unevenly spaced, and were evened out."]
