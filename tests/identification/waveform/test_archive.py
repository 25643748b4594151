import io
import zipfile

import numpy as np
import pytest

from households.refusal import Refusal
from identification.methods.answer import examine
from identification.waveform import archive
from identification.waveform.simulation import Run, simulate


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return data.getvalue()


def test_a_zip_gives_its_captures_and_not_what_the_desktop_added(tmp_path):
    files = {
        "day/": "",
        "day/a.csv": "a",
        "__MACOSX/day/._a.csv": "x",
        ".DS_Store": "x",
        "README.txt": "x",
        "b.wav": "b",
    }
    (tmp_path / "all.zip").write_bytes(zipped(files))
    for source in (zipped(files), tmp_path / "all.zip"):
        assert {each.name: each.read() for each in archive.members(source, "all.zip")} == {
            "day/a.csv": b"a",
            "b.wav": b"b",
        }


def test_a_plain_file_is_its_own_only_member():
    assert [(each.name, each.read()) for each in archive.members(b"1,2", "a.csv")] == [("a.csv", b"1,2")]


def test_a_damaged_member_leaves_the_others_readable():
    data = bytearray(zipped({"a.csv": "1,2\n" * 99, "b.csv": "fine"}))
    data[38] ^= 0xFF
    damaged, fine = archive.members(bytes(data), "all.zip")
    with pytest.raises(Refusal, match="damaged"):
        damaged.read()
    assert fine.read() == b"fine"


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_ENTRIES", "captures"), ("MAX_UNPACKED_BYTES", "unpacks"), ("MAX_FILE_BYTES", "larger")]
)
def test_what_is_past_a_limit_is_refused_before_it_is_unpacked(monkeypatch, limit, cause):
    monkeypatch.setattr(archive, limit, 1)
    with pytest.raises(Refusal, match=cause):
        archive.members(zipped({"a.csv": "00", "b.csv": "00"}), "all.zip")[0].read()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"PK\3\4 and no more", "damaged"),
        (zipped({}), "no captures"),
        (zipped({"[Content_Types].xml": ""}), "spreadsheet"),
    ],
    ids=["damaged", "empty", "spreadsheet"],
)
def test_a_zip_without_captures_is_refused(source, cause):
    with pytest.raises(Refusal, match=cause):
        archive.members(source, "all.zip")


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(Refusal, match=r"gone\.csv cannot be opened"):
        archive.members(tmp_path / "gone.csv", "gone.csv")


@pytest.mark.parametrize("in_a_zip", [False, True])
def test_a_stack_of_captures_in_one_array_is_a_batch(in_a_zip):
    data = io.BytesIO()
    np.savez(data, records=[simulate([Run(name)], duration_s=0.1)[:, 1:] for name in ("fan", "kettle")], rate_hz=6400)
    upload = (zipped({"both.npz": data.getvalue()}), "all.zip") if in_a_zip else (data.getvalue(), "both.npz")
    found = archive.members(*upload)
    powers = {each.name: examine(each.read()).load.power_w for each in found}
    assert powers == pytest.approx({"both.npz[0]": 40, "both.npz[1]": 2000}, rel=0.02)
