from playwright.sync_api import expect

from energy.series.spans import DAY_S
from tests.energy.reports.test_differences import APRIL
from tests.homes import plain_file
from tests.site import PASSWORD


def test_a_resident_finds_why_a_bill_rose_on_a_phone_and_prints_it(site, page, tmp_path):
    mains = [(40 * DAY_S, 170), (10 * DAY_S, 2170), (20 * DAY_S, 170)]
    (tmp_path / "meter.csv").write_text(plain_file(APRIL, 3600, mains=mains))
    site.run("import", tmp_path / "meter.csv", "--household", "Home")
    site.add_admin()
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(f"{site.serve().url}/h/home/bills/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.locator("#sum").wait_for()
    expect(page.locator("#sum")).to_contain_text("may come to about 122 kWh")

    page.get_by_role("link", name="The bill from 1 May 2026").click()
    expect(page.locator("#why-previous tbody tr").first).to_contain_text("Alerts +480.00 kWh", use_inner_text=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    page.get_by_text("Another period").click()
    page.get_by_label("First day").fill("2026-05-11")
    page.get_by_label("Last day").fill("2026-05-12")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#sum")).to_contain_text("104 kWh")

    page.emulate_media(media="print")
    expect(page.get_by_role("heading", name="Energy report for Home")).to_be_visible()
    expect(page.get_by_role("group", name="Chart of bills")).to_be_visible()
    expect(page.locator("#alerts").get_by_text("Open", exact=True)).to_be_visible()
    expect(page.get_by_label("First day")).to_be_hidden()
