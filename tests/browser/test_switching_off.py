import json
import time

from playwright.sync_api import expect

from tests.plugs import Plug
from tests.receivers import web_server
from tests.site import PASSWORD, eventually


def test_a_phone_is_set_up_in_the_page_and_switches_off_the_iron_from_its_message(site, page, mosquitto):
    site.env["WATTWARD_MQTT_URL"] = mosquitto.url
    site.run("appliance", "iron", "--household", "Home", "--active-min-w", 50, "--active-max-w", 500)
    site.add_admin()
    hub = site.client()
    site.serve()
    page.set_viewport_size({"width": 360, "height": 740})
    with web_server() as ntfy, Plug(mosquitto) as plug:
        page.goto(f"{site.url}/h/home/notifications/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Tell me by").select_option(label="Telegram")
        expect(page.get_by_label("Bot token")).to_be_visible()
        expect(page.get_by_label("Topic")).to_be_hidden()
        page.get_by_label("Tell me by").select_option("ntfy:")
        page.get_by_label("Server", exact=True).fill(f"http://127.0.0.1:{ntfy.server_port}")
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_role("heading", name="ntfy topic")).to_be_visible(timeout=30_000)

        eventually(
            lambda: plug.draws(1000) or "Only by hand" in page.request.get(f"{site.url}/h/home/switching/").text()
        )
        now = int(time.time())
        readings = [{"appliance": "iron", "time": now - ago, "power_w": 1000} for ago in range(60)]
        hub.post(f"{site.url}/api/v1/households/home/readings/", json={"readings": readings}).raise_for_status()
        message = json.loads(eventually(lambda: ntfy.received)[0][1])
        page.goto(message["click"])
        assert ("switch it off" in message["message"], plug.heard()) == (True, [])
        page.get_by_role("button", name="Switch off iron").click()
        expect(page.get_by_text("Switched off.")).to_be_visible(timeout=30_000)
        assert plug.heard() == ["OFF"]
