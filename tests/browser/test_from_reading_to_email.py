import re
import time

import pytest
from playwright.sync_api import expect

from tests.receivers import mail_server
from tests.site import PASSWORD, eventually


@pytest.mark.stored
def test_a_streamed_overload_is_emailed_opened_from_its_link_and_marked_normal(site, page):
    with mail_server() as (port, inbox):
        site.env["WATTWARD_EMAIL_URL"] = f"smtp://127.0.0.1:{port}"
        site.run("appliance", "tv", "--household", "Home", "--active-min-w", 20, "--active-max-w", 200)
        site.add_admin()
        hub = site.client()
        site.serve()
        page.goto(f"{site.url}/h/home/notifications/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Tell me by").select_option(label="Email")
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_role("heading", name="Email to admin@example.org")).to_be_visible(timeout=30_000)

        now = int(time.time())
        readings = [{"appliance": "tv", "time": now - ago, "power_w": 300 if ago < 45 else 100} for ago in range(120)]
        hub.post(f"{site.url}/api/v1/households/home/readings/", json={"readings": readings}).raise_for_status()
        [email] = eventually(lambda: inbox)

    assert (email["To"], email["Subject"][:31]) == ("admin@example.org", "tv has drawn too much power for")
    page.goto(re.search(r"http://\S+", email.get_content())[0])
    page.get_by_role("button", name="This is normal").click()
    page.get_by_role("button", name="Apply this change").click()
    eventually(lambda: not hub.get(f"{site.url}/api/v1/households/home/alerts/?kind=overload").json()["count"])
