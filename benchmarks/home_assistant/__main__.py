"""Wattward's `serve` against the real Home Assistant core, both on loopback. It ends non-zero if a check fails.

python3.14 -m venv ha && ha/bin/pip install homeassistant fnv-hash-fast psutil-home-assistant SQLAlchemy
python -m benchmarks.home_assistant ha/bin/python
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import requests
from bs4 import BeautifulSoup
from websockets.sync.client import connect

from benchmarks.home_assistant import home
from benchmarks.home_assistant.home import DAY, HOUR
from households.times import instant
from tests.site import PASSWORD, ROOT, Site, eventually

OVERLOAD_S = 30
SET_UP = "from households.models import Household; Household.objects.create(name='Home', timezone='UTC')"
SUBSCRIBE = """
from energy.notifications.models import Subscription
Subscription.objects.create(household_id=1, user_id=1, medium="ha_phone", address="mobile_app_pixel")
"""
FAN_AT = """
from energy.series import store
from households.models import Appliance
print(store.trace(Appliance.objects.get(name="Fan").pk, {0}, {0} + 1).values[0])
"""
GAPS = "from energy.homeassistant.models import Gap; print(Gap.objects.count())"
HUB = "/h/home/home-assistant/"

failures: list[str] = []


class Core:
    """The real Home Assistant, in a process of its own."""

    def __init__(self, python: str, folder: Path, past: list) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.python, self.folder, self.url, self.asked = python, folder, f"http://127.0.0.1:{self.port}", 0
        self.entities, self.events = home.entities(), []
        (folder / "blueprints/automation/wattward").mkdir(parents=True)
        shutil.copy(ROOT / "static/homeassistant/alert.yaml", folder / "blueprints/automation/wattward")
        (folder / "home.json").write_text(json.dumps({"entities": self.entities, "past": past}))

    def start(self) -> None:
        with (self.folder / "log").open("a") as log:
            command = [self.python, Path(__file__).with_name("core.py"), self.folder, str(self.port)]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        eventually(self._signed_in, 600)
        for event in ("phone_rang", "blueprint_ran"):
            self.ask("subscribe_events", event_type=event)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(120)

    def _signed_in(self) -> bool:
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            self.token = (self.folder / "token").read_text()
            self.socket = connect(f"ws://127.0.0.1:{self.port}/api/websocket", proxy=None, max_size=None).__enter__()
        except OSError:
            return False
        self.version = json.loads(self.socket.recv())["ha_version"]
        self.socket.send(json.dumps({"type": "auth", "access_token": self.token}))
        return json.loads(self.socket.recv())["type"] == "auth_ok"

    def ask(self, command: str, **arguments: object) -> dict:
        self.asked += 1
        self.socket.send(json.dumps({"id": self.asked, "type": command, **arguments}))
        while (answer := json.loads(self.socket.recv()))["type"] == "event":
            self.events.append(answer["event"])
        assert answer.get("success", True), answer
        return answer.get("result")

    def heard(self, event_type: str, **data: object) -> dict | None:
        self.ask("ping")
        alike = (each for each in self.events if each["event_type"] == event_type)
        return next((each for each in alike if data.items() <= each["data"].items()), None)

    def set(self, entity_id: str, state: object) -> float:
        """Gives the time of the change."""
        told = {"state": str(state), "attributes": self.entities[entity_id]["attributes"]}
        with requests.Session() as http:
            http.trust_env, http.headers["Authorization"] = False, f"Bearer {self.token}"
            return seconds(http.post(f"{self.url}/api/states/{entity_id}", json=told).json()["last_changed"])

    def add_statistics(self, start_s: int, hourly_wh: dict[str, np.ndarray]) -> None:
        for name, wh in hourly_wh.items():
            about = {"statistic_id": name, "source": "recorder", "name": None, "has_sum": True, "mean_type": 0}
            about |= {"unit_class": "energy", "unit_of_measurement": "kWh"}
            sums = enumerate((wh.cumsum() / 1000).tolist())
            rows = [{"start": instant(start_s + n * HOUR).isoformat(), "sum": kwh} for n, kwh in sums]
            self.ask("recorder/import_statistics", metadata=about, stats=rows)
        eventually(lambda: not self.ask("recorder/info")["backlog"], 1800)


class Pages:
    """A site admin's browser, without scripts."""

    def __init__(self, site: Site) -> None:
        self.site, self.http = site, requests.Session()
        self.http.trust_env = False
        self.send("/login/", "Sign in", username="admin", password=PASSWORD)

    def text(self, path: str) -> str:
        return self.http.get(self.site.url + path).text

    def send(self, path: str, button: str, **typed: str) -> str:
        """Press the button that starts with these words."""
        page = BeautifulSoup(self.text(path), "html.parser")
        pressed = next(each for each in page.select("form button") if each.text.strip().startswith(button))
        form = pressed.find_parent("form")
        fields = {each["name"]: each.get("value", "on") for each in form.select("[type=hidden], [checked]")}
        fields |= {each.find_parent("select")["name"]: each["value"] for each in form.select("[selected]")}
        fields |= {pressed["name"]: pressed["value"]} if pressed.get("name") else {}
        reply = self.http.post(self.site.url + form.get("action", path), fields | typed)
        reply.raise_for_status()
        return reply.text


def seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def check(what: str, passed: object) -> None:
    print("ok    " if passed else "FAILED", what, flush=True)
    failures.extend([] if passed else [what])


def history(core: Core, site: Site, pages: Pages, period: tuple[int, int], hourly_wh: dict[str, np.ndarray]) -> None:
    check("a wrong token says so", "does not accept" in pages.send(HUB, "Connect", address=core.url, token="wrong"))
    began = time.monotonic()
    pages.send(HUB, "Connect", address=core.url, token=core.token)
    pages.send(HUB + "found/", "Start counting")
    while "Its history is in" not in (page := pages.text(HUB)):
        assert "could not be fetched" not in page, site.log
        time.sleep(1)
    took_s = time.monotonic() - began
    check(f"a year's findings {took_s:.0f} s after connecting", took_s < 120)
    report = site.report("Home", "--from", instant(period[0]).isoformat(), "--to", instant(period[1]).isoformat())
    for total, counters in {
        "energy_wh": ("meter_import_t1", "meter_import_t2"),
        "export_wh": ("meter_export",),
        "solar_wh": ("roof_energy",),
    }.items():
        ours, theirs = report["total"][total], sum(hourly_wh[f"sensor.{name}"].sum() for name in counters)
        check(f"{total} is {ours:.0f}, and {theirs:.0f} in Home Assistant", abs(ours - theirs) < 1)
    check("the TV that was left on is found", any(each["kind"] == "vacancy" for each in report["alerts"]))
    check("each plug is one appliance", sum(e["role"] == "appliance" for e in report["appliances"]) == len(home.PLUGS))


def alerting(core: Core, site: Site, pages: Pages) -> None:
    site.python(SUBSCRIBE)
    site.run("appliance", "Iron", "--household", "Home", "--active-min-w", "100", "--active-max-w", "1500")
    check("history rang no phone and fired no event", not (core.heard("phone_rang") or core.heard("blueprint_ran")))
    due_s = core.set("sensor.iron_power", 2400) + OVERLOAD_S
    rang = eventually(lambda: core.heard("phone_rang"))
    late_s = seconds(rang["time_fired"]) - due_s
    check(f"the phone rang {late_s:.1f} s after the overload fell due", late_s < 5)
    check("the blueprint ran", eventually(lambda: core.heard("blueprint_ran", when="alert", kind="overload")))
    pages.send(urlsplit(rang["data"]["data"]["url"]).path, "Switch off")
    states = {each["entity_id"]: each["state"] for each in core.ask("get_states")}
    check(
        "the alert's page switched off that plug alone", (states["switch.iron"], states["switch.tv"]) == ("off", "on")
    )
    core.set("sensor.iron_power", 0)
    check("the blueprint ran on the all-clear", eventually(lambda: core.heard("blueprint_ran", when="clear"), 900))


def outages(core: Core, site: Site) -> None:
    def fan_w(at_s: float) -> str:
        return site.python(FAN_AT.format(int(at_s)))

    site.stop()
    on_s = core.set("sensor.fan_power", 41)
    time.sleep(3)
    core.set("sensor.fan_power", 0)
    site.serve()
    check("what changed while Wattward was down is filled in", eventually(lambda: fan_w(on_s + 2) == "41.0", 180))
    core.set("sensor.fan_power", 42)
    time.sleep(2)
    core.stop()
    time.sleep(75)
    down_s = time.time() - 30
    core.start()
    core.set("sensor.fan_power", 43)
    check("it reconnects after Home Assistant's restart", eventually(lambda: fan_w(time.time() - 1) == "43.0", 180))
    eventually(lambda: site.python(GAPS) == "0", 180)
    check("the time in which Home Assistant was down stays unknown", fan_w(down_s) == "nan")


def main(python: str) -> None:
    now_s = int(time.time())
    period = (now_s // DAY - 365) * DAY, (now_s // DAY - home.RECORDED_DAYS) * DAY
    hourly_wh = home.hourly_wh(*period)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        core, site = Core(python, folder / "core", home.past_states(period[1], now_s)), Site(folder)
        stack.callback(core.stop)
        stack.callback(site.stop)
        core.start()
        core.ask("energy/save_prefs", **home.SETTINGS)
        core.add_statistics(period[0], hourly_wh)
        core.stop()  # it looks for its oldest state only when it starts
        core.start()
        print(f"Home Assistant {core.version}", flush=True)
        site.add_admin()
        site.python(SET_UP)
        pages = Pages(site.serve())
        history(core, site, pages, period, hourly_wh)
        alerting(core, site, pages)
        check("the token is not in the log", core.token not in site.log)
        outages(core, site)
        check("Wattward logged no error", "Traceback" not in site.log)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main(*sys.argv[1:])
