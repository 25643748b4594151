"""Double clicks, reloads and refused forms, against the real web server's two processes."""

import pytest
from playwright.sync_api import expect

from tests.homes import plain_file
from tests.site import PASSWORD


def double_click(page, name):
    """Over a slow link, so that the second click comes while the first is on its way."""
    link, speeds = (
        page.context.new_cdp_session(page),
        {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1},
    )
    link.send("Network.enable")
    link.send("Network.emulateNetworkConditions", speeds | {"latency": 400})
    with page.expect_event("load"):
        page.get_by_role("button", name=name, exact=True).dblclick(delay=40)
    link.detach()


@pytest.mark.stored
def test_a_form_acts_once_and_keeps_what_was_typed_with_javascript_off(site, browser, tmp_path):
    (tmp_path / "clamp.csv").write_text(plain_file(step_s=60, heater=[(3600, 1000)]))
    site.env["WATTWARD_ALLOWED_HOSTS"] = "*"
    site.run("import", tmp_path / "clamp.csv", "--household", "Home")
    site.serve()
    with browser.new_context(java_script_enabled=False) as context:
        context.set_default_timeout(90_000)
        page = context.new_page()
        page.goto(site.setup_url)
        page.fill("[name=username]", "owner")
        for name in ("password1", "password2"):
            page.fill(f"[name={name}]", PASSWORD)
        double_click(page, "Create account")
        expect(page).to_have_url(f"{site.url}/h/home/")
        expect(page.get_by_label("Is this the site's address?")).to_have_value(site.url)
        double_click(page, "Confirm address")
        expect(page.get_by_text(f"now start with {site.url}")).to_have_count(1)

        page.goto(f"{site.url}/h/home/appliances/1/repair/")
        page.fill("[name=start]", "2026-03-02T00:30")
        page.fill("[name=end]", "2026-03-02T00:00")
        double_click(page, "Flip the sign")
        expect(page.get_by_role("alert").first).to_contain_text("must end after it starts")
        expect(page.locator("[name=start]")).to_have_value("2026-03-02T00:30")
        page.fill("[name=end]", "2026-03-02T00:45")
        double_click(page, "Flip the sign")
        expect(page.get_by_text("Flipped from")).to_have_count(1)
        assert site.report()["appliances"][0]["energy_wh"] == pytest.approx(750)

        page.goto(f"{site.url}/h/home/tokens/")
        double_click(page, "Issue token")
        secret = page.inner_text("#secret")
        page.reload()
        expect(page.locator("#secret")).to_have_text(secret)
        expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
        page.get_by_role("button", name="Issue token").click()
        expect(page.get_by_role("button", name="Revoke")).to_have_count(2)
