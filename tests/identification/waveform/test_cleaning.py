import numpy as np
import pytest

from households.refusal import Question, Refusal
from identification.waveform.cleaning import Hints, clean
from identification.waveform.recording import Recording, channel
from identification.waveform.simulation import Run, simulate
from identification.waveform.survey import survey

_, VOLTAGE_V, CURRENT_A = simulate([Run("heater")], duration_s=0.4).T
NOISE = np.random.default_rng(0).normal(size=len(VOLTAGE_V))


def read(*signals, rate_hz=6400, headings=None, **hints):
    channels = tuple(map(channel, signals, headings or [""] * len(signals)))
    return survey(clean(Recording(channels, rate_hz), Hints(**hints)))


@pytest.mark.parametrize("rate_hz", [2000, 3125, 44100, 250000])
@pytest.mark.parametrize("mains_hz", [49.6, 50, 60, 60.4])
@pytest.mark.parametrize("cycles", [1, 1.4, 2, 25])
def test_power_and_mains_frequency_come_out_at_any_rate_and_length(rate_hz, mains_hz, cycles):
    rows = simulate([Run("fridge")], duration_s=cycles / mains_hz, rate_hz=rate_hz, mains_hz=mains_hz, seed=rate_hz)
    found = read(rows[:, 2], rows[:, 1], rate_hz=rate_hz)
    assert found.capture.mains_hz == pytest.approx(mains_hz, abs=0.02 if cycles > 2 else 0.5)
    assert found.load.power_w == pytest.approx(130, rel=0.03)
    assert found.load.voltage_v[:, 0] == pytest.approx(0, abs=10)
    assert found.events == ()


def test_offsets_and_a_reversed_probe_are_corrected_and_named():
    found = read(0.4 - CURRENT_A, VOLTAGE_V + 12)
    assert found.capture.current_a[0] == pytest.approx(CURRENT_A, abs=0.01)
    assert found.capture.corrections == (
        "The voltage was found in channel 2.",
        "An offset of 12 V was taken off the voltage.",
        "An offset of 0.4 A was taken off the current.",
        "The current probe was on backwards, so its sign was turned.",
    )


def test_a_clean_capture_needs_no_correction():
    assert read(VOLTAGE_V, CURRENT_A, headings=["voltage", "current"]).capture.corrections == ()


def test_three_phases_are_paired_and_one_reversed_probe_is_turned_alone():
    voltages = [np.roll(VOLTAGE_V, shift) for shift in (0, 43, 85)]
    currents = [sign * np.roll(CURRENT_A, shift) for sign, shift in ((1, 0), (-1, 43), (1, 85))]
    found = read(*[signal for pair in zip(voltages, currents, strict=True) for signal in pair])
    assert found.load.power_w == pytest.approx(3600, rel=0.02)
    assert "phase B was on backwards" in found.capture.corrections[-1]


def test_headed_phases_are_paired_by_name_and_a_neutral_is_left_out():
    voltages, currents = ([np.roll(signal, shift) for shift in (0, 43, 85)] for signal in (VOLTAGE_V, CURRENT_A))
    found = read(*voltages, *currents[::-1], sum(currents), headings=["U1", "U2", "U3", "I3", "I2", "I1", "IN"])
    assert found.load.power_w == pytest.approx(3600, rel=0.02)


@pytest.mark.parametrize(
    ("voltage", "current", "headings", "scales"),
    [
        (VOLTAGE_V / 200, CURRENT_A / 10, ["CH1 (Volt)", "CH2 (Volt)"], (200, 10)),
        ((VOLTAGE_V * 20).round(), (CURRENT_A * 40).round(), None, (1 / 20, 1 / 40)),
    ],
    ids=["oscilloscope", "counts"],
)
def test_probe_volts_and_counts_ask_for_each_scale(voltage, current, headings, scales):
    with pytest.raises(Question, match="Give --voltage-scale"):
        read(voltage, current, headings=headings)
    with pytest.raises(Question, match="Give --current-scale"):
        read(voltage, current, headings=headings, voltage_scale=scales[0])
    for order in (1, -1):
        found = read(*[voltage, current][::order], headings=headings, voltage_scale=scales[0], current_scale=scales[1])
        assert found.load.power_w == pytest.approx(1200, rel=0.02)


