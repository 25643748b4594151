from dataclasses import replace

import numpy as np
import pytest

from identification.waveform import plots, stored
from identification.waveform.capture import Capture
from identification.waveform.shapes import fryze
from identification.waveform.signature import COLUMNS, signature
from identification.waveform.simulation import APPLIANCES, Run, simulate
from identification.waveform.survey import survey


def capture_of(*runs, rate_hz=6400, mains_hz=50, **options):
    rows = simulate(runs, rate_hz=rate_hz, mains_hz=mains_hz, **options)
    return Capture(rows[None, :, 1], rows[None, :, 2], rate_hz, mains_hz)


def assert_events(found, *expected, rel=0.05):
    assert [(event.at_s, event.direction, event.load.power_w) for event in found.events] == [
        (pytest.approx(at_s, abs=0.015), direction, pytest.approx(power_w, rel=rel))
        for at_s, direction, power_w in expected
    ]


@pytest.mark.parametrize("name", APPLIANCES)
@pytest.mark.parametrize(("rate_hz", "mains_hz"), [(6400, 50), (4000, 59.9), (30000, 60.05)])
def test_an_appliance_switches_on_once_and_off_once_whatever_its_inrush(name, rate_hz, mains_hz):
    found = survey(capture_of(Run(name, 0.313, 1.707), rate_hz=rate_hz, mains_hz=mains_hz))
    power_w = APPLIANCES[name].power_w
    assert_events(found, (0.313, "on", power_w), (1.707, "off", power_w))


@pytest.mark.parametrize("name", ["laptop", "fan", "fridge", "vacuum", "kettle"])
@pytest.mark.parametrize("beside", ["heater", "microwave", "laptop"])
def test_a_load_is_cut_out_from_beside_another(name, beside):
    alone = survey(capture_of(Run(name))).load
    found = survey(capture_of(Run(beside), Run(name, 0.5), mains_hz=50.07))
    assert_events(found, (0.5, "on", alone.power_w))
    assert found.load.current_a.mean(axis=0) == pytest.approx(
        alone.current_a.mean(axis=0), abs=0.05 * alone.current_a.max()
    )


def test_overlapping_runs_give_each_switching_its_own_load():
    found = survey(capture_of(Run("heater", 0.3, 1.5), Run("laptop", 0.8, 2.7), Run("vacuum", 1.9), duration_s=3))
    assert_events(found, (0.3, "on", 1200), (0.8, "on", 45), (1.5, "off", 1200), (1.9, "on", 800), (2.7, "off", 45))


@pytest.mark.parametrize("first", ["fan", "heater"])
def test_a_load_that_stops_just_after_another_starts_is_not_that_ones_inrush(first):
    found = survey(capture_of(Run("microwave"), Run(first, 0.3, 1.5), Run("fridge", 0.7), duration_s=2.5))
    power_w = APPLIANCES[first].power_w
    assert_events(found, (0.3, "on", power_w), (0.7, "on", 130), (1.5, "off", power_w))


def test_a_short_run_is_seen_to_end_though_the_background_has_drifted():
    capture = capture_of(Run("fridge"), Run("heater", 0.3, 1.3))
    drift_a = capture.voltage_v / 230**2 * np.linspace(0, 30, 12800)
    found = survey(replace(capture, current_a=capture.current_a + drift_a))
    assert_events(found, (0.3, "on", 1200), (1.3, "off", 1200))


def test_a_small_loads_inrush_does_not_hide_it_beside_a_large_one():
    capture = capture_of(Run("vacuum"))
    since_s = np.arange(12800) / 6400 - 0.5
    own_a = capture.voltage_v / 230**2 * 40 * (1 + 4 * np.exp(-np.abs(since_s) / 0.09)) * (since_s > 0)
    assert_events(survey(replace(capture, current_a=capture.current_a + own_a)), (0.5, "on", 40))


def test_a_slow_motor_is_measured_once_it_has_settled():
    capture = capture_of(Run("heater", 0.2))
    surge = 1 + np.exp(-np.maximum(np.arange(12800) / 6400 - 0.2, 0) / 0.5)
    assert_events(survey(replace(capture, current_a=capture.current_a * surge)), (0.2, "on", 1200), rel=0.06)


