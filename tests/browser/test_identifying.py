import csv
import re
import zipfile

from playwright.sync_api import expect

from tests.site import PASSWORD

expect.set_options(timeout=90_000)


def test_a_resident_uploads_real_captures_corrects_one_and_sees_the_correction_used(site, page, datasets, tmp_path):
    index = csv.DictReader((datasets / "aku/index.csv").read_text().splitlines())
    rows = [row for row in index if row["i_mult"] == "10"]
    lamps, heaters = ([row["file"] for row in rows if row["loads"] == load] for load in ("Halogen Lamp", "Heater"))
    with (
        zipfile.ZipFile(datasets / "aku/captures.zip") as source,
        zipfile.ZipFile(tmp_path / "bench.zip", "w") as bench,
    ):
        for name in [*lamps[:2], heaters[0]]:
            bench.writestr(name, source.read(name))
        bench.writestr("notes.csv", "")
        later = source.extract(lamps[2], tmp_path)
    site.python(
        "from django.contrib.auth.models import User; from households.models import Household;"
        f"user = User.objects.create_user('resident', password={PASSWORD!r});"
        "Household.objects.create(name='Home').memberships.create(user=user)"
    )
    page.goto(f"{site.serve().url}/h/home/identify/")
    page.locator("[name=username]").fill("resident")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")

    def row(name):
        return page.locator("#results tr", has_text=name)

    def give_multipliers():
        page.get_by_label("Voltage multiplier").fill("200")
        page.get_by_label("Current multiplier").fill("10")

    page.locator("#id_files").set_input_files(tmp_path / "bench.zip")
    page.get_by_role("button", name="Identify").click()
    expect(page.get_by_text("3 files are not in volts")).to_be_visible()
    give_multipliers()
    page.get_by_role("button", name="Read the files").click()
    expect(row(heaters[0])).to_contain_text("W")
    expect(page.locator("[data-job]")).to_have_count(0)
    expect(row("notes.csv")).to_contain_text("This file is empty")

    page.get_by_role("link", name=lamps[0]).click()
    expect(page.locator("#figures .js-plotly-plot")).to_have_count(5)
    expect(page.get_by_text("on backwards")).to_be_visible()
    page.get_by_label("Name").fill("Reading lamp")
    page.reload()
    expect(page.get_by_label("Name")).to_have_value("Reading lamp")
    page.get_by_role("button", name="Teach").click()
    expect(row(lamps[0])).to_contain_text("Named by you")
    expect(row(lamps[1])).to_contain_text("Reading lamp")
    expect(page.locator("[data-job]")).to_have_count(0)
    expect(row(heaters[0]).locator("strong", has_text="Reading lamp")).to_have_count(0)

    page.locator("a.back").click()
    page.locator("#id_files").set_input_files(later)
    page.get_by_text("Options").click()
    give_multipliers()
    page.get_by_role("button", name="Identify").click()
    expect(row(lamps[2]).locator("strong")).to_have_text("Reading lamp")

    expect(page.locator("[data-job]")).to_have_count(0)
    page.get_by_role("link", name=lamps[2]).click()
    page.get_by_label("Name").fill("Desk lamp")
    page.get_by_role("button", name="Teach").click()
    expect(page.locator("#conflicts")).to_contain_text(lamps[0])
    expect(page.locator("[data-job]")).to_have_count(0)
    page.get_by_role("button", name="Move the ticked captures to Desk lamp").click()
    expect(row(lamps[2])).to_contain_text("Desk lamp")
    expect(page.locator("[data-job]")).to_have_count(0)
    page.get_by_label(f"Tick {lamps[2]}").check()
    page.get_by_label("Current multiplier").fill("100")
    page.get_by_role("button", name="Correct the ticked captures").click()
    expect(row(lamps[2])).to_contain_text(re.compile(r"\b(39|40)\d W"))