def test_unheaded_milliamps_are_asked_about_and_not_taken_for_volts():
    _, voltage_v, current_a = simulate([Run("incandescent light bulb")], duration_s=0.2).T
    with pytest.raises(Question):
        read(voltage_v, current_a * 1000)
    assert read(voltage_v, current_a * 1000, voltage_scale=1, current_scale=0.001).load.power_w == pytest.approx(
        60, rel=0.02
    )


@pytest.mark.parametrize(
    ("voltage", "current", "cause"),
    [
        (VOLTAGE_V, CURRENT_A.clip(-6.5, 6.5), "current is clipped"),
        (VOLTAGE_V, CURRENT_A.clip(max=5), "current is clipped"),
        (VOLTAGE_V, CURRENT_A.clip(-1, 1), "current is clipped"),
        (VOLTAGE_V, CURRENT_A.clip(-5.5, 5.5) + 0.02 * NOISE, "current is clipped"),
        (VOLTAGE_V, CURRENT_A.clip(-3, 3) + 0.02 * NOISE + 1, "current is clipped"),
        (VOLTAGE_V.clip(-280, 280), CURRENT_A, "voltage is clipped"),
        (VOLTAGE_V, 0 * NOISE, "current is silent"),
        (VOLTAGE_V, 0.05 * NOISE, "current is silent"),
        (0 * NOISE, 0 * NOISE, "silent"),
        (0 * NOISE, CURRENT_A, "is silent"),
        (200 * NOISE, NOISE[::-1], "not mains"),
        (np.tile(VOLTAGE_V[::8], 8), np.tile(CURRENT_A[::8], 8), "not mains"),
        (VOLTAGE_V[:80], CURRENT_A[:80], "shorter than one cycle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("headings", [None, ["voltage", "current"]], ids=["bare", "headed"])
def test_a_spoilt_capture_is_told_so(voltage, current, cause, headings):
    with pytest.raises(Refusal, match=cause):
        read(voltage, current, headings=headings)


@pytest.mark.parametrize("current", [CURRENT_A.round(), CURRENT_A.clip(min=0)], ids=["coarse", "half-wave"])
def test_a_flat_stretch_is_not_always_clipping(current):
    assert read(VOLTAGE_V, current, headings=["V", "I (A)"]).load.power_w > 550


@pytest.mark.parametrize(
    "current",
    [
        CURRENT_A.clip(min=0) - 2.3 + 0.02 * NOISE,
        5 * np.sign(VOLTAGE_V) * (np.abs(VOLTAGE_V) > 200) + 0.02 * NOISE,
        (CURRENT_A / 2.15).round() * 2.15,
    ],
    ids=["half-wave through a clamp", "constant-current driver", "seven levels"],
)
def test_a_level_stretch_is_not_always_a_saturated_probe(current):
    assert not any("clipped" in note for note in read(VOLTAGE_V, current, headings=["V", "I (A)"]).capture.corrections)


def test_a_clipped_inrush_is_noted_and_the_load_still_measured():
    _, voltage_v, current_a = simulate([Run("vacuum", 0.3)]).T
    found = read(voltage_v, current_a.clip(-9, 9))
    assert found.load.power_w == pytest.approx(800, rel=0.03)
    assert "clipped for a moment" in found.capture.corrections[-1]


@pytest.mark.parametrize("rate_hz", [1000, 1e6, -6400])
def test_a_rate_out_of_range_is_refused(rate_hz):
    with pytest.raises(Refusal, match="2,000 to 250,000"):
        read(VOLTAGE_V, CURRENT_A, rate_hz=rate_hz)


def test_a_capacitor_seen_through_a_probes_phase_error_is_not_turned_into_a_coil():
    found = read(VOLTAGE_V, np.roll(VOLTAGE_V, -33) / 100, headings=["voltage", "current"])
    assert found.capture.corrections == ()
    assert found.load.power_w > 0


@pytest.mark.parametrize(("height", "third"), [(0.65, 0), (0.52, 0.2)], ids=["heater", "vacuum"])
def test_a_sound_cards_louder_channel_need_not_be_the_voltage(height, third):
    angle = 2 * np.pi * np.arange(1280) / 128
    channels = channel(height * (np.sin(angle) + third * np.sin(3 * angle))), channel(0.5 * np.sin(angle))
    capture = clean(Recording(channels, 6400), Hints(voltage_scale=650, current_scale=10))
    assert capture.voltage_v.std() == pytest.approx(229.8, abs=0.1)


def test_a_current_that_starts_at_exactly_zero_is_still_in_amperes():
    found = read(VOLTAGE_V, CURRENT_A * (np.arange(len(CURRENT_A)) > 2100))
    assert found.load.power_w == pytest.approx(1200, rel=0.02)


@pytest.mark.parametrize("lags_deg", [(0, 0, 0), (51, 55, 51)], ids=["resistors", "motor"])
def test_three_reversed_probes_are_turned_though_the_load_is_mostly_off(lags_deg):
    angle = 2 * np.pi * (np.arange(2560) / 128 - np.arange(3)[:, None] / 3)
    currents = -4 * np.sin(angle - np.radians(lags_deg)[:, None]) * (np.arange(2560) < 900) + 0.01 * NOISE
    found = read(*(325 * np.sin(angle)), *currents)
    assert found.load.power_w == pytest.approx(650 * np.cos(np.radians(lags_deg)).sum(), rel=0.01)
    assert found.capture.corrections[-1] == "The current probe was on backwards, so its sign was turned."


def test_one_phases_error_does_not_turn_a_bank_of_capacitors_into_coils():
    angle = 2 * np.pi * (np.arange(2560) / 128 - np.arange(3)[:, None] / 3)
    currents = 4 * np.sin(angle + np.radians([91, 124, 91])[:, None]) + 0.01 * NOISE
    assert not any("backwards" in each for each in read(*(325 * np.sin(angle)), *currents).capture.corrections)


def test_flat_topped_mains_on_eight_bits_is_not_clipped():
    angle = 2 * np.pi * np.arange(1280) / 128.03
    counts = (112 * (np.sin(angle) + 0.035 * np.sin(3 * angle) - 0.03 * np.sin(5 * angle))).round()
    assert read(counts * 3, counts / 20).load.power_w == pytest.approx(np.mean(counts**2) * 0.15, rel=0.01)


@pytest.mark.parametrize("start", [0, 37, 90])
def test_the_power_of_two_unlike_cycles_is_their_mean(start):
    voltage_v, current_a = VOLTAGE_V[start : start + 256], CURRENT_A[start : start + 256] * np.repeat([1, 0.3], 128)
    assert read(voltage_v, current_a).load.power_w == pytest.approx(np.mean(voltage_v * current_a), rel=0.01)


@pytest.mark.parametrize(("rate_hz", "cycles"), [(2000, 1.1), (2000, 5), (2000, 25), (6400, 2), (250_000, 2)])
def test_noise_is_silence_however_few_its_samples(rate_hz, cycles):
    for seed in range(30):
        _, voltage_v, noise_a = simulate([], duration_s=cycles / 50, rate_hz=rate_hz, seed=seed).T
        with pytest.raises(Refusal, match="current is silent"):
            read(voltage_v, 300 * noise_a, rate_hz=rate_hz, headings=["V", "I (A)"])


@pytest.mark.parametrize(("rate_hz", "cycles"), [(2000, 2), (6400, 1.1)])
def test_a_short_capture_of_narrow_pulses_is_not_noise(rate_hz, cycles):
    _, voltage_v, current_a = simulate([Run("laptop")], duration_s=cycles / 50, rate_hz=rate_hz).T
    assert read(voltage_v, current_a, rate_hz=rate_hz).load.power_w == pytest.approx(45, rel=0.05)
