import csv
import io
from pathlib import Path

import pytest

from households import jobs
from households.models import Job, Upload
from identification import batches, reading, results
from identification.demo import add_simulated_captures
from identification.jobs import bring_up_to_date
from identification.models import Batch, Capture, Example, Label, Samples
from tests.homes import work
from tests.identification.site.captures import PAGES, bare, capture, labels, switched, teach, upload, uploaded, zipped


def test_a_bad_capture_is_told_why_and_the_rest_go_on(resident):
    files = {"empty.csv": b"", "vacuum.csv": capture("vacuum"), "silent.csv": capture()}
    batch = upload(resident, {"all.zip": zipped(files), "broken.zip": b"PK nonsense", "fan.csv": capture("fan")})
    found = {each.file: each.result for each in batch.captures.all()}
    assert list(found) == ["empty.csv", "vacuum.csv", "silent.csv", "broken.zip", "fan.csv"]
    assert found["vacuum.csv"]["candidates"][0]["label"] == "vacuum"
    assert found["fan.csv"]["power_w"] == pytest.approx(40, rel=0.03)
    page = resident.get(batch.get_absolute_url()).text
    for file, cause in {"empty.csv": "empty", "silent.csv": "silent", "broken.zip": "damaged"}.items():
        assert cause in found[file]["error"]
        assert found[file]["power_w"] is None
        assert found[file]["error"] in page


def test_a_fault_on_one_capture_does_not_cost_the_others(resident, monkeypatch):
    examine = reading.examine
    monkeypatch.setattr(
        reading, "examine", lambda data, name, hints: examine(data, name, hints) if name != "a" else [][0]
    )
    batch = upload(resident, {"a": capture("fan"), "b": capture("fan")})
    assert [each.readable for each in batch.captures.all()] == [False, True]


def test_a_missing_rate_and_scale_are_asked_for_without_a_second_upload(resident):
    batch = upload(resident, {"scope.csv": bare("heater", (200, 10)), "whole.csv": capture("fan")})
    url, whole = batch.get_absolute_url(), batch.captures.get(file="whole.csv")
    assert "how many samples were taken a second" in resident.get(url).text

    resident.post(url, {"rate_hz": 9000})
    work()
    assert "not mains" in batch.captures.get(file="scope.csv").result["error"]

    resident.post(url, {"rate_hz": 3200})
    work()
    assert "Give the multipliers" in resident.get(url).text

    resident.post(url, {"rate_hz": 3200, "voltage_scale": 200, "current_scale": 10})
    work()
    assert batch.captures.get(file="scope.csv").result["power_w"] == pytest.approx(1200, rel=0.03)
    assert batch.captures.get(file="whole.csv").result == whole.result
    assert not Upload.objects.exists()


def test_answering_after_the_files_expired_keeps_the_list_of_them(resident):
    batch = upload(resident, {"scope.csv": bare("heater")})
    Upload.objects.all().delete()
    assert "no longer kept" in resident.post(batch.get_absolute_url(), {"rate_hz": 3200}).text
    assert batch.captures.get().needs == "rate_hz"


@pytest.mark.parametrize("fields", [{"rate_hz": "0"}, {"rate_hz": "nan"}, {"method": "magic"}, {"label": "x" * 200}])
def test_an_impossible_setting_is_refused_and_stores_nothing(resident, fields):
    response = resident.post(PAGES, {"files": uploaded({"a.csv": capture("fan")}), "method": "wattward", **fields})
    assert response.status_code == 400
    assert not Upload.objects.exists()


def test_a_job_cut_short_is_taken_up_without_duplicates(resident, monkeypatch):
    files = {f"{seed}.csv": capture("fan", seed=seed) for seed in range(8)}
    batch = upload(resident, {"fans.zip": zipped(files)}, finish=False, label="fan")
    monkeypatch.setattr(results, "_WRITE_EVERY_S", 0)

    def crash(share, stage):
        if share > 0.7:
            raise MemoryError

    with pytest.raises(MemoryError):
        bring_up_to_date(batch, crash)
    assert 0 < batch.captures.count() < 8
    work()
    assert list(labels(batch)) == list(files)
    assert Samples.objects.count() == Example.objects.count() == 8


