import csv
import io

from django.contrib.admin import site
from django.urls import reverse

from households.models import Job
from identification import jobs, library
from identification.models import Capture, Example, Label
from tests.homes import work
from tests.identification.site.captures import API, PAGES, bare, capture, labels, teach, upload

JSON = "application/json"


def everything_shown(client, batch):
    addresses = [batch.get_absolute_url(), f"{batch.get_absolute_url()}results.csv"]
    addresses += [each.get_absolute_url() for each in batch.captures.all()]
    client.get(PAGES)  # The message that confirms a change may name what was changed.
    return "".join(client.get(address).text for address in addresses)


def rows(client, batch):
    return list(csv.DictReader(io.StringIO(client.get(f"{batch.get_absolute_url()}results.csv").text)))


def test_results_their_csv_and_every_methods_answer_follow_a_renaming_and_a_removal(resident, monkeypatch):
    monkeypatch.setattr(jobs, "METHODS", {name: jobs.METHODS[name] for name in ("wattward", "knn")})
    teach(resident, "Hoover", capture("vacuum", seed=1))
    teach(resident, "Notebook", capture("laptop", seed=1))
    batch = upload(resident, {"a": capture("vacuum"), "b": capture("laptop")})
    other = upload(resident, {"c": capture("vacuum", seed=2)}, method="knn")
    asked, label = batch.captures.get(file="a"), Label.objects.get(name="Hoover")
    resident.post(f"{asked.get_absolute_url()}ask/")
    work()

    resident.post(f"{PAGES}library/{label.pk}/", {"name": "Sweeper"})
    assert labels(batch)["a"] == "Sweeper"
    work()
    asked.refresh_from_db()
    assert [each["label"] for each in asked.opinions.values()] == ["Sweeper"] * 2
    assert "Hoover" not in everything_shown(resident, batch) + everything_shown(resident, other)

    resident.post(f"{PAGES}library/{label.pk}/remove/")
    assert "Sweeper" not in str(rows(resident, batch)[0]), "not even before the worker has come"
    work()
    asked.refresh_from_db()
    assert set(asked.opinions) == {"wattward", "knn"}
    assert "Sweeper" not in everything_shown(resident, batch) + everything_shown(resident, other)
    assert "could not be used" in resident.get(other.get_absolute_url()).text
    assert not Job.objects.exclude(state="done").exists()


def test_every_way_of_changing_the_library_reaches_earlier_uploads(resident, writer):
    earlier = upload(resident, {"a": capture("kettle")})
    removals = [
        lambda: writer.delete(f"{API}labels/{Label.objects.get().pk}/"),
        lambda: writer.delete(f"{API}examples/{Example.objects.get().pk}/"),
        lambda: site.get_model_admin(Label).delete_queryset(None, Label.objects.all()),
    ]
    for remove in removals:
        teach(resident, "Tea", capture("kettle", seed=1))
        assert labels(earlier) == {"a": "Tea"}
        remove()
        work()
        assert "'Tea'" not in str(list(Capture.objects.values_list("answer")))


def test_a_change_while_an_upload_is_read_is_not_missed_and_does_not_end_its_job(resident, household):
    teach(resident, "Tea", capture("kettle", seed=1))
    batch = upload(resident, {"a": capture("kettle")}, finish=False)

    def rename_midway(share, stage):
        if stage.startswith("Reading"):
            library.rename(Label.objects.get(), "Coffee", None)

    jobs.bring_up_to_date(batch, rename_midway)
    assert batch.captures.count() == 1
    work()
    assert labels(batch) == {"a": "Coffee"}


def test_files_that_wait_are_taught_under_the_new_name(resident):
    batch = upload(resident, {"a": capture("heater", seed=1), "b": bare("heater")}, label="heatr")
    resident.post(f"{PAGES}library/{Label.objects.get().pk}/", {"name": "Heater"})
    resident.post(batch.get_absolute_url(), {"rate_hz": 3200})
    work()
    assert [(each.name, each.examples.count()) for each in Label.objects.all()] == [("Heater", 2)]


