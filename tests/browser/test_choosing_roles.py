import time

from playwright.sync_api import expect

from tests.homes import plain_file
from tests.site import PASSWORD

expect.set_options(timeout=60_000)


def test_an_admin_on_a_phone_places_a_new_device_and_repairs_another_and_undoes_both(site, page):
    start = int(time.time()) // 60 * 60 - 7200
    readings = site.folder / "readings.csv"
    readings.write_text(plain_file(start, 60, tv=[(3600, 100)]))
    site.run("import", readings, "--household", "Home", "--timezone", "UTC")
    site.add_admin()
    home = f"{site.serve().url}/h/home/"
    lines = (f"W,domain=sensor,entity_id=shellyem_channel_1_power value=1200 {start + n}" for n in range(0, 3600, 10))
    assert site.client().post(f"{site.url}/influx/write?precision=s", data="\n".join(lines)).status_code == 204
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(home)
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")

    page.get_by_role("link", name="See new devices").click()
    page.get_by_label("It measures").select_option("solar")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="New devices")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.goto(home)
    expect(page.locator(".stats > div", has_text="Generated")).to_contain_text("1.2 kWh")
    page.goto(f"{home}devices/")
    page.get_by_role("button", name="Undo last choice").click()
    expect(page.get_by_role("heading", name="New devices")).to_be_visible()

    page.get_by_role("link", name="tv", exact=True).click()
    page.get_by_role("link", name="Repair readings").click()
    page.get_by_role("button", name="Exclude", exact=True).click()
    page.get_by_role("button", name="Exclude them all").click()
    expect(page.get_by_text("Excluded from the start onwards")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", name="In force")).to_have_count(0)
    assert site.report()["total"]["energy_wh"] == 100
