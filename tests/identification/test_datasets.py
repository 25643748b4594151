import json
import shutil

import numpy as np
import pytest
import soundfile

from households.refusal import Refusal
from identification import datasets as sets
from identification.waveform.simulation import Run, simulate

HEADER = {"collection_time": "July, 2013"}


@pytest.mark.parametrize(
    "metadata",
    [
        [{"id": "7", "meta": {"header": HEADER, "location": "house2", "type": "Vacuum"}}],
        {"7": {"header": HEADER, "location": "house2", "appliance": {"type": "Vacuum"}}},
    ],
    ids=["2014", "2017"],
)
@pytest.mark.parametrize("zip_it", [False, True], ids=["folder", "zip"])
def test_plaid_is_read_as_it_is_downloaded(tmp_path, metadata, zip_it):
    rows = simulate([Run("vacuum", 0.1)], duration_s=0.7, rate_hz=30000, mains_hz=60, mains_v=120)
    (tmp_path / "submetered").mkdir()
    np.savetxt(tmp_path / "submetered/7.csv", rows[:, :0:-1], "%.3f", ",")
    (tmp_path / "metadata.json").write_text(json.dumps(metadata))
    shutil.make_archive(tmp_path / "submetered", "zip", tmp_path, "submetered")
    found = sets.load_set(sets.plaid_download(tmp_path / "submetered.zip" if zip_it else tmp_path))
    assert (found.labels.tolist(), found.groups.tolist()) == (["vacuum"], ["July, 2013_house2"])
    assert found.loads[0].power_w == pytest.approx(800, rel=0.06)


def test_plaids_mixtures_do_not_take_the_labels_of_the_single_appliances(tmp_path):
    for folder in ("aggregated", "submetered_new"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "7.csv").write_text(folder)
    (tmp_path / "metadata_submetered.json").write_text(json.dumps({"7": {"appliance": {"type": "Fan"}}}))
    assert [each.member.read() for each in sets.plaid_download(tmp_path)] == [b"submetered_new"]


def test_whited_is_read_as_it_is_downloaded(tmp_path):
    rows = simulate([Run("incandescent light bulb", 0.1)], duration_s=0.5, rate_hz=44100)
    soundfile.write(tmp_path / "LightBulb_Acme60_r1_MK1_20150101120000.flac", rows[:, 1:] / [1033.64, 61.4835], 44100)
    found = sets.load_set(sets.whited_download(tmp_path))
    assert (found.labels.tolist(), found.groups.tolist()) == (["incandescent light bulb"], ["LightBulb_Acme60_r1"])
    assert found.loads[0].power_w == pytest.approx(60, rel=0.03)


@pytest.mark.parametrize("read", [sets.plaid_download, sets.whited_download, sets.plaid_features])
def test_a_folder_without_the_set_is_refused(tmp_path, read):
    with pytest.raises(Refusal):
        read(tmp_path)


def test_the_feature_tables_share_their_classes(datasets):
    plaid, whited = sets.plaid_features(datasets), sets.whited_features(datasets)
    assert (len(plaid.labels), len(set(plaid.groups)), len(whited.labels)) == (1788, 64, 1339)
    assert {sets.WHITED_AS_PLAID.get(label) for label in whited.labels} == {*plaid.labels, None}
