from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from energy.alerts.models import Alert
from energy.demo import household as demo
from energy.demo.expiry import remove_old
from households.commands import Command
from households.models import Appliance, Household, Membership
from households.refusal import Refusal
from tests.feeds import report
from tests.homes import START, import_text, plain_file, work


def test_an_empty_household_offers_three_ways_in(resident):
    page = resident.get("/h/home/").text
    assert all(way in page for way in ("Upload a file", "Connect a device", "Look at the demo"))


def test_a_visitors_demo_is_theirs_alone_and_takes_nothing_real(household, resident, admin, monkeypatch):
    monkeypatch.setattr(demo, "CYCLE_DAYS", 1)
    for _ in range(2):
        assert "Getting it ready" in resident.post("/demo/", follow=True).text
    work()
    page = resident.get("/demo/", follow=True)
    url, shown = page.redirect_chain[-1][0], Household.objects.get(simulated=True)
    assert all(text in page.text for text in ("Simulated household", "Fridge", "Close the demo"))
    assert (shown.sources.count(), household.channels.count()) == (1, 0)
    assert resident.get("/").url == "/h/home/"

    operator = Client()
    operator.force_login(User.objects.create_superuser("operator"))
    assert [client.get(url).status_code for client in (admin, operator)] == [404, 404]
    assert operator.get("/").url == "/h/home/"
    for path in (f"{url}uploads/", f"/api/v1/households/{shown.slug}/uploads/"):
        file = SimpleUploadedFile("mine.csv", plain_file(tv=[(60, 100)]).encode())
        assert "only to look at" in resident.post(path, {"file": file}).text
    assert resident.post(f"{url}alerts/acknowledge/", {"up_to": 1000}).status_code == 302

    resident.post("/demo/", {"remove": ""})
    assert list(Household.objects.all()) == [household]


def test_commands_do_not_know_of_a_visitors_demo(household, resident):
    resident.post("/demo/")
    with pytest.raises(Refusal, match=r"Households: Home\.$"):
        Command().household(demo.NAME)


def test_a_demo_goes_after_a_day(household, resident, admin):
    resident.post("/demo/")
    Household.objects.update(created_at=timezone.now() - timedelta(hours=25))
    admin.post("/demo/")
    remove_old()
    assert {each.slug for each in Household.objects.all()} == {"home", Household.demo_slug(admin.user)}


def test_several_households_are_one_table(tv, resident, stranger):
    cottage = Household.objects.create(name="Cottage", timezone="UTC")
    Membership.objects.create(household=cottage, user=resident.user)
    page = resident.get("/")
    empty, home = page.context["rows"]
    assert (empty["last_reading"], empty["used_wh"], empty["wasted_wh"]) == (None, None, None)
    assert (home["last_reading"].timestamp(), home["open_alerts"]) == (START + 14_399, 2)
    assert home["used_wh"] == pytest.approx(report(resident)["total"]["energy_wh"], abs=0.01)
    assert home["wasted_wh"] == pytest.approx(resident.get("/h/home/").context["usage"].wasted_wh)
    assert "Next door" not in page.text


def test_an_admin_renames_an_appliance_on_its_page_and_its_readings_still_arrive(household, tv, admin):
    Appliance.objects.create(household=household, name="Lamp")
    url = tv.get_absolute_url()
    for name, said in {
        "lamp": "already goes by",
        " ": "A name needs",
        "Big screen": "Big screen now",
    }.items():
        referer = {"Referer": f"http://testserver{url}"}
        assert said in admin.post(f"{url}rename/", {"name": name}, headers=referer, follow=True).text
    import_text(household, plain_file(START + 86_400, tv=[(60, 100)]))
    assert [each["name"] for each in report(admin)["appliances"]] == ["Big screen", "Lamp"]


def test_an_identifier_reads_as_words_in_pages_only(household, tv, admin):
    Appliance.objects.filter(pk=tv.pk).update(name="living_room_tv")
    alert = household.alerts.first().get_absolute_url()
    for path in ("/h/home/", "/h/home/bills/", "/h/home/devices/", "/h/home/thresholds/", tv.get_absolute_url(), alert):
        page = admin.get(path).text.replace("?appliance=living_room_tv", "")
        assert "Living room TV" in page
        assert "living_room_tv" not in page, path
    assert "Living room" not in admin.get("/api/v1/households/home/report/").text
    assert "Living room TV" in admin.get("/h/home/alerts/?appliance=living_room_tv").text.split("alert-list")[1]


@pytest.mark.parametrize(
    "path",
    [
        "?first=2026-03-05&last=2026-03-01",
        "bills/?from=2026-03-05&last=2026-03-01",
        "bills/?from=2026-03-02&last=2026-03-01",
        "report/?from=2026-03-05&to=2026-03-01",
        "alerts/?from=2026-03-05&to=2026-03-01",
    ],
)
def test_reversed_dates_get_a_message_on_the_page_itself(tv, resident, path):
    page = resident.get(f"/h/home/{path}")
    assert page.status_code == 200
    assert 'class="notice error"' in page.text
    assert 'type="date"' in page.text


def test_the_alerts_filter_marks_an_estimate_and_finds_its_alerts(household, tv, resident):
    estimate = Appliance.estimates.create(household=household, name="TV", key="estimate:tv", estimate="shown")
    Alert.objects.filter(kind="vacancy").update(channel=estimate)
    page = resident.get("/h/home/alerts/", {"appliance": "TV (estimated)"})
    assert 'value="TV (estimated)" selected>TV (estimated)<' in page.text
    assert [alert.kind for alert in page.context["page"]] == ["vacancy"]


def test_the_api_docs_give_the_visitors_slug_and_a_summary_of_each_route(resident, stranger):
    schema = resident.get("/api/v1/schema/?format=json").json()
    assert schema["info"]["description"].endswith("slug:** `home`")
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            assert 0 < len(operation.get("summary", "")) < 100, path
            assert "DRF" not in operation.get("description", "")
            assert [each["example"] for each in operation["parameters"] if each["name"] == "slug"] == ["home"]
    assert "Your household" not in Client().get("/api/v1/schema/?format=json").text
