import pytest

from households.models import Appliance, Upload
from tests.energy.imports.pages import answer, energies, send
from tests.homes import START, import_text, plain_file, work

UNCLEAR = "time,Pump (W)\n" + "".join(f"03/04/2026 10:{minute:02},600\n" for minute in range(60))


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
    assert "Dates: Day first" in page.text
    assert "5 Apr 2026, 10:00" in page.text


def test_two_nameless_files_are_asked_about_in_the_preview(household, resident):
    page = send(resident, {"1.csv": plain_file(power=[(3600, 100)]), "2.csv": plain_file(power=[(3600, 700)])})
    assert not page.context["ready"]
    assert [form.asked and form.asked.name for form in page.context["forms"]] == [None, "appliance"]
    answer(resident, answer(resident, page, file=1, appliance="Pump"), "import")
    assert energies(household) == {"power": 100, "Pump": 700}


def test_one_bad_file_is_dropped_and_the_answers_for_the_others_are_kept(household, resident):
    page = send(resident, {"letter.txt": "Dear resident,\nthis is a letter.\n", "pump.csv": UNCLEAR})
    page = answer(resident, page, {"drop": "0"}, file=1, day_order="dmy")
    assert (page.context["ready"], [upload.name for upload in Upload.objects.all()]) == (True, ["pump.csv"])
    answer(resident, page, "import")
    assert energies(household) == {"Pump": 600}


def test_a_refusal_after_the_preview_keeps_the_files_and_leads_back_to_the_question(household, resident):
    page = send(resident, plain_file(power=[(3600, 700)]))
    import_text(household, plain_file(power=[(3600, 100)]))
    failed = answer(resident, page, "import")
    assert "Back to the preview" in failed.text
    again = resident.post(failed.request["PATH_INFO"])
    work()
    answer(resident, answer(resident, resident.get(again.url), appliance="Pump"), "import")
    assert (energies(household), Upload.objects.count()) == ({"power": 100, "Pump": 700}, 0)


def test_a_preview_that_is_opened_again_shows_its_import_and_starts_no_other(household, resident):
    page = send(resident, plain_file(tv=[(3600, 100)]))
    preview, [form] = page.request["PATH_INFO"], page.context["forms"]
    resident.post(preview, {field.html_name: field.value() for field in form if field.value()} | {"import": ""})
    for button in ("import", "discard"):
        assert "Importing" in resident.post(preview, {button: ""}).text
    work()
    assert "See the overview" in resident.get(preview).text
    assert (energies(household), household.jobs.filter(kind="import").count()) == ({"tv": 100}, 1)


def test_a_refused_correction_can_be_taken_back(resident):
    page = answer(resident, send(resident, plain_file(tv=[(3600, 100)])), **{"0-skip": "on"})
    assert page.context["forms"][0].preview["error"]
    assert answer(resident, page, **{"0-skip": ""}).context["totals"]["energy_wh"] == 100


def test_a_finished_import_shows_what_it_found_and_leads_to_the_period_that_was_summed(household, resident):
    import_text(household, plain_file(START + 200 * 86_400, lamp=[(3600, 40)]))
    tv = [(3600, 1), (3 * 3600, 120), (50 * 86_400 - 4 * 3600, 1)]
    page = send(resident, plain_file(step_s=300, tv=tv, occupied=[(1800, 1), (50 * 86_400 - 1800, 0)]))
    done = answer(resident, page, "import")
    assert household.alerts.get().get_absolute_url() in done.text
    assert done.context["totals"]["energy_wh"] == pytest.approx(page.context["totals"]["energy_wh"])
    overview = resident.get(done.context["overview"]).context
    assert (overview["start"], overview["end"]) == (START, START + 50 * 86_400)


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
