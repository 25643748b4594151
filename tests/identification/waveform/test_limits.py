import gzip
import io

import numpy as np
import pytest

from households.refusal import Question, Refusal
from identification.methods.answer import examine
from identification.waveform.archive import members
from identification.waveform.simulation import Run, simulate
from tests.identification.site.captures import capture, zipped


def npz(rows, rate_hz):
    saved = io.BytesIO()
    np.savez(saved, voltage=rows[:, 1], current=rows[:, 2], rate_hz=rate_hz)
    return saved.getvalue()


def text(rows, header):
    saved = io.BytesIO()
    np.savetxt(saved, rows, "%.8f", ",", header=header, comments="")
    return saved.getvalue()


WAYS = {
    "an array": npz,
    "a title": lambda rows, rate_hz: text(rows[:, 1:], f"Sample rate: {rate_hz} Hz\nvoltage,current"),
    "times in seconds": lambda rows, rate_hz: text(rows, "time (s),voltage,current"),
    "times with no unit": lambda rows, rate_hz: text(rows, "time,voltage,current"),
}


def saved(way, rate_hz):
    return WAYS[way](simulate([Run("heater")], duration_s=0.06, rate_hz=rate_hz), rate_hz)


@pytest.mark.parametrize("way", WAYS)
def test_the_limits_of_the_rate_hold_however_a_file_gives_it(way):
    for rate_hz in (2000, 250_000):
        assert examine(saved(way, rate_hz)).capture.rate_hz == pytest.approx(rate_hz)
    for rate_hz in (1900, 1980, 251_000, 300_000):
        with pytest.raises(Refusal, match=f"has {rate_hz:,} samples a second. Wattward reads 2,000 to 250,000"):
            examine(saved(way, rate_hz))


def test_another_setting_is_not_taken_for_a_rate_that_is_too_low():
    rows = simulate([Run("heater")], duration_s=0.06)
    with pytest.raises(Question, match="no sample rate"):
        examine(text(rows[:, 1:], "Frequency: 50 Hz\nUpdate rate: 10\nvoltage,current"))


def test_an_archive_in_a_zip_is_called_what_it_is():
    inner = {
        "more.zip": (zipped({"a.csv": capture("fan")}), "ZIP file inside a ZIP"),
        "arrays.zip": (zipped({"a.npy": b"", "b.npy": b""}), "ZIP file inside a ZIP"),
        "sheet.xlsx": (zipped({"[Content_Types].xml": b""}), "spreadsheet"),
        "a.csv.gz": (gzip.compress(capture("fan")), "compressed, but not as a ZIP"),
    }
    found = members(zipped({name: data for name, (data, _) in inner.items()}), "all.zip")
    for member, (_, cause) in zip(found, inner.values(), strict=True):
        with pytest.raises(Refusal, match=cause):
            examine(member.read(), member.name)