def test_a_correction_shows_the_examples_that_contradict_it_and_moves_them(resident, writer):
    wrong = teach(resident, "toaster", *(capture("kettle", seed=seed) for seed in range(3)))
    teach(resident, "Notebook", capture("laptop"))
    batch = upload(resident, {str(seed): capture("kettle", seed=seed) for seed in range(3, 6)})
    first = batch.captures.first()
    page = resident.post(first.get_absolute_url(), {"name": "Tea"}, follow=True)
    assert "counts from now on" not in page.text
    shown = page.context["conflicts"]
    assert sorted(each.file for each in shown) == [f"toaster-{at}.csv" for at in range(3)]
    listed = writer.get(f"{API}captures/{first.pk}/").json()["conflicts"]
    assert [each["id"] for each in listed] == [each.pk for each in shown]

    assert writer.put(f"{API}examples/{shown[0].pk}/", {"label": "tea"}, JSON).status_code == 200
    moved = {"name": "Tea", "examples": [each.pk for each in shown[1:]], "batch": batch.pk}
    assert resident.post(f"{PAGES}library/move/", moved).url == batch.get_absolute_url()
    work()
    assert [*labels(wrong).values(), *labels(batch).values()] == ["Tea"] * 6
    assert [label.name for label in Label.objects.all()] == ["Notebook", "Tea"]


def test_an_upload_that_teaches_shows_its_conflicts_and_a_neighbour_cannot_move_them(resident, stranger):
    teach(resident, "toaster", capture("kettle"))
    batch = teach(resident, "Tea", capture("kettle", seed=1))
    (example,) = resident.get(batch.get_absolute_url()).context["conflicts"]
    moved = {"name": "theirs", "examples": [example.pk]}
    assert stranger.post(reverse("identify-move", args=["next-door"]), moved).status_code == 400
    assert Label.objects.count() == 2


def test_a_mixture_does_not_conflict_with_its_largest_part_unless_it_is_that_part_alone(resident):
    teach(resident, "kettle", capture("kettle"))
    mixed = teach(resident, "kettle + fan", capture("kettle", "fan", seed=1))
    assert not resident.get(mixed.get_absolute_url()).context["conflicts"]
    mistaken = teach(resident, "kettle + laptop", capture("kettle", duration_s=0.4))
    assert resident.get(mistaken.get_absolute_url()).context["conflicts"][0].label.name == "kettle"


def test_a_refused_method_does_not_stick_to_its_upload(resident):
    batch = upload(resident, {"a": capture("kettle"), "b": capture("kettle", seed=1)})
    resident.post(batch.get_absolute_url(), {"method": "knn"})
    work()
    batch.refresh_from_db()
    assert (batch.method, batch.job.state) == ("wattward", "failed")
    assert resident.get(batch.get_absolute_url()).text.count("at least two different appliances") == 1
    resident.post(batch.captures.first().get_absolute_url(), {"name": "Tea"})
    work()
    assert labels(batch) == {"a": "Tea", "b": "Tea"}
    assert "at least two" not in resident.get(batch.get_absolute_url()).text


def test_the_csv_gives_each_status_and_no_command_line_option(resident, writer):
    teach(resident, "Tea", capture("kettle", seed=1))
    batch = upload(resident, {"a": capture("kettle"), "b": b"", "c": bare("fan", (200, 10))}, rate_hz=3200)
    assert [row["status"] for row in rows(resident, batch)] == ["named", "not read", "needs an answer"]
    assert "--current" not in everything_shown(resident, batch) + writer.get(f"{API}batches/{batch.pk}/captures/").text
    named = writer.get(f"{API}batches/{batch.pk}/").json()["named"]
    Capture.objects.filter(file="a").update(
        answer=Capture.objects.get(file="a").answer | {"label": None, "family": "x"}
    )
    assert (named, writer.get(f"{API}batches/{batch.pk}/").json()["named"]) == (1, 0)


def test_a_methods_refusal_is_not_shown_once_the_library_has_changed(resident):
    batch = upload(resident, {"a": capture("kettle")}, method="knn")
    assert "the library has 0" in resident.get(batch.get_absolute_url()).text
    teach(resident, "Tea", capture("kettle", seed=1))
    assert "could not be used" not in resident.get(batch.get_absolute_url()).text


def test_files_that_wait_do_not_bring_back_a_name_that_was_corrected_away(resident):
    batch = upload(resident, {"a": capture("heater", seed=1), "b": bare("heater")}, label="heatr")
    resident.post(batch.captures.get(file="a").get_absolute_url(), {"name": "Warm"})
    resident.post(batch.get_absolute_url(), {"rate_hz": 3200})
    work()
    assert [label.name for label in Label.objects.all()] == ["Warm"]
    assert labels(batch) == {"a": "Warm", "b": "Warm"}


def test_an_upload_does_not_offer_its_name_to_what_looks_like_a_capture_that_was_corrected(resident):
    teach(resident, "toaster", capture("kettle"))
    batch = teach(resident, "Work", capture("laptop"), capture("kettle", seed=1), capture("laptop", seed=1))
    for file, name in (("Work-1.csv", "Tea"), ("Work-2.csv", "Play")):
        resident.post(batch.captures.get(file=file).get_absolute_url(), {"name": name})
    assert resident.get(batch.get_absolute_url()).context["conflicts"] == []