def test_a_laptop_that_works_harder_for_a_while_has_not_switched():
    capture = capture_of(Run("laptop"))
    effort = np.where(np.arange(12800) // 3200 == 2, 1.4, 1)
    found = survey(replace(capture, current_a=capture.current_a * effort))
    assert (found.events, found.load.power_w) == ((), pytest.approx(45 * 1.1, rel=0.02))


def test_a_load_is_cut_out_from_beside_one_that_conducts_on_alternate_cycles():
    found = survey(capture_of(*pulses(0.02, 0.04, -0.013, 2), Run("incandescent light bulb", 0.5, 1.5)))
    assert [(event.at_s, event.direction, event.load.power_w) for event in found.events] == [
        (pytest.approx(at_s, abs=0.03), direction, pytest.approx(60, abs=6))
        for at_s, direction in ((0.5, "on"), (1.5, "off"))
    ]
    assert found.load.current_a.std() == pytest.approx(60 / 230, rel=0.2)


def test_a_motor_that_starts_in_two_stages_is_one_load():
    found = survey(capture_of(Run("fridge", 0.3), Run("vacuum", 0.3, 0.8)))
    assert_events(found, (0.3, "on", 130))


def pulses(on_s, period_s, start_s, stop_s):
    return [Run("heater", at, at + on_s) for at in np.arange(start_s, stop_s - 1e-6, period_s)]


@pytest.mark.parametrize(
    ("on_s", "period_s"), [(0.02, 0.04), (0.02, 0.1), (0.06, 0.12), (0.1, 0.2), (0.04, 0.4), (0.5, 1)]
)
@pytest.mark.parametrize("beside", [[], [Run("fridge")]], ids=["alone", "beside a fridge"])
def test_a_pulsing_load_is_one_load(on_s, period_s, beside):
    mean_w = 1200 * on_s / period_s
    throughout = survey(capture_of(*beside, *pulses(on_s, period_s, -period_s * 0.7, 6), duration_s=6))
    assert throughout.events == ()
    assert throughout.load.power_w == pytest.approx(mean_w + 130 * len(beside), rel=0.05)
    train = pulses(on_s, period_s, 2, 6)
    found = survey(capture_of(*beside, *train, duration_s=8))
    assert_events(found, (2, "on", mean_w), (train[-1].off_s, "off", mean_w), rel=0.2)


def test_a_sag_in_the_voltage_is_no_switching():
    capture = capture_of(Run("kettle"))
    sag = np.where(np.arange(12800) > 6000, 0.96, 1)
    assert survey(replace(capture, voltage_v=capture.voltage_v * sag, current_a=capture.current_a * sag)).events == ()


def test_cycles_stay_aligned_through_minutes_of_drifting_mains():
    time_s = np.arange(120 * 2000) / 2000
    angle = 2 * np.pi * np.cumsum(50 + 0.2 * np.sin(time_s / 9)) / 2000
    current_a = 3 * np.sin(angle - 0.5) + np.sin(angle) * (time_s > 100)
    found = survey(Capture(325 * np.sin(angle)[None], current_a[None], 2000, 50))
    assert_events(found, (100, "on", 162.5), rel=0.01)


def test_a_load_on_the_second_phase_is_aligned_to_its_own_voltage():
    time_s = np.arange(3200) / 6400
    voltage_v = 325 * np.sin(2 * np.pi * (50 * time_s - np.arange(3)[:, None] / 3))
    found = survey(Capture(voltage_v, voltage_v / 100 * [[0], [1], [0]] * (time_s > 0.2), 6400, 50))
    assert_events(found, (0.2, "on", 528))
    assert found.load.voltage_v[:, 64] == pytest.approx(325, abs=1)
    assert found.load.current_a == pytest.approx(found.load.voltage_v / 100, abs=0.05)
    assert found.load.transient.current_a[0] == pytest.approx(0, abs=0.02)


def test_the_signature_follows_the_public_tables_definitions():
    angle = np.arange(1280) * 2 * np.pi / 128
    current_a = 4 * np.sin(angle - np.pi / 3) + 3 * np.sin(3 * angle)
    load = survey(Capture(np.sqrt(2) * 120 * np.sin(angle)[None], current_a[None], 6400, 50)).load
    rms_a = 5 / np.sqrt(2)
    expected = {"P_W": 60 * rms_a, "Q_var": 60 * np.sqrt(3) * rms_a, "Irms_A": rms_a, "H1_A": 4, "H3_A": 3, "THD": 0.75}
    found = dict(zip(COLUMNS, signature(load), strict=True))
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=2e-3)


def test_the_non_active_current_carries_no_power():
    load = survey(capture_of(Run("laptop"))).load
    active_a, non_active_a = fryze(load.voltage_v, load.current_a)
    assert np.mean(load.voltage_v * non_active_a) == pytest.approx(0, abs=1e-9)
    assert np.mean(load.voltage_v * active_a) == pytest.approx(45, rel=0.02)


def test_a_long_waveform_is_thinned_without_losing_its_peak():
    capture = capture_of(Run("laptop", 0.5), rate_hz=30000)
    [phase] = plots.waveform_series(capture, buckets=300)
    assert len(phase["current_a"]["values"]) <= 600
    assert max(phase["current_a"]["values"]) == pytest.approx(capture.current_a.max(), abs=1e-4)
    harmonic_a = plots.cycle_series(survey(capture_of(Run("vacuum"))).load)["harmonic_a"]
    assert harmonic_a[2] / harmonic_a[0] == pytest.approx(0.17, abs=0.005)


@pytest.mark.parametrize("run", [Run("fan"), Run("fan", off_s=1)], ids=["steady", "switching"])
def test_a_stored_load_comes_back_the_same(run):
    load = survey(capture_of(run)).load
    again = stored.unpack(memoryview(stored.pack(load)))
    assert (again.power_w, again.mains_hz) == (load.power_w, load.mains_hz)
    assert again.current_a == pytest.approx(load.current_a, abs=1e-6)
    assert (again.transient and again.transient.direction) == (load.transient and load.transient.direction)
