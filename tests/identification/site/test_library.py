import pytest

from households.models import Appliance, Household
from identification.methods import METHODS, gaf_inception, inception
from identification.models import Example, Label
from tests.homes import work
from tests.identification.site.captures import PAGES, capture, labels, teach, upload


def correct(client, batch, file, name, **fields):
    response = client.post(batch.captures.get(file=file).get_absolute_url(), {"name": name, **fields})
    work()
    return response


def test_a_correction_is_used_for_the_rest_of_the_upload_and_from_then_on(resident, household):
    plug = Appliance.objects.create(household=household, name="Kitchen plug")
    batch = upload(resident, {"a": capture("kettle"), "b": capture("kettle", seed=1), "c": capture("laptop")})
    correct(resident, batch, "a", "Tea kettle", appliance=plug.pk)
    assert [label == "Tea kettle" for label in labels(batch).values()] == [True, True, False]
    later = upload(resident, {"d": capture("kettle", seed=2)}).captures.get()
    assert (later.result["label"], later.known_as.appliance) == ("Tea kettle", plug)


def test_correcting_again_replaces_the_first_correction(resident):
    batch = upload(resident, {"a": capture("kettle"), "b": capture("kettle", seed=1)})
    correct(resident, batch, "a", "toaster")
    correct(resident, batch, "a", "kettle")
    assert [label.name for label in Label.objects.all()] == ["kettle"]
    assert labels(batch) == {"a": "kettle", "b": "kettle"}


def test_a_mixture_is_one_label_whatever_its_order_and_case(resident):
    teach(resident, "fan + laptop", capture("fan", "laptop", seed=1))
    teach(resident, "Laptop+Fan", capture("fan", "laptop", seed=2))
    teach(resident, "fan", capture("fan", seed=1))
    batch = upload(resident, {"both": capture("fan", "laptop"), "one": capture("fan")})
    assert labels(batch) == {"both": "fan + laptop", "one": "fan"}
    assert Label.objects.count() == 2


def test_renaming_reaches_old_results_and_joins_namesakes(resident):
    teach(resident, "ketle", capture("kettle", seed=1))
    batch = upload(resident, {"a": capture("kettle")})
    teach(resident, "kettle", capture("kettle", seed=2))
    resident.post(f"{PAGES}library/{Label.objects.get(name='ketle').pk}/", {"name": "Kettle"})
    assert [(label.name, label.examples.count()) for label in Label.objects.all()] == [("Kettle", 2)]
    result = batch.captures.get().result
    assert result["label"] == result["candidates"][0]["label"] == "Kettle"


def test_a_removed_label_is_no_longer_an_answer(resident):
    teach(resident, "Tea", capture("kettle", seed=1))
    assert labels(upload(resident, {"a": capture("kettle")})) == {"a": "Tea"}
    resident.post(f"{PAGES}library/{Label.objects.get().pk}/remove/")
    assert "Nothing taught yet" in resident.get(f"{PAGES}library/").text
    assert labels(upload(resident, {"a": capture("kettle")})) != {"a": "Tea"}


def test_a_label_takes_the_appliance_of_its_name_but_never_a_neighbours(resident, household):
    own = Appliance.objects.create(household=household, name="Kettle")
    theirs = Appliance.objects.create(household=Household.objects.create(name="Other"), name="Kettle")
    batch = teach(resident, "kettle", capture("kettle"))
    assert correct(resident, batch, "kettle-0.csv", "kettle", appliance=theirs.pk).status_code == 400
    assert Label.objects.get().appliance == own


def test_every_method_is_asked_and_one_that_cannot_answer_says_why(resident, monkeypatch, tmp_path):
    monkeypatch.setenv("WATTWARD_INCEPTION_DIR", str(tmp_path))
    inception._network.cache_clear()
    gaf_inception._embed_cycle.cache_clear()
    teach(resident, "Hoover", capture("vacuum", seed=1))
    teach(resident, "Notebook", capture("laptop", seed=1))
    asked = upload(resident, {"a": capture("vacuum")}).captures.get()
    resident.post(f"{asked.get_absolute_url()}ask/")
    work()
    asked.refresh_from_db()
    answers = {method: asked.opinions[method]["label"] for method in METHODS}
    assert answers == {"wattward": "Hoover", "knn": "Hoover", "elm": "Hoover", "gaf": None, "svm-gmm": None}
    page = resident.get(asked.get_absolute_url()).text
    assert "weights" in page
    assert "moment of switching" in page


def test_a_comparison_shows_scores_and_confusion_matrices(resident):
    assert resident.post(f"{PAGES}comparison/", {"methods": ["knn"]}).status_code == 400
    for name in ("fan", "laptop"):
        teach(resident, name, *(capture(name, seed=seed) for seed in range(3)))
    resident.post(f"{PAGES}comparison/", {"methods": ["wattward", "knn"]})
    work()
    page = resident.get(f"{PAGES}comparison/")
    assert [method["confusion"] for method in page.context["compared"]["methods"]] == [[[3, 0], [0, 3]]] * 2
    assert page.text.count('class="right"') == 4


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_neighbour_finds_nothing_at_either_address(resident, stranger, method):
    batch = teach(resident, "Tea", capture("kettle"))
    paths = [f"uploads/{batch.pk}/", f"captures/{batch.captures.get().pk}/", f"library/{Label.objects.get().pk}/"]
    paths += [f"{paths[0]}results.csv"] if method == "get" else [f"{paths[0]}delete/", f"{paths[1]}ask/"]
    for path in paths:
        for slug in ("home", "next-door"):
            assert getattr(stranger, method)(f"/h/{slug}/identify/{path}").status_code == 404
    stranger.post(f"/h/next-door/identify/library/{Label.objects.get().pk}/remove/")
    stranger.post(f"/h/next-door/identify/library/examples/{Example.objects.get().pk}/remove/")
    assert Example.objects.exists()
