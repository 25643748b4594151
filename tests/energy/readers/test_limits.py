import io
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from energy.readers.files.reading import Account, Options, read
from households.refusal import Refusal
from tests.energy.readers.reading import gzipped, imported, table, workbook, zipped
from tests.energy.readers.test_formats import SAMPLES
from tests.energy.readers.test_tables import SAVED

PLAIN = table("time,tv", [60] * 500)
FILES = [each.encode() if isinstance(each, str) else each for each in SAVED.values()]
FILES += [each.content.encode() if isinstance(each.content, str) else each.content for each in SAMPLES.values()]
FILES += [gzipped(PLAIN), zipped({"tv.csv": PLAIN})]
CELLS = ["", "0", "1", "-5", "1e400", "nan", "4,030", "1.5", "on", "tv", "kWh", '"', "\0", "13:00", "03/04/2026"]
CELLS += ["2026-03-14 00:00", "2026-03-14 00:01", "2026-03-29 02:30", "2025-10-26 02:30", "1773446400", "46095"]
TITLES = ["time", "start", "end", "date", "tv", "kWh", "energy", "occupied", "name", "unit", "export", "L1", "L2", ""]
OPTIONS = st.fixed_dictionaries(
    {"timezone": st.just("Europe/Berlin")},
    optional={"unit": st.sampled_from(["W", "kWh"]), "counter": st.booleans(), "stamp": st.just("end")},
)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: table("time," + ",".join(f"c{n}" for n in range(501)), [",".join("1" * 501)] * 2), "500 columns"),
        (lambda: table("time,name,power", [f"plug {n},1" for n in range(501)]), "500 columns or devices"),
        (lambda: zipped({f"{n}.csv": "x" for n in range(1001)}), "1,000 files"),
        (lambda: zipped({"tv.csv": b"0" * 33_000_000}), "unpacks to more than"),
        (lambda: PLAIN + "9" * 2_000_000, "line is longer"),
        (lambda: gzipped(PLAIN)[:-30], "damaged or cut short"),
        (lambda: gzipped(PLAIN)[:10] + b"\xff" * 40, "damaged or cut short"),
        (lambda: zipped({"tv.csv": PLAIN})[:-30], "damaged or cut short"),
        (lambda: workbook(Far=[{1: "time"}, *[{}] * 1000, {16000: 1}]), "cells at most"),
        (lambda: '<!DOCTYPE a [<!ENTITY b "c">]><a xmlns="http://naesb.org/espi">&b;</a>', "XML cannot be read"),
    ],
)
def test_input_past_a_limit_is_refused(make, message):
    with pytest.raises(Refusal, match=message):
        imported(make())


def test_a_gzip_file_is_refused_once_it_has_grown_past_its_limit(monkeypatch):
    monkeypatch.setattr("energy.readers.files.unpacking.MOST_UNPACKED_BYTES", 5000)
    with pytest.raises(Refusal, match="unpacks to more than"):
        imported(gzipped(PLAIN))


@pytest.mark.parametrize("given", [{"unit": "amps"}, {"counter": "yes"}, {"columns": {"tv": 3}}, {"timezone": "Mars"}])
def test_an_option_that_makes_no_sense_is_refused(given):
    with pytest.raises(Refusal):
        imported(PLAIN, **given)


def test_the_callers_file_stays_open():
    file = io.BytesIO(gzipped(PLAIN))
    assert len(list(read(file, "tv.csv.gz", Options(timezone="UTC"), Account()))) == 1
    assert not file.closed


def test_a_plain_file_is_read_without_importing_pandas():
    script = (
        "import io, sys; from energy.readers.files.reading import *;"
        "list(read(io.BytesIO(sys.stdin.buffer.read()), 'a', Options(timezone='UTC'), Account()));"
        "sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], input=gzipped(table("time,tv", [1, "", 3])), check=True)


def readings_or_refusal(content, options):
    """For files that may be past reading. The last two tests here are of those that must be read."""
    with suppress(Refusal):
        assert imported(content, **options).wh


@given(st.binary(max_size=200), OPTIONS)
def test_any_bytes_give_readings_or_a_refusal(content, options):
    readings_or_refusal(content, options)


@given(
    st.sampled_from(FILES),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from([*CELLS, ",", "\n", ";"])), max_size=4),
    OPTIONS,
)
def test_any_damage_to_a_file_gives_readings_or_a_refusal(content, edits, options):
    for share, length, text in edits:
        at = int(share * len(content))
        content = content[:at] + text.encode() + content[at + length :]
    readings_or_refusal(content, options)


@given(
    st.lists(st.sampled_from(TITLES), min_size=1, max_size=3),
    st.lists(st.tuples(st.sampled_from(CELLS[-6:]), *[st.sampled_from(CELLS)] * 3), max_size=6),
    OPTIONS,
)
def test_any_table_gives_readings_or_a_refusal(titles, rows, options):
    readings_or_refusal("\n".join(";".join(row[: len(titles) + 1]) for row in [["time", *titles], *rows]), options)


@given(
    st.lists(st.integers(0, 3000), min_size=4, max_size=40).filter(lambda watts: max(watts) > 100),
    st.sampled_from([1, 60, 900, 3600]),
    st.sampled_from(["%F %T", "%FT%T+00:00", "%d.%m.%Y %T", "%m/%d/%Y %I:%M:%S %p", "%Y%m%d%H%M%S"]),
    st.sampled_from(",;\t|"),
    st.sampled_from([str.encode, gzipped, lambda text: zipped({"a.csv": text})]),
)
def test_any_sound_table_is_read_to_its_own_total(watts, step_s, stamp, separator, packed):
    content = table(f"time{separator}tv (W)", watts, step_s, stamp=stamp, separator=separator)
    assert imported(packed(content)).wh == pytest.approx({"tv": sum(watts) * step_s / 3600}, rel=1e-5)


@settings(max_examples=30)
@given(st.integers(1, 499), st.sampled_from([0, 1]), st.sampled_from(["", "nan", "1e400", "on", "x", "13:00", "\0"]))
def test_one_spoilt_cell_costs_no_more_than_its_own_row(row, column, text):
    rows = [line.split(",") for line in PLAIN.splitlines()]
    rows[row][column] = text
    # Each row is 1 Wh, and a gap of a minute is filled.
    assert 499 <= round(imported("\n".join(map(",".join, rows))).wh["tv"], 2) <= 500
