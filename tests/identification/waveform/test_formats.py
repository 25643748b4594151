import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from households.refusal import Question, Refusal
from identification.methods.answer import examine
from identification.waveform.cleaning import Hints
from identification.waveform.simulation import Run, as_csv, simulate

ROWS = simulate([Run("vacuum")], duration_s=0.2)
TIME_S, VOLTAGE_V, CURRENT_A = ROWS.T
RATE = Hints(rate_hz=6400)


def text(*columns, head="", separator=",", decimal=".", end="\n", cell="{:.7f}"):
    lines = (
        separator.join(cell.format(value).replace(".", decimal) for value in row) for row in zip(*columns, strict=True)
    )
    return (head + end.join(lines) + end).encode()


def assert_is_the_vacuum(found):
    assert found.capture.rate_hz == pytest.approx(6400, rel=1e-3)
    assert found.capture.voltage_v[0] == pytest.approx(VOLTAGE_V, abs=0.2)
    assert found.capture.current_a[0] == pytest.approx(CURRENT_A, abs=0.01)


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def audio(rows, kind, subtype):
    file = io.BytesIO()
    soundfile.write(file, rows, 6400, format=kind, subtype=subtype)
    return file.getvalue()


CLOCKS = [f"2026-03-01T12:00:{second:09.6f}" for second in TIME_S]
SPELLINGS = {
    "plain": as_csv(ROWS),
    "no header": text(*ROWS.T),
    "byte-order mark and CRLF": text(*ROWS.T, head="\ufefftime,voltage,current\r\n", end="\r\n"),
    "byte-order mark and no header": text(*ROWS.T, head="\ufeff"),
    "CR alone": text(*ROWS.T, head="t,u,i\r", end="\r"),
    "semicolons and decimal commas": text(*ROWS.T, head="Zeit;Spannung;Strom\n", separator=";", decimal=","),
    "quoted decimal commas": text(*ROWS.T, head='"t","v","i"\n', decimal=",", cell='"{:.7f}"'),
    "tabs": text(*ROWS.T, head="TIME\tVOLTAGE\tCURRENT\n", separator="\t"),
    "aligned with spaces": text(*ROWS.T, head="# time (s)  voltage (V)  current (A)\n", separator=" ", cell="{:14.7f}"),
    "space after comma": text(*ROWS.T, head="t, v, i\n", separator=", "),
    "exponents": text(*ROWS.T, cell="{:.6e}"),
    "titles": text(*ROWS.T, head="Voltage of the vacuum,,\nModel,DS1054\n\ntime,a,b\n"),
    "units row": text(TIME_S * 1e3, VOLTAGE_V, CURRENT_A * 1e3, head="Time,CH1,CH2\n(ms),(V),(mA)\n"),
    "kV and mA": text(TIME_S, VOLTAGE_V / 1e3, CURRENT_A * 1e3, head="t [s],U [kV],I [mA]\n"),
    "units after underscores": text(TIME_S * 1e6, CURRENT_A * 1e3, VOLTAGE_V, head="time_us,current_mA,voltage_V\n"),
    "grouped digits": text(TIME_S, VOLTAGE_V, CURRENT_A * 1e3, head="t;V;mA\n", separator=";", cell="{:,.7f}"),
    "milliseconds, unsaid": text(TIME_S * 1e3, VOLTAGE_V, CURRENT_A),
    "rounded times": text(TIME_S.round(4), VOLTAGE_V, CURRENT_A),
    "swapped columns": text(CURRENT_A, VOLTAGE_V, TIME_S),
    "row numbers too": text(np.arange(len(ROWS)), *ROWS.T, head=",time,voltage,current\n"),
    "a power column too": text(*ROWS.T, VOLTAGE_V * CURRENT_A, head="time,voltage,current,power (W)\n"),
    "blank rows": text(*ROWS.T, end="\n,,\n\n"),
    "a footer": as_csv(ROWS) + b"Total,9999,9999\nEnd of data\n",
    "newest first": text(*ROWS[::-1].T),
    "clock times": text(CLOCKS, VOLTAGE_V, CURRENT_A, cell="{}"),
    "rate in a title": text(VOLTAGE_V, CURRENT_A, head="Sample rate: 6.4 kHz\nvoltage,current\n"),
    "an increment": text(
        range(len(ROWS)), VOLTAGE_V, CURRENT_A, head="X,U,I,Start,Increment\nSequence,V,A,0,1.5625e-04\n"
    ),
    "an increment, from a spreadsheet": text(
        range(len(ROWS)), VOLTAGE_V, CURRENT_A, head="X,U,I,Start,Increment\nSequence,V,A,0,0.00015625\n"
    ),
    **{
        title: text(VOLTAGE_V, CURRENT_A, head=f"{title}\nv;i\n", separator=";")
        for title in (
            "# sample_rate_hz=6400",
            "Sample Rate;6.400000E+03",
            "Sample rate (kHz): 6,4",
            "Sampling frequency: 6,400 Hz",
            "Sample Interval;156.25 us",
        )
    },
    "an increment among the headings": text(VOLTAGE_V, CURRENT_A, head="CH1V,CH2A,t0 =-0.1, tInc = 1.5625e-04,\n"),
    "units among the settings": text(
        TIME_S, VOLTAGE_V, CURRENT_A * 1e3, head="Vertical Units,CH1:V,CH2:mA\nSource,CH1,CH2\nSecond,Value,Value\n"
    ),
    "settings in the columns of numbers": text(
        [""] * len(ROWS),
        VOLTAGE_V,
        CURRENT_A,
        head="TraceName,CH1,CH2\nBlockSize,1280,1280\nVUnit,V,A\nSampleRate,6400,6400\nHUnit,s,s\n",
        cell="{}",
    ),
    "a product channel too": text(*ROWS.T, VOLTAGE_V * CURRENT_A, head="TIME,CH1,CH2,MATH\n"),
    "unused inputs too": text(*ROWS.T, *np.random.default_rng(0).normal(0, 0.01, (2, len(ROWS)))),
    "long headings": text(*ROWS.T, head="time,Line-neutral voltage,Power supply current\n"),
    "under each other's headings": text(*ROWS.T, head="time,Current (A),Voltage (V)\n"),
    "spaces and decimal commas": text(*ROWS.T, separator=" ", decimal=","),
    "a row a signal": text(*ROWS),
    "NPZ with a step and the mains": saved(np.savez, v=VOLTAGE_V, i=CURRENT_A, dt=1 / 6400, frequency=50),
    "NPY": saved(np.save, ROWS),
    "NPY by rows": saved(np.save, ROWS.T),
    "NPZ": saved(np.savez, current=CURRENT_A, voltage=VOLTAGE_V, fs=6400),
    "WAV of floats": audio(ROWS[:, 1:], "WAV", "FLOAT"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_capture_reads_the_same_however_it_was_saved(spelling):
    assert_is_the_vacuum(examine(SPELLINGS[spelling]))


@pytest.mark.parametrize("columns", [(CURRENT_A, VOLTAGE_V), (np.arange(len(ROWS)), VOLTAGE_V, CURRENT_A)])
def test_a_file_with_no_times_asks_for_its_rate(columns):
    with pytest.raises(Question) as asked:
        examine(text(*columns))
    assert asked.value.option == "rate"
    assert_is_the_vacuum(examine(text(*columns), hints=RATE))


@pytest.mark.parametrize("head", ["Vertical Units,V,V\nTIME,CH1,CH2\n", "Time(s),CH1V,CH2V\n"])
def test_a_clamps_volts_are_not_taken_for_amperes(head):
    data = text(TIME_S, VOLTAGE_V, CURRENT_A / 10, head=head)
    with pytest.raises(Question, match="--current-scale"):
        examine(data)
    assert_is_the_vacuum(examine(data, hints=Hints(current_scale=10)))


def test_a_channel_that_ends_a_little_early_shortens_the_capture():
    current_a = np.where(TIME_S < 0.198, CURRENT_A, np.nan)
    assert examine(text(TIME_S, VOLTAGE_V, current_a)).load.power_w == pytest.approx(800, rel=0.02)


def test_a_whited_file_takes_its_scales_from_its_kit():
    flac = audio(ROWS[:, 1:] / [861.15, 60.2], "FLAC", "PCM_16")
    assert_is_the_vacuum(examine(flac, "VacuumCleaner_Some_r1_MK2_20150101.flac"))
    with pytest.raises(Question, match="--voltage-scale"):
        examine(flac, "vacuum.flac")


@pytest.mark.parametrize("full_scale", [1, 32768])
def test_the_scales_of_audio_may_be_for_full_scale_or_for_one_count(full_scale):
    wav = audio(ROWS[:, 1:] / [500, 20], "WAV", "PCM_16")
    assert_is_the_vacuum(examine(wav, hints=Hints(None, 500 / full_scale, 20 / full_scale)))


def test_a_stray_missing_value_is_filled_and_a_run_of_them_is_refused():
    current_a = CURRENT_A.copy()
    current_a[600] = np.nan
    assert "1 missing value" in examine(text(TIME_S, VOLTAGE_V, current_a)).capture.corrections[0]
    current_a[600:640] = np.nan
    with pytest.raises(Refusal, match=r"40 values are missing .* sample 601"):
        examine(text(TIME_S, VOLTAGE_V, current_a))


def test_dropped_rows_are_bridged_and_a_break_in_time_is_refused():
    found = examine(as_csv(np.delete(ROWS, [300, 301, 302, 700], axis=0)))
    assert found.capture.mains_hz == pytest.approx(50, abs=0.03)
    assert "evened out" in found.capture.corrections[0]
    with pytest.raises(Refusal, match="stops for"):
        examine(as_csv(np.delete(ROWS, range(300, 400), axis=0)))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"time,voltage,current\n", "two columns"),
        (text(TIME_S, VOLTAGE_V), "one signal"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a capture"),
        (b"RIFFnonsense", "damaged"),
        (audio(VOLTAGE_V / 500, "WAV", "PCM_16"), "one channel"),
        (saved(np.save, np.array([{"a": 1}])), "Python objects"),
        (saved(np.save, ROWS)[:500], "damaged"),
        (text(np.arange(100), np.full(100, 230), np.ones(100), head="time (s),Vrms,Irms\n"), "no waveforms"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_capture_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        examine(data)


@given(st.sampled_from(sorted(SPELLINGS)), st.integers(0, 3000), st.integers(0, 200), st.binary(max_size=12))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(spelling, at, lost, junk):
    data = SPELLINGS[spelling]
    try:
        found = examine(data[:at] + junk + data[at + lost :], hints=RATE)
    except Refusal:
        return
    assert np.isfinite(found.load.power_w)
