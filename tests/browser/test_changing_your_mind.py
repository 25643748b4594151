from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.homes import START, plain_file
from tests.site import PASSWORD, eventually

expect.set_options(timeout=60_000)


def test_an_admin_enters_absences_and_limits_and_changes_them_without_losing_anything(site, page):
    readings = site.folder / "readings.csv"
    readings.write_text(plain_file(START, 60, tv=[(3600, 1), (7200, 100)] * 2))
    site.run("import", readings, "--household", "Home", "--timezone", "UTC")
    site.run("away", "--household", "Home", "--from", "2026-03-02", "--to", "2026-03-03")
    site.add_admin()
    home = f"{site.serve().url}/h/home/"
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{home}alerts/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")

    page.get_by_role("link", name="tv was on for 2 h with nobody there").first.click()
    page.get_by_role("button", name="This is normal").click()
    expect(page.get_by_text("1 other alert would go too")).to_be_visible()
    link = page.url

    def alert_says(text):
        eventually(lambda: text in page.goto(link).text())

    page.goto(f"{home}presence/")
    page.get_by_role("link", name="Edit the absence").click()
    page.get_by_label("Back at").fill("2026-03-02T03:00")
    page.get_by_role("button", name="Save").click()
    alert_says("still marked as normal")

    page.goto(f"{home}presence/")
    page.get_by_label("Left at").fill("2026-03-02T04:30")
    page.get_by_label("Back at").fill("2026-03-02T04:00")
    page.get_by_role("button", name="Add an absence").click()
    expect(page.get_by_text("must end after it starts")).to_be_visible()
    page.get_by_label("Back at").fill("2026-03-02T08:00")
    page.get_by_role("button", name="Add an absence").click()
    alert_says("tv was on for 1 h 30 min")
    expect(page.get_by_role("heading", name="Marked as normal")).to_be_visible()

    page.goto(f"{home}presence/")
    for day in ("Sat", "Sun"):
        page.get_by_label(day, exact=True).check()
    for label, hours in (("From", -1), ("Until", 1)):
        page.get_by_label(label, exact=True).fill(f"{datetime.now(UTC) + timedelta(hours=hours):%H:%M}")
    page.get_by_role("button", name="Add to the schedule").click()
    expect(page.get_by_role("heading", name="The home is empty", exact=True)).to_be_visible()
    page.get_by_role("button", name="I'm back").click()
    expect(page.get_by_role("heading", name="Somebody is home")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.goto(f"{home}thresholds/")
    page.get_by_role("link", name="tv").first.click()
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_label("Greatest power").fill("400")
    other.get_by_label("Needs someone there").select_option("Yes")
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_text("Saved.")).to_be_visible()
    page.get_by_label("Longest run").fill("300")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Longest run: Learned → 5 h")).to_be_visible()
    expect(page.get_by_label("Greatest power")).to_have_value("400.0")
    expect(page.get_by_label("Needs someone there")).to_have_value("true")
