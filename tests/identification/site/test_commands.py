import io
import json

import numpy as np
import pytest
import soundfile
from django.core.management import call_command

from households.models import Appliance, Household
from households.refusal import Refusal
from identification.models import Example, Label
from identification.waveform.simulation import Run, simulate
from tests.identification.site.captures import PAGES, bare, capture, zipped

pytestmark = pytest.mark.django_db


@pytest.fixture
def save(tmp_path):
    def save(name, data):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        return path

    return save


def run(*arguments):
    printed, noted = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=printed, stderr=noted)
    return printed.getvalue(), noted.getvalue()


def identify(*arguments):
    return json.loads(run("identify", *arguments, "--json")[0])


def test_identify_needs_no_household_and_gives_every_file_an_entry(save, tmp_path):
    several = save("several.zip", zipped({"fan.csv": capture("fan"), "empty.csv": b""}))
    entries = identify(save("a.csv", capture("vacuum")), several, tmp_path / "gone.csv")
    assert [(entry["file"], "error" in entry) for entry in entries] == [
        ("a.csv", False),
        ("fan.csv", False),
        ("empty.csv", True),
        ("gone.csv", True),
    ]
    assert entries[0]["candidates"][0]["label"] == "vacuum"
    assert entries[0].keys() >= {"file", "label", "confidence", "power_w", "candidates", "events"}
    assert entries[2]["label"] is None
    assert not Household.objects.exists()


def test_files_of_one_name_keep_their_folders(save):
    paths = [save(f"{folder}/a.csv", capture("fan")) for folder in ("one", "two")]
    assert [entry["file"] for entry in identify(*paths)] == list(map(str, paths))


def test_a_lone_file_with_no_rate_is_a_refusal_that_names_the_option(save):
    path = save("a.csv", bare("heater", (200, 10)))
    with pytest.raises(Refusal, match=r"a\.csv.*--rate"):
        identify(path)
    (entry,) = identify(path, "--rate", 3200, "--voltage-scale", 200, "--current-scale", 10)
    assert entry["power_w"] == pytest.approx(1200, rel=0.03)


def test_what_is_taught_is_known_to_that_household_alone(save):
    taught = [save("a.csv", capture("kettle", seed=1)), save("bad.csv", b"")]
    _, noted = run("teach", "Tea", *taught, "--household", "Home", "--appliance", "Kettle plug")
    assert "Created the household Home" in noted
    assert "bad.csv: This file is empty" in noted
    assert Label.objects.get().appliance == Appliance.objects.get(name="Kettle plug")
    run("teach", "tea", taught[0], "--household", "Home")
    assert Example.objects.count() == 1
    run("teach", "Notebook", save("b.csv", capture("laptop")), "--household", "Home")
    Household.objects.create(name="Other")

    new = save("new.csv", capture("kettle"))
    assert "new.csv: Tea" in run("identify", new, "--household", "Home")[0]
    assert identify(new, "--household", "Home", "--method", "elm")[0]["label"] == "Tea"
    assert identify(new, "--household", "Other")[0]["label"] != "Tea"
    with pytest.raises(Refusal, match="--household"):
        identify(new, "--method", "knn")


def test_teaching_nothing_readable_creates_nothing(save):
    with pytest.raises(Refusal, match="empty"):
        run("teach", "Tea", save("a.csv", b""), "--household", "Home")
    assert not Household.objects.exists()


def test_a_download_of_plaid_feeds_the_published_methods_but_is_not_the_homes_own(save, tmp_path, resident):
    kinds = {"1": "fan", "2": "laptop"}
    for number, kind in kinds.items():
        text = io.BytesIO()
        rows = simulate([Run(kind)], duration_s=0.2, rate_hz=30_000, mains_hz=60, mains_v=120)
        np.savetxt(text, rows[:, [2, 1]], "%.3f", ",")
        save(f"plaid/{number}.csv", text.getvalue())
    records = {number: {"appliance": {"type": kind.title()}, "location": "house1"} for number, kind in kinds.items()}
    save("plaid/metadata_submetered.json", json.dumps(records).encode())
    for _ in range(2):
        printed, _ = run("library", "--household", "Home", "--plaid", tmp_path / "plaid")
    assert printed.splitlines() == ["fan: 0 own, 1 public", "laptop: 0 own, 1 public"]

    asked = [tmp_path / "plaid/2.csv", "--rate", 30_000, "--household", "Home"]
    assert identify(*asked, "--method", "knn")[0]["label"] == "laptop"
    assert not identify(*asked)[0]["taught"]
    assert "Remove PLAID" in resident.get(f"{PAGES}library/").text
    resident.post(f"{PAGES}library/sets/plaid/remove/")
    assert not Label.objects.exists()


def test_a_download_of_whited_is_scaled_by_its_kit(save):
    sound = io.BytesIO()
    rows = simulate([Run("vacuum")], duration_s=0.2, rate_hz=44_100)
    soundfile.write(sound, rows[:, 1:] / [1033.64, 61.4835], 44_100, format="FLAC")
    download = save("whited.zip", zipped({"VacuumCleaner_Make_r1_MK1_20150101.flac": sound.getvalue()}))
    run("library", "--household", "Home", "--whited", download)
    example = Example.objects.get()
    assert (example.label.name, example.power_w) == ("vacuum", pytest.approx(800, rel=0.03))


def test_identify_prints_a_family_and_why_it_names_no_kind(save):
    printed, _ = run("identify", save("a.csv", capture("kettle")))
    assert printed.startswith("a.csv: heating element 9")
    assert "it is named only" in printed
