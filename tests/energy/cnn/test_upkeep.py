import io
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.urls import reverse
from numpy._core._multiarray_umath import __cpu_features__

from energy.alerts.models import Alert
from energy.cnn import upkeep
from energy.cnn.models import Version
from energy.detection.outline import Label
from energy.history.cnn_labels import compare
from energy.history.models import LabelledDay
from energy.imports.importing import undo
from energy.series.models import Source
from energy.series.spans import DAY_S
from households.models import Job
from households.refusal import Refusal
from tests.energy.cnn.seconds import second_labels
from tests.homes import START, import_text, plain_file, work

EVENINGS = [(3000, 0), (600, 100)] * 15
# A job saves its progress from another thread, which would wait on a test that ran inside a transaction.
pytestmark = [pytest.mark.usefixtures("instant_training"), pytest.mark.django_db(transaction=True)]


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


def train(appliance):
    upkeep.request_training(appliance)
    work()


def stored(appliance, start, end):
    return set(compare(appliance, start, end, fill=False).cnn.tolist())


def test_a_worker_labels_the_history_and_what_comes_next_and_trains_nothing_unasked(tv, household, change):
    assert settle() == ["label_cnn"]
    assert stored(tv, START, START + 54_000) == {0, 1, 2}
    assert settle() == []
    add_day(household, 1)
    assert settle() == ["label_cnn"]
    assert stored(tv, START + DAY_S, START + DAY_S + 54_000) == {0, 1, 2}
    change(tv, active_max_w=90, alert_source="cnn")
    assert [settle() for _ in range(2)] == [["label_cnn"], []]
    assert stored(tv, START, START + 54_000) == {0, 1, 2, 3}

    undo(Source.objects.get(name="1.csv"))
    work()
    assert set(second_labels(tv, START + DAY_S, START + 2 * DAY_S)) == {-1}
    settle()
    assert LabelledDay.objects.count() == 1
    assert not Version.objects.exists()


def test_today_is_left_to_its_readers_until_it_is_over(television, household, monkeypatch):
    today = int(time.time()) // DAY_S * DAY_S - DAY_S
    tv = television(tv=[(60, 100)], start=today)
    with monkeypatch.context() as patch:
        patch.setattr("energy.cnn.labelling.time", SimpleNamespace(time=lambda: today + 600))
        assert settle() == ["label_cnn"]
        import_text(household, plain_file(today + 60, tv=[(60, 100)]), "more.csv")
        assert settle() == []
        assert set(second_labels(tv, today, today + 120)) == {0}
    assert settle() == ["label_cnn"]


def test_a_worse_version_does_not_take_over(tv, instant_training):
    train(tv)
    instant_training[Label.SWITCH_ON] = 100
    train(tv)
    worse = Version.objects.first()
    assert (worse.number, worse.adopted) == (2, False)
    assert worse.validation.score < worse.rival_score
    assert LabelledDay.objects.get().version == Version.objects.in_use().number == 1
    assert settle() == []


def test_a_poor_network_hides_no_overload_and_an_admin_can_go_back(television, change, instant_training, admin):
    tv = television(tv=[(60, 0), (4800, 100), (60, 250), *EVENINGS], step_s=10)
    change(tv, kind="lamp", alert_source="cnn")
    instant_training[Label.GOOD] = 1000
    train(tv)
    assert [alert.kind for alert in Alert.objects.all()] == ["overload"]
    page = admin.post(reverse("cnn-model-shipped", args=["home", tv.pk]), follow=True)
    assert "The built-in network labels tv" in page.text
    work()
    assert {alert.kind for alert in Alert.objects.all()} == {"overload", "overrun"}
    assert settle() == ["label_cnn"]


def test_a_model_of_an_older_format_gives_way_to_the_shipped_one(tv):
    train(tv)
    Version.objects.update(format=0)
    assert settle() == ["label_cnn"]
    assert LabelledDay.objects.get().version == 0


def test_a_failed_training_is_shown(tv, resident, monkeypatch):
    def refuse(*arguments):
        raise Refusal("The readings are means.")

    monkeypatch.setattr("energy.cnn.history.course", refuse)
    train(tv)
    assert "The readings are means." in resident.get(reverse("cnn-model", args=["home", tv.pk])).text


def test_without_avx_labels_still_come_and_training_says_why_it_cannot(tv, admin, writer, monkeypatch):
    monkeypatch.setitem(__cpu_features__, "AVX", False)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    assert settle() == ["label_cnn"]
    assert "no AVX" in admin.get(reverse("cnn-model", args=["home", tv.pk])).text
    assert "no AVX" in writer.post(reverse("api-model", args=["home", tv.pk])).json()["detail"]
    with pytest.raises(Refusal, match="no AVX"):
        call_command("train", household="Home")


@pytest.mark.parametrize(
    ("rows", "step_s", "words"), [(EVENINGS[:4], 10, "and tv has 2."), (EVENINGS, 60, "too coarse")]
)
def test_too_little_or_too_coarse_data_is_said_everywhere(television, admin, writer, rows, step_s, words):
    tv = television(tv=rows, step_s=step_s)
    assert words in admin.get(reverse("cnn-model", args=["home", tv.pk])).text
    route = reverse("api-model", args=["home", tv.pk])
    assert writer.get(route).json()["state"] == ("ready" if step_s == 10 else "unavailable")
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
    assert "epoch 16 of 16" in err.getvalue()
    assert "and kettle has" in err.getvalue()
    with pytest.raises(Refusal, match="has none before that time"):
        call_command("train", household="Home", appliance="tv", until="2020-01-01", stderr=err)


def test_the_page_and_the_api_show_the_same_model_to_its_household_alone(tv, admin, resident, stranger, reader):
    page, route = (reverse(name, args=["home", tv.pk]) for name in ("cnn-model", "api-model"))
    assert [reader.get(route).json()[key] for key in ("state", "in_use")] == ["ready", None]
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


def test_pages_imports_and_labelling_never_load_tensorflow():
    code = (
        "import django, sys; django.setup();"
        "import energy.site.urls, energy.cnn.jobs, energy.imports.importing;"
        "from energy.detection.cnn.detector import shipped; import numpy;"
        "shipped().graph.logits(numpy.ones((1, 12, 17), 'f4'));"
        "sys.exit('tensorflow' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
