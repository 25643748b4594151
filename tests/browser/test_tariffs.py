from playwright.sync_api import expect

from energy.series.spans import DAY_S
from tests.energy.money.test_market import plain
from tests.homes import START, plain_file
from tests.site import PASSWORD


def test_an_admin_enters_a_tariff_tries_market_prices_undoes_them_and_compares(site, page, tmp_path):
    (tmp_path / "meter.csv").write_text(plain_file(START, 3600, mains=[(2 * DAY_S, 1000)]))
    (tmp_path / "spot.csv").write_text(plain([10] * 48))
    site.run("import", tmp_path / "meter.csv", "--household", "Home")
    site.add_admin()
    page.goto(f"{site.serve().url}/h/home/tariffs/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")

    page.get_by_role("link", name="Add a tariff").click()
    expect(page.locator("main input:visible, main select:visible")).to_have_count(5)
    price = page.locator("[name=price_per_kwh]")
    price.fill("30")
    page.get_by_label("Currency").fill("eur")
    page.get_by_text("Tiers by monthly use").click()
    page.locator("[name=tiers-0-above_kwh]").fill("40")
    page.locator("[name=tiers-0-price_per_kwh]").fill("0.5")
    page.get_by_role("button", name="Save tariff").click()
    expect(page.get_by_role("alert")).to_contain_text("Is a kWh really €30.00, and not €0.30?")
    price.fill("0.3")
    page.get_by_role("button", name="Save tariff").click()
    page.get_by_role("link", name="Change").click()
    page.get_by_label("Standing charge").fill("1")
    page.get_by_role("button", name="Save tariff").click()
    expect(page.locator(".facts")).to_contain_text("Above 40 kWh a month")

    page.get_by_role("link", name="Market prices").click()
    page.get_by_label("File of prices").set_input_files(tmp_path / "spot.csv")
    page.get_by_label("VAT").fill("20")
    page.get_by_role("button", name="Add prices").click()
    page.get_by_label("In cents per kWh").check()
    page.get_by_role("button", name="Add prices").click()
    expect(page.get_by_text("Read 48 prices")).to_contain_text("20% VAT")

    page.get_by_role("link", name="Tariffs").last.click()
    page.get_by_role("link", name="Compare tariffs").last.click()
    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_role("link", name="Add a tariff to compare").click()
    page.get_by_label("Name").fill("Fixed for a year")
    price.fill("0.1")
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.locator("tbody tr").first).to_contain_text("€2.96 less")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.goto(page.url.replace("compare", "market"))
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("The tariffs are as they were")).to_be_visible()
    page.goto(page.url.replace("market", "compare"))
    expect(page.locator("tbody tr").last).to_contain_text("€18.00")
