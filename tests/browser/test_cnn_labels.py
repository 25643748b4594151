import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.homes import plain_file
from tests.site import PASSWORD, Site, eventually

# A run of two hours, which two dropouts cut into three for the rules.
DAY = [(3000, 0), (2400, 100), (2, 0), (2398, 100), (1, 0), (2399, 100), *[(3000, 0), (600, 100)] * 10]


@pytest.fixture
def site(tmp_path):
    """With the fault tests' settings, under which a training takes seconds."""
    site = Site(tmp_path, DJANGO_SETTINGS_MODULE="tests.faults.settings", WATTWARD_TEST_TRAPS=str(tmp_path))
    yield site
    site.stop()


def test_a_researcher_gets_labels_with_no_training_and_watches_one(site, page, tmp_path):
    (tmp_path / "day.csv").write_text(plain_file(tv=DAY))
    limits = ["--standby-max-w=5", "--active-min-w=20", "--active-max-w=200", "--max-run-minutes=90"]
    site.run("appliance", "tv", "--household", "Home", *limits, "--alert-source=cnn")
    site.run("import", tmp_path / "day.csv", "--household", "Home", "--timezone", "UTC")
    site.add_admin()
    api, appliance = site.client(), f"{site.serve().url}/api/v1/households/home/appliances/1"
    eventually(lambda: api.get(f"{appliance}/model/").json()["unlabelled_days"] == 0)

    page.goto(f"{site.url}/h/home/appliances/1/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    with page.expect_response(re.compile(r"timeline/.*cnn=true")) as timeline:
        page.get_by_role("button", name="CNN's labels").click()
    assert timeline.value.json()["cnn_labelled"]
    expect(page.locator("svg text", has_text="Differ").first).to_be_visible(timeout=90_000)

    (overrun,) = api.get(f"{site.url}/api/v1/households/home/report/").json()["alerts"]
    assert overrun["start"] == "2026-03-02T02:20:00+00:00"
    page.goto(f"{site.url}/h/home/alerts/{overrun['id']}/")
    expect(page.get_by_text(re.compile("CNN agrees"))).to_be_visible()

    def downloaded(step):
        page.get_by_label("Step, in seconds").fill(step)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        return pd.read_csv(download.value.path())

    page.goto(f"{site.url}/h/home/appliances/1/model/")
    assert downloaded("1").loc[5400, ["power_w", "rule_label", "cnn_label"]].tolist() == [0, 2, 0]
    assert downloaded("600")["cnn_label"].tolist()[13:18] == [0, 3, 3, 3, 0]

    page.evaluate("window.neverReloaded = true")
    assert api.post(f"{appliance}/model/").status_code == 202
    expect(page.get_by_role("heading", name="Training", exact=True)).to_be_visible(timeout=90_000)
    expect(page.locator(".plot .scatterlayer .trace")).to_have_count(3, timeout=180_000)
    expect(page.get_by_role("region", name="Made harder").locator("td.right").first).to_be_visible()
    assert page.evaluate("window.neverReloaded")
    page.get_by_role("button", name="Go back to the built-in network").click()
    page.get_by_role("button", name="Use the rules for alerts").click()
    expect(page.get_by_role("heading", name="Alerts come from the rules")).to_be_visible(timeout=90_000)
    expect(page.get_by_role("heading", name="The built-in network labels tv")).to_be_visible()
