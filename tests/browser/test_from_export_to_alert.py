import re

import pytest
import requests
from playwright.sync_api import expect

from tests.site import PASSWORD

LONG_MS = 240_000


@pytest.mark.stored
def test_a_new_admin_uploads_three_real_months_and_a_program_pulls_the_same_alerts(datasets, site, page):
    site.serve()
    page.goto(site.setup_url)
    page.get_by_label("Username").fill("admin")
    page.locator("[name=password1]").fill(PASSWORD)
    page.locator("[name=password2]").fill(PASSWORD)
    page.get_by_label("Time zone").select_option("UTC")
    page.get_by_role("button", name="Create account").click()

    page.get_by_role("link", name="Uploads").click()
    page.get_by_label("Meter exports").set_input_files(sorted((datasets / "eco").iterdir()))
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("button", name="Import", exact=True).click(timeout=LONG_MS)
    expect(page.locator("progress[value]")).to_be_visible(timeout=LONG_MS)
    page.get_by_role("link", name="See the overview").click(timeout=LONG_MS)

    page.locator("main a[href*='/alerts/']", has_text="with nobody there").first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("with nobody there")
    page.locator("#timeline .scatterlayer .trace").first.wait_for(state="attached")
    with page.expect_response(re.compile("/timeline/")):
        page.get_by_role("button", name="Minute").click()
    expect(page.locator("#timeline-status")).to_contain_text("second", timeout=30_000)

    page.get_by_role("navigation").get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Thresholds", exact=True).click()
    page.get_by_role("link", name="kettle").click()
    page.locator("[name=active_max_w]").fill("1500")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("navigation").get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Tokens").click()
    page.get_by_role("button", name="Issue token").click()
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    pulled = requests.get(f"{site.url}/api/v1/households/home/alerts/?page_size=1000", headers=headers).json()[
        "results"
    ]

    page.goto(f"{site.url}/h/home/alerts/?state=")
    links = page.locator("main a[href*='/alerts/']").evaluate_all("links => links.map(link => link.href)")
    shown = {int(found[1]) for link in links if (found := re.search(r"/alerts/(\d+)/", link))}
    assert shown == {alert["id"] for alert in pulled[: len(shown)]}
    assert len(shown) >= 20
    assert {alert["id"] for alert in pulled} == {alert["id"] for alert in site.report()["alerts"]}
    assert sum(alert["appliance"] == "kettle" and alert["kind"] == "overload" for alert in pulled) > 100
