from playwright.sync_api import expect

from tests.homes import plain_file
from tests.site import PASSWORD

HOUR = 3600
SOLAR_HOME = {
    "Grid import (W)": [(10 * HOUR, 400), (4 * HOUR, 0), (10 * HOUR, 400)] * 40,
    "Grid export (W)": [(10 * HOUR, 0), (4 * HOUR, 1100), (10 * HOUR, 0)] * 40,
    "Shed (W)": [(10 * HOUR, 0), (4 * HOUR, 1500), (10 * HOUR, 0)] * 40,
}
FILES = {
    "inverter.csv": plain_file(step_s=900, **SOLAR_HOME),
    "letter.txt": "Dear resident,\nthis is a letter.\n",
    "first.csv": plain_file(step_s=60, power=[(HOUR, 1), (3 * HOUR, 120), (HOUR, 1)]),
    "second.csv": plain_file(step_s=60, power=[(5 * HOUR, 40)]),
    "home.csv": plain_file(step_s=60, occupied=[(HOUR, 1), (4 * HOUR, 0)]),
}


def test_a_resident_mends_a_batch_in_the_preview_and_is_led_to_what_was_found(site, page):
    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()
        page.get_by_role("heading", name="Does this look right?").wait_for()

    site.add_admin()
    site.python("from households.models import Household; Household.objects.create(name='Home', timezone='UTC')")
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{site.serve().url}/h/home/uploads/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    files = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in FILES.items()]
    page.get_by_label("Meter exports").set_input_files(files)
    press("Upload")

    expect(page.get_by_role("alert").last).to_contain_text("Which appliance is it?")
    expect(page.get_by_role("button", name="Import", exact=True)).to_have_count(0)
    page.locator("section", has_text="first.csv").get_by_label("Name of power").fill("TV")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    press("Leave this file out: letter.txt")
    page.get_by_label("Role of Shed (W)").select_option("solar")
    press("Import")
    expect(page.get_by_text("Nothing is imported yet")).to_be_visible()
    totals = ["320 kWh", "176 kWh", "240 kWh", "384 kWh"]
    expect(page.locator("#totals dd")).to_have_text(totals)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.get_by_role("button", name="Import", exact=True).dblclick()
    page.get_by_role("heading", name="Imported", exact=True).wait_for()
    expect(page.locator("#totals dd")).to_have_text(totals)
    expect(page.locator("main")).not_to_contain_text("already imported")
    expect(page.locator(".alerts a").first).to_contain_text("TV")
    page.get_by_role("link", name="See the overview").click()
    expect(page.locator("main")).to_contain_text("320 kWh")
