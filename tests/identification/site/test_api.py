import re

import pytest

from households.models import Appliance, Household
from identification.models import Batch, Capture
from tests.homes import work
from tests.identification.site.captures import API, bare, capture, switched, uploaded

JSON = "application/json"


def send(client, files, **fields):
    response = client.post(f"{API}batches/", {"file": uploaded(files), **fields})
    assert response.status_code == 202, response.content
    work()
    return f"{API}batches/{response.json()['id']}/"


def results(client, batch):
    return client.get(f"{batch}captures/").json()["results"]


def test_a_script_uploads_answers_a_question_and_corrects(writer, reader, household):
    plug = Appliance.objects.create(household=household, name="Plug")
    batch = send(writer, {"a.csv": capture("kettle", seed=1), "b.csv": bare("kettle")})
    state = reader.get(batch).json()
    assert (state["job"]["state"], state["captures"], state["unread"]) == ("done", 2, 1)
    first, second = results(reader, batch)
    assert len(first["candidates"]) >= 3
    assert (second["label"], second["needs"]) == (None, "rate_hz")

    assert writer.patch(batch, {"rate_hz": 3200}, JSON).status_code == 202
    corrected = writer.put(f"{API}captures/{first['id']}/", {"label": "Tea", "appliance": plug.pk}, JSON).json()
    assert (corrected["label"], corrected["corrected"]) == ("Tea", True)
    work()
    assert [(each["label"], each["appliance"]) for each in results(reader, batch)] == [("Tea", plug.pk)] * 2
    assert reader.get(f"{batch}export/", headers={"Accept": "text/csv"}).text.count(",Plug,") == 2


def test_the_method_is_chosen_by_name(writer):
    assert [each["name"] for each in writer.get(f"{API}methods/").json()] == [
        "wattward",
        "knn",
        "gaf",
        "elm",
        "svm-gmm",
    ]
    send(writer, {"a.csv": capture("fan", seed=1)}, label="Desk fan")
    send(writer, {"a.csv": capture("laptop", seed=1)}, label="Notebook")
    (result,) = results(writer, send(writer, {"a.csv": capture("fan")}, method="knn"))
    assert (result["method"], result["label"]) == ("knn", "Desk fan")
    assert writer.post(f"{API}batches/", {"file": uploaded({"a": b"1"}), "method": "magic"}).status_code == 400


def test_the_figures_are_those_of_the_capture(writer):
    good, bad = results(writer, send(writer, {"a.csv": switched("heater"), "b.csv": b""}))
    figures = writer.get(f"{API}captures/{good['id']}/figures/").json()
    assert [event["at_s"] for event in figures["events"]] == pytest.approx([0.3, 1.3], abs=0.02)
    assert max(figures["phases"][0]["voltage_v"]["values"]) == pytest.approx(230 * 2**0.5, rel=0.05)
    assert figures["cycle"]["harmonic_a"][0] == pytest.approx(1200 / 230 * 2**0.5, rel=0.03)
    assert len(figures["gadf"]) == len(figures["gasf"][0])
    assert "empty" in writer.get(f"{API}captures/{bad['id']}/figures/").json()["detail"]
    assert writer.put(f"{API}captures/{bad['id']}/", {"label": "x"}, JSON).status_code == 400


def test_the_library_is_listed_renamed_compared_and_emptied(writer):
    assert writer.get(f"{API}comparison/").status_code == 404
    for name in ("fan", "laptop"):
        send(writer, {f"{seed}.csv": capture(name, seed=seed) for seed in range(2)}, label=name)
    fan, laptop = writer.get(f"{API}labels/").json()["results"]
    renamed = writer.patch(f"{API}labels/{fan['id']}/", {"name": "Desk fan"}, JSON).json()
    assert (renamed["name"], renamed["own_examples"]) == ("Desk fan", 2)
    theirs = Appliance.objects.create(household=Household.objects.create(name="Other"), name="Fan")
    assert writer.patch(f"{API}labels/{fan['id']}/", {"appliance": theirs.pk}, JSON).status_code == 400

    assert writer.post(f"{API}comparison/", {"methods": ["wattward"]}, JSON).status_code == 202
    work()
    assert writer.get(f"{API}comparison/").json()["result"]["methods"][0]["labels"] == ["Desk fan", "laptop"]

    assert writer.delete(f"{API}labels/{laptop['id']}/").status_code == 204
    for example in writer.get(f"{API}examples/").json()["results"]:
        assert writer.delete(f"{API}examples/{example['id']}/").status_code == 204
    assert writer.get(f"{API}labels/").json()["count"] == 0


def test_every_route_keeps_the_access_rule(writer, reader, stranger, client):
    batch = send(writer, {"a.csv": capture("fan")}, label="fan")
    one = f"{API}captures/{results(writer, batch)[0]['id']}/"
    label, example = (
        f"{API}{kind}/{writer.get(f'{API}{kind}/').json()['results'][0]['id']}/" for kind in ("labels", "examples")
    )
    for url in [batch, f"{batch}captures/", f"{batch}export/", one, f"{one}figures/", label]:
        assert [each.get(url).status_code for each in (reader, client, stranger)] == [200, 401, 404]
        assert stranger.get(url.replace("/home/", "/next-door/")).status_code == 404
    writes = {batch: "delete", one: "put", f"{one}opinions/": "post", label: "patch", example: "delete"}
    for url, method in writes.items():
        assert getattr(reader, method)(url).status_code == 403
        assert getattr(stranger, method)(url.replace("/home/", "/next-door/")).status_code == 404


def test_a_family_is_the_answer_in_the_api_the_csv_and_the_pages_and_not_sure_has_no_percentage(writer, resident):
    batch = send(writer, {"a.csv": switched("kettle"), "b.csv": capture("incandescent light bulb")})
    kettle, bulb = results(writer, batch)
    assert (kettle["label"], kettle["family"], kettle["status"]) == (None, "heating element", "family")
    assert kettle["confidence"] == kettle["candidates"][0]["confidence"] < kettle["family_confidence"]
    assert {event["family"] for event in kettle["events"]} == {"heating element"}
    assert f"heating element,{kettle['family_confidence']}" in writer.get(f"{batch}export/").text
    assert bulb["status"] == "not sure"

    table = resident.get(Batch.objects.get().get_absolute_url()).text
    assert "such as a heater, kettle" in table
    assert re.findall(r'"Confidence" class="number">(\d+)', table) == [f"{100 * kettle['family_confidence']:.0f}"]
    family, unsure = (resident.get(each.get_absolute_url()).text for each in Capture.objects.all())
    assert "<h1>Heating element</h1>" in family
    assert bulb["doubt"] in unsure
