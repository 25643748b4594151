import io
import subprocess
import sys

import pytest
from django.core.management import call_command
from django.urls import reverse

from energy.cnn import upkeep
from energy.cnn.models import Version
from energy.history.cnn_labels import second_labels
from energy.history.models import LabelledDay
from energy.imports.importing import undo
from energy.series.models import Source
from energy.series.spans import DAY_S
from households.models import Job
from households.refusal import Refusal
from tests.homes import START, import_text, plain_file, work

EVENINGS = [(3000, 0), (600, 100)] * 15
# A job saves its progress from another thread, which would wait on a test that ran inside a transaction.
pytestmark = [pytest.mark.usefixtures("brief_training"), pytest.mark.django_db(transaction=True)]


@pytest.fixture
def tv(television):
    return television(tv=EVENINGS, step_s=10)


def settle():
    """The kinds of job that one sweep leads to."""
    upkeep.sweep()
    kinds = sorted(Job.objects.filter(state="queued").values_list("kind", flat=True))
    work()
    assert not Job.objects.exclude(state="done").exists()
    return kinds


def add_day(household, day):
    import_text(household, plain_file(START + day * DAY_S, 10, tv=EVENINGS), f"{day}.csv")


def test_a_model_is_trained_unasked_and_labels_the_history_and_what_comes_next(tv, household):
    assert settle() == ["train_cnn"]
    assert (second_labels(tv, START, START + 54_000) >= 0).all()
    assert settle() == []
    add_day(household, 1)
    assert settle() == ["label_cnn"]
    assert (second_labels(tv, START + DAY_S, START + DAY_S + 54_000) >= 0).all()

    undo(Source.objects.get(name="1.csv"))
    work()
    assert set(second_labels(tv, START + DAY_S, START + 2 * DAY_S)) == {-1}
    settle()
    assert LabelledDay.objects.count() == 1


def test_new_thresholds_bring_a_new_version_and_a_worse_one_does_not_take_over(tv, change, monkeypatch):
    settle()
    monkeypatch.setattr("energy.detection.cnn.training.SWITCH_HANDICAP", -100)
    change(tv, active_max_w=150)
    assert settle() == ["label_cnn", "train_cnn"]
    worse = Version.objects.first()
    assert (worse.number, worse.adopted, worse.thresholds["active_max_w"]) == (2, False, 150)
    assert worse.validation.score < worse.rival_score
    assert LabelledDay.objects.get().version == Version.objects.in_use().number == 1
    assert settle() == []


def test_falling_agreement_brings_one_new_version(tv, household):
    settle()
    add_day(household, 1)
    settle()
    LabelledDay.objects.update(agreed_s=54_000)
    assert settle() == []
    LabelledDay.objects.update(agreed_s=50_000)
    assert settle() == ["train_cnn"]
    assert Version.objects.first().tested_until_s == START + DAY_S + 54_000
    assert settle() == []


def test_a_model_of_an_older_format_is_replaced_and_its_labels_stay_meanwhile(tv):
    settle()
    Version.objects.update(format=0)
    assert (second_labels(tv, START, START + 100) >= 0).all()
    assert settle() == ["train_cnn"]
    assert Version.objects.in_use().number == 2


def test_labelling_for_alerts_comes_to_rest(tv, change):
    change(tv, alert_source="cnn")
    assert [settle() for _ in range(3)] == [["train_cnn"], ["label_cnn"], []]


def test_a_failed_training_is_shown_and_not_tried_again_at_once(tv, resident, monkeypatch):
    def refuse(*arguments):
        raise Refusal("The readings are means.")

    monkeypatch.setattr("energy.cnn.history.course", refuse)
    for _ in range(2):
        upkeep.sweep()
        work()
    assert Job.objects.filter(kind="train_cnn").count() == 1
    assert "The readings are means." in resident.get(reverse("cnn-model", args=["home", tv.pk])).text


@pytest.mark.parametrize(
    ("rows", "step_s", "words"), [(EVENINGS[:4], 10, "and tv has 2. The rules carry on"), (EVENINGS, 60, "too coarse")]
)
def test_too_little_or_too_coarse_data_is_said_everywhere(television, admin, writer, rows, step_s, words):
    tv = television(tv=rows, step_s=step_s)
    assert settle() == []
    assert words in admin.get(reverse("cnn-model", args=["home", tv.pk])).text
    route = reverse("api-model", args=["home", tv.pk])
    assert writer.get(route).json()["state"] == "unavailable"
    assert words in writer.post(route).json()["detail"]
    with pytest.raises(Refusal, match=words):
        call_command("train", household="Home", appliance="tv", stderr=io.StringIO())


def test_the_command_trains_only_before_the_time_given_and_labels_everything(tv, household):
    add_day(household, 3)
    import_text(household, plain_file(kettle=[(60, 0)]), "kettle.csv")
    out, err = io.StringIO(), io.StringIO()
    call_command("train", household="Home", until="2026-03-02T14:00", stdout=out, stderr=err)
    version = Version.objects.get()
    assert START == version.trained_from_s < version.tested_from_s < version.tested_until_s == START + 14 * 3600
    assert (second_labels(tv, START + 3 * DAY_S, START + 3 * DAY_S + 54_000) >= 0).all()
    assert "tv: version 1 is in use" in out.getvalue()
    assert "epoch 2 of 2" in err.getvalue()
    assert "and kettle has" in err.getvalue()
    with pytest.raises(Refusal, match="has none before that time"):
        call_command("train", household="Home", appliance="tv", until="2020-01-01", stderr=err)


def test_the_page_and_the_api_show_the_same_model_to_its_household_alone(tv, admin, resident, stranger, reader):
    page, route = (reverse(name, args=["home", tv.pk]) for name in ("cnn-model", "api-model"))
    assert reader.get(route).json()["state"] == "waiting"
    assert [client.post(page + "train/").status_code for client in (resident, stranger, admin)] == [403, 404, 302]
    assert reader.post(route).status_code == 403
    assert reader.get(route).json()["state"] == "training"
    work()
    body = reader.get(route).json()
    (version,) = body["versions"]
    assert (body["state"], body["in_use"], len(version["curve"])) == ("ready", 1, 2)
    assert version["tested_from"] == "2026-03-02T12:00:00Z"
    assert sum(map(sum, version["recorded"]["counts"])) == 10_800
    assert sum(version["recorded"]["percentages"][0]) == pytest.approx(100)
    assert f"{version['recorded']['errors_s']:,} wrong of 10,800" in resident.get(page).text
    assert [stranger.get(url).status_code for url in (page, route)] == [404, 404]
    assert resident.get(page + "2/").status_code == 404

    assert resident.post(page + "source/", {"source": "cnn"}).status_code == 403
    assert admin.post(page + "source/", {"source": "oracle"}).status_code == 400
    assert "Alerts come from the CNN" in admin.post(page + "source/", {"source": "cnn"}, follow=True).text


def test_pages_sweeps_and_imports_never_load_tensorflow():
    code = (
        "import django, sys; django.setup();"
        "import energy.site.urls, energy.cnn.jobs, energy.imports.importing;"
        "sys.exit('tensorflow' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