def test_an_older_job_cannot_overwrite_a_newer_one(resident):
    stale = upload(resident, {"a.csv": capture("fan")})
    resident.post(stale.captures.get().get_absolute_url(), {"name": "desk fan"})
    with pytest.raises(results.Superseded):
        bring_up_to_date(stale, jobs.no_progress)


def test_a_method_with_nothing_to_learn_says_so_and_another_can_be_chosen(resident):
    batch = upload(resident, {"a.csv": capture("vacuum")}, method="knn")
    assert "at least two different appliances" in resident.get(batch.get_absolute_url()).text
    resident.post(batch.get_absolute_url(), {"method": "wattward"})
    work()
    assert batch.captures.get().result["candidates"][0]["label"] == "vacuum"


def test_a_capture_of_going_on_and_off_teaches_the_switching_method_both(resident):
    teach(resident, "Hoover", switched("vacuum", 1))
    teach(resident, "Larder", switched("fridge", 1))
    batch = upload(resident, {"a.csv": switched("fridge"), "steady.csv": capture("fridge")}, method="svm-gmm")
    both, steady = batch.captures.all()
    assert [(event["direction"], event["label"]) for event in both.result["events"]] == [
        ("on", "Larder"),
        ("off", "Larder"),
    ]
    assert "switched on or off" in steady.result["error"]
    assert "Waveform" in resident.get(steady.get_absolute_url()).text


def test_only_work_that_imports_tensorflow_goes_to_the_models_queue(resident, household):
    teach(resident, "fan", capture("fan"))
    taught = teach(resident, "laptop", capture("laptop"))
    asked = {method: upload(resident, {"a.csv": b""}, finish=False, method=method).job for method in ("elm", "gaf")}
    asked |= {"compare": batches.compare(household, ["gaf"]), "ask": batches.ask_every_method(taught.captures.get())}
    queues = {name: jobs.declared("jobs")[job.kind][1] for name, job in asked.items()}
    assert queues == {"elm": "imports", "gaf": "models", "compare": "models", "ask": "models"}


def test_names_stay_text_in_the_page_and_the_spreadsheet(resident):
    batch = upload(resident, {"a.zip": zipped({"=cmd<b>.csv": capture("heater"), "bad.csv": b""})}, label="@<i>x")
    page = resident.get(batch.get_absolute_url()).text
    assert "<b>" not in page
    assert "<i>" not in page
    good, bad = csv.DictReader(io.StringIO(resident.get(f"{batch.get_absolute_url()}results.csv").text))
    assert (good["file"], good["label"], good["corrected"]) == ("'=cmd<b>.csv", "'@<i>x", "yes")
    assert float(good["power_w"]) == pytest.approx(1200, rel=0.03)
    assert (bad["power_w"], bad["error"]) == ("", "This file is empty.")


def test_deleting_an_upload_keeps_what_it_taught(resident):
    batch = teach(resident, "Tea", capture("kettle", seed=1), b"")
    resident.post(f"{batch.get_absolute_url()}delete/")
    assert not any(model.objects.exists() for model in (Batch, Capture, Samples, Upload))
    assert labels(upload(resident, {"a.csv": capture("kettle")})) == {"a.csv": "Tea"}


def test_deleting_the_household_deletes_its_captures(resident, household, django_capture_on_commit_callbacks):
    teach(resident, "Tea", capture("kettle"), b"")
    waiting = Path(Upload.objects.first().file.path)
    with django_capture_on_commit_callbacks(execute=True):
        household.delete()
    assert not any(model.objects.exists() for model in (Batch, Capture, Samples, Example, Label, Job))
    assert not waiting.exists()


def test_the_demo_has_a_library_and_results_and_offers_its_captures(resident, household):
    batch = add_simulated_captures(household)
    assert add_simulated_captures(household) == batch
    assert labels(batch)["simulated-laptop-beside-a-fridge.csv"] == "laptop"
    again = upload(resident, {"try.zip": resident.get(f"{PAGES}simulated.zip").content})
    assert labels(again) == labels(batch)
