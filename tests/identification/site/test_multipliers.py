from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps

from identification import kept
from identification.methods.answer import examine
from identification.models import Capture, Example, Samples
from identification.waveform.cleaning import Hints, rescaled
from tests.homes import work
from tests.identification.site.captures import API, bare, capture, labels, upload

JSON = "application/json"
SCOPE = bare("heater", (200, 100))
WRONG = {"rate_hz": 3200, "voltage_scale": 200, "current_scale": 10}


def powers(batch):
    return [each.result["power_w"] for each in batch.captures.all()]


def about(watts):
    return pytest.approx(watts, rel=0.03)


def as_stored_by_0_1_0():
    for samples in Samples.objects.all():
        found = kept.unpack(samples.data)
        samples.data = kept.pack(replace(found, capture=replace(found.capture, scales=None, origin="")))
        samples.save()
    Capture.objects.update(voltage_scale=None, current_scale=None)
    Example.objects.update(voltage_scale=None, current_scale=None, origin="")
    import_module("identification.migrations.0002_following_and_multipliers").note_multipliers(apps, None)


def test_a_wrong_multiplier_is_shown_and_corrected_for_a_selection_with_what_it_taught(resident):
    later = upload(resident, {"later": capture("heater", seed=1)})
    batch = upload(resident, {"a": SCOPE, "b": bare("fan", (200, 10))}, **WRONG)
    first, url = batch.captures.first(), f"{batch.get_absolute_url()}multipliers/"
    resident.post(first.get_absolute_url(), {"name": "Stove"})
    work()
    for address in (batch.get_absolute_url(), first.get_absolute_url()):
        assert "V \N{MULTIPLICATION SIGN} 200, A \N{MULTIPLICATION SIGN} 10" in resident.get(address).text
    assert labels(later) != {"later": "Stove"}

    for _ in range(2):
        resident.post(url, {"captures": [first.pk], "current_scale": 100})
        work()
        assert powers(batch) == about([1200, 40])
    assert [(each.power_w, each.current_scale) for each in Example.objects.all()] == [(about(1200), 100)]
    assert labels(later) == {"later": "Stove"}

    resident.post(url, {"every": "on", "current_scale": 10})
    assert powers(batch) == about([120, 40])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"voltage_scale": 2}, "not mains"),
        ({"current_scale": 1e6}, "up to 1,000 A"),
        ({"current_scale": 0}, "not possible"),
        ({}, "Give a"),
    ],
)
def test_an_impossible_multiplier_changes_nothing(resident, given, cause):
    batch = upload(resident, {"a": SCOPE}, **WRONG)
    assert cause in resident.post(f"{batch.get_absolute_url()}multipliers/", {"every": "on", **given}).text
    assert powers(batch) == about([120])


def test_a_script_corrects_one_capture_or_a_whole_upload(resident, writer):
    batch = upload(resident, {"a": SCOPE, "b": bare("fan", (200, 100))}, **WRONG)
    one = writer.patch(f"{API}captures/{batch.captures.first().pk}/", {"current_scale": 100}, JSON).json()
    assert (one["power_w"], one["voltage_scale"], one["current_scale"]) == (about(1200), 200, 100)
    assert writer.patch(f"{API}batches/{batch.pk}/", WRONG, JSON).status_code == 202
    assert powers(batch) == about([1200, 4])
    assert writer.patch(f"{API}batches/{batch.pk}/", {"current_scale": 100}, JSON).status_code == 202
    assert powers(batch) == about([1200, 40])


@pytest.mark.parametrize(("age", "name"), [(lambda: None, "renamed.csv"), (as_stored_by_0_1_0, "a.csv")])
def test_the_same_file_replaces_itself_and_a_namesake_does_not(resident, age, name):
    upload(resident, {"a.csv": SCOPE}, label="Stove", **WRONG)
    age()
    upload(resident, {name: SCOPE}, label="Stove", **WRONG | {"current_scale": 100})
    assert [each.power_w for each in Example.objects.all()] == about([1200])
    age()
    upload(resident, {name: capture("heater", seed=1)}, label="Stove")
    assert Example.objects.count() == 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_capture_of_0_1_0_has_its_uploads_multipliers_only_if_it_was_read_with_them(resident, order):
    batch = upload(resident, dict([("scope", SCOPE), ("whole", capture("fan"))][::order]))
    resident.post(batch.get_absolute_url(), WRONG)
    work()
    as_stored_by_0_1_0()
    assert dict(batch.captures.values_list("file", "current_scale")) == {"scope": 10, "whole": None}
    scope = batch.captures.get(file="scope")
    resident.post(f"{batch.get_absolute_url()}multipliers/", {"captures": [scope.pk], "current_scale": 100})
    assert powers(batch) == about([1200, 40][::order])


@pytest.mark.parametrize(("before", "after"), [(10, 100), (-10, 100), (10, -100)])
def test_correcting_a_multiplier_gives_what_reading_the_file_with_it_would(before, after):
    data = bare("vacuum", (200, 100))
    read, expected = (examine(data, hints=Hints(3200, 200, scale)).capture for scale in (before, after))
    found = rescaled(read, Hints(current_scale=after))
    np.testing.assert_allclose(found.current_a, expected.current_a, atol=1e-9)
    assert (found.corrections, found.scales, found.origin) == (expected.corrections, (200, after), expected.origin)


def test_an_upload_can_be_put_back_to_its_first_multiplier_after_a_correction(resident, writer):
    batch = upload(resident, {"a": capture("fridge"), "b": capture("fridge", seed=1)}, current_scale=1)
    resident.post(f"{batch.get_absolute_url()}multipliers/", {"every": "on", "current_scale": 10})
    assert writer.get(f"{API}batches/{batch.pk}/").json()["current_scale"] == 10
    writer.patch(f"{API}batches/{batch.pk}/", {"current_scale": 1}, JSON)
    work()
    assert powers(batch) == about([130, 130])
