from django.core.files.uploadedfile import SimpleUploadedFile

from households.models import Appliance, Upload
from tests.homes import import_text, plain_file, work

UNCLEAR = "time,Pump (W)\n" + "".join(f"03/04/2026 10:{minute:02},600\n" for minute in range(60))


def send(client, text):
    response = client.post("/h/home/uploads/", {"file": SimpleUploadedFile("export.csv", text.encode())})
    work()
    return client.get(response.url)


def answer(client, page, button="update", **changes):
    form = page.context["forms"][0]
    shown = {field.html_name: field.value() for field in form if field.value()}
    response = client.post(
        page.request["PATH_INFO"], shown | {f"file0-{k}": v for k, v in changes.items()} | {button: ""}
    )
    work()
    return client.get(response.url)


def test_a_question_and_a_correction_are_previewed_imported_and_remembered(household, resident):
    page = send(resident, UNCLEAR)
    assert (page.context["ready"], page.context["forms"][0].asked.name) == (False, "day_order")
    page = answer(resident, page, day_order="dmy")
    page = answer(resident, page, "import", **{"0-appliance": "Pond"})
    assert "3 Apr 2026, 10:00" in page.text
    assert "600 Wh" in page.text
    assert not household.channels.exists()

    assert "Imported" in answer(resident, page, "import").text
    assert (Appliance.objects.get().name, Upload.objects.count()) == ("Pond", 0)

    page = send(resident, UNCLEAR.replace("03/04", "05/04"))
    assert page.context["ready"]
    assert page.context["forms"][0].preview["channels"][0]["name"] == "Pond"


def test_an_unreadable_file_says_why_and_can_be_discarded(resident):
    page = send(resident, "Dear resident,\nthis is a letter.\n")
    assert page.context["forms"][0].preview["error"]
    answer(resident, page, "discard")
    assert not Upload.objects.exists()


def test_an_import_is_listed_and_undone(household, resident):
    pk = import_text(household, plain_file(tv=[(60, 100)]), "<b>.csv")["id"]
    assert "&lt;b&gt;.csv" in resident.get("/h/home/uploads/").text
    resident.post(f"/h/home/imports/{pk}/undo/")
    assert not household.channels.exists()


def test_an_admin_excludes_a_stretch_on_the_repair_page(household, admin):
    import_text(household, plain_file(tv=[(3600, 100)]))
    url = f"/h/home/appliances/{Appliance.objects.get().pk}/repair/"
    assert "Excluded" in admin.post(url, {"action": "exclude", "start": "2026-03-02T00:30"}, follow=True).text
    assert admin.get("/api/v1/households/home/report/").json()["appliances"][0]["energy_wh"] == 50
