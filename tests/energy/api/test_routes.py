import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from households.models import Appliance, Token, Upload
from tests.homes import START, import_text, plain_file, work

API = "/api/v1/households/home"
JSON = "application/json"


@pytest.fixture
def tv(household):
    household.timezone = "Europe/Berlin"
    household.save()
    tv = Appliance.objects.create(
        household=household, name="tv", kind="tv", standby_max_w=5, active_min_w=20, active_max_w=200
    )
    power = [(100, 0), (60, 300), (1200, 120), (100, None), (140, 0)]
    import_text(household, plain_file(tv=power, occupied=[(460, 1), (1140, 0)]))
    return tv


def test_the_report_has_the_documented_body(tv, reader):
    body = reader.get(f"{API}/report/").json()
    seconds = {"good": 540, "switch_on": 1, "switch_off": 0, "overload": 59, "vacancy": 900}
    expected = {"name": "tv", "kind": "tv", "energy_wh": 45, "coverage": 0.9375, "seconds": seconds}
    assert expected.items() <= body["appliances"][0].items()
    assert [(a["kind"], a["start"], a["end"], a["peak_w"], a["energy_wh"]) for a in body["alerts"]] == [
        ("overload", "2026-03-02T01:01:40+01:00", "2026-03-02T01:02:40+01:00", 300, 5),
        ("vacancy", "2026-03-02T01:07:40+01:00", "2026-03-02T01:22:40+01:00", 120, 30),
    ]


def test_a_period_is_read_in_the_households_zone_and_excludes_its_end(tv, reader):
    body = reader.get(f"{API}/report/?from=2026-03-02T01:01:40&to=2026-03-02T00:02:40Z").json()
    assert (body["appliances"][0]["energy_wh"], len(body["alerts"])) == (5, 1)


def test_a_period_without_readings_has_no_energy_rather_than_zero(tv, reader):
    row = reader.get(f"{API}/report/?from=1990-01-01&to=1991-01-01").json()["appliances"][0]
    assert (row["energy_wh"], row["coverage"]) == (None, 0)


@pytest.mark.parametrize("query", ["from=yesterday", "from=2026-03-03&to=2026-03-02", "to=9999-01-01", "points=0"])
def test_a_bad_query_is_refused(tv, reader, query):
    assert reader.get(f"{API}/series/?{query}").status_code == 400


def test_a_name_is_no_formula_in_the_csv_report(tv, reader):
    Appliance.objects.filter(pk=tv.pk).update(name="=1+1")
    for table, column in (("appliances", "name"), ("alerts", "appliance")):
        text = reader.get(f"{API}/report/?format=csv&table={table}").text
        assert next(csv.DictReader(io.StringIO(text)))[column] == "'=1+1"


def test_series_keep_peaks_and_leave_gaps(tv, reader):
    body = reader.get(f"{API}/series/?points=80").json()
    series = body["appliances"][0]
    assert body["edges"][:2] == [START, START + 20]
    assert (series["max_w"][5], series["mean_w"][10], series["min_w"][68:73]) == (300, 120, [None] * 5)


def test_the_export_has_a_row_a_second_with_unknown_empty(tv, reader):
    rows = reader.get(f"{API}/appliances/{tv.pk}/export/").getvalue().decode().splitlines()
    assert len(rows) == 1601
    assert rows[101] == "2026-03-02T01:01:40+01:00,300,1,1,1"
    assert rows[1400] == "2026-03-02T01:23:19+01:00,,0,,"


def test_alerts_can_be_filtered_paged_and_acknowledged(tv, writer):
    page = writer.get(f"{API}/alerts/?page_size=1").json()
    assert (page["count"], page["results"][0]["kind"]) == (2, "vacancy")
    assert writer.patch(f"{API}/alerts/{page['results'][0]['id']}/", {"acknowledged": True}, JSON).json()[
        "acknowledged"
    ]
    for query in ("state=open", "kind=overload&appliance=TV", "to=2026-03-02T01:05"):
        assert [alert["kind"] for alert in writer.get(f"{API}/alerts/?{query}").json()["results"]] == ["overload"]


def test_a_threshold_set_through_the_api_relabels(tv, writer, resident):
    url = f"{API}/appliances/{tv.pk}/"
    assert resident.patch(url, {"active_max_w": 400}, JSON).status_code == 403
    assert writer.patch(url, {"active_max_w": 10}, JSON).status_code == 400
    assert writer.patch(url, {"active_max_w": 400}, JSON).json()["thresholds"]["active_max_w"] == 400
    assert writer.get(f"{API}/alerts/?kind=overload").json()["count"] == 0


def upload(client, text):
    started = client.post(f"{API}/uploads/", {"file": SimpleUploadedFile("a.csv", text.encode())})
    assert started.status_code == 202
    work()
    return client.get(started["Location"]).json()


def test_an_upload_is_imported_once_and_can_be_undone(writer):
    text = plain_file(lamp=[(1800, 60), (10, None), (1790, 60)])
    summary = upload(writer, text)["result"]["files"][0]
    assert (summary["channels"][0]["readings"], summary["channels"][0]["filled_s"]) == (3590, 10)
    assert upload(writer, text)["result"]["files"][0]["repeated"]
    assert writer.get(f"{API}/report/").json()["appliances"][0]["energy_wh"] == 60
    assert not Upload.objects.exists()

    assert writer.delete(f"{API}/uploads/{summary['id']}/").status_code == 202
    assert writer.get(f"{API}/report/").json()["appliances"] == []


def test_an_unreadable_upload_fails_with_its_cause_and_stores_nothing(household, writer):
    job = upload(writer, "Dear resident,\nthis is a letter.\n")
    assert (job["state"], bool(job["error"])) == ("failed", True)
    assert (household.sources.count(), household.channels.count(), Upload.objects.count()) == (0, 0, 0)


def test_tokens_get_the_documented_codes(household, client, reader, stranger):
    foreign = Token.issue(stranger.user.memberships.get().household, "write")[1]
    assert client.get(f"{API}/report/").status_code == 401
    assert client.get(f"{API}/report/", headers={"Authorization": f"Bearer {foreign}"}).status_code == 404
    assert stranger.get(f"{API}/report/").status_code == 404
    assert reader.post(f"{API}/uploads/").status_code == 403


def test_the_schema_is_valid_and_its_docs_load_nothing_from_elsewhere(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    docs = client.get("/api/v1/docs/")
    assert docs.status_code == 200
    assert "//" not in docs.text


def test_a_csv_report_with_no_alerts_still_has_its_header(reader):
    assert reader.get(f"{API}/report/?format=csv&table=alerts").text.startswith("id,appliance,kind,start,end,")


@pytest.mark.parametrize("start", ["2026-03-02T01:00:00+01:00", "2026-03-02 01:00+01:00", "2026-03-02 01:00"])
def test_an_offset_survives_a_query_string(tv, reader, start):
    assert reader.get(f"{API}/report/?from={start}").json()["from"] == "2026-03-02T01:00:00+01:00"
