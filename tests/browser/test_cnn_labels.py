import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from energy.detection.cnn.glitches import corrupted
from energy.detection.cnn.scores import Confusion
from energy.detection.cnn.signal import Signal
from energy.detection.thresholds import Thresholds
from tests.homes import START
from tests.site import PASSWORD, eventually

LIMITS = Thresholds(5, 20, 200, 90)


def evenings(rng, *, careless):
    """A day of a television that is on for a while in each hour, and perhaps overloaded, left on and run too long."""
    power_w, empty = rng.choice([0, 2], 86_400).astype(np.float32), np.zeros(86_400, bool)
    for start in range(600, 86_400, 3600):
        power_w[start : start + rng.integers(600, 2400)] = 100
    if careless:
        power_w[4300:4400], power_w[40_200:47_000], empty[8000:12_000] = 250, 100, True
    return Signal(power_w + (power_w > 5) * rng.integers(-4, 5, 86_400).astype(np.float32), empty)


def write(path, start, signal):
    times = np.datetime64(start, "s") + np.arange(len(signal))
    pd.DataFrame({"time": times, "tv": signal.power_w, "occupied": 1 - signal.empty}).to_csv(path, index=False)
    return path


def test_a_worker_trains_unasked_on_a_blameless_day_and_sees_through_faults_on_a_careless_one(site, page, tmp_path):
    rng = np.random.default_rng(0)
    careless = evenings(rng, careless=True)
    files = [
        write(tmp_path / "first.csv", START, evenings(rng, careless=False)),
        write(tmp_path / "second.csv", START + 86_400, corrupted(careless, LIMITS, rng)),
    ]
    limits = [f"--{name.replace('_', '-')}={value}" for name, value in vars(LIMITS).items()]
    site.run("appliance", "tv", "--household", "Home", *limits)
    site.run("import", files[0], "--household", "Home", "--timezone", "UTC")
    site.add_admin()
    api, appliance = site.client(), f"{site.serve().url}/api/v1/households/home/appliances/1"
    eventually(lambda: api.get(f"{appliance}/model/").json()["state"] == "ready", 400)

    site.run("import", files[1], "--household", "Home")
    eventually(lambda: api.get(f"{appliance}/model/").json()["unlabelled_days"] == 0, 180)
    exported = pd.read_csv(io.BytesIO(api.get(f"{appliance}/export/?from=2026-03-03").content))
    truth = careless.rule_labels(LIMITS)
    cnn, rules = (Confusion.of(truth, exported[name].to_numpy()) for name in ("cnn_label", "rule_label"))
    assert cnn.total == 86_400
    assert min(cnn.f1) > 0.9
    assert cnn.errors < rules.errors / 10

    page.goto(f"{site.url}/h/home/appliances/1/model/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(".plot .scatterlayer .trace")).to_have_count(3, timeout=90_000)
    expect(page.get_by_role("region", name="Made harder").locator("td.right")).to_have_count(5)

    def overruns():
        return [alert for alert in site.report()["alerts"] if alert["kind"] == "overrun"]

    page.get_by_role("button", name="Use the CNN for alerts").click()
    expect(page.get_by_role("heading", name="Alerts come from the CNN")).to_be_visible(timeout=90_000)
    (overrun,) = eventually(overruns)
    assert overrun["start"] == "2026-03-03T12:40:00+00:00"
    page.goto(f"{site.url}/h/home/alerts/{overrun['id']}/")
    expect(page.get_by_text(re.compile("CNN agrees"))).to_be_visible()

    page.goto(f"{site.url}/h/home/appliances/1/")
    with page.expect_response(re.compile(r"timeline/.*cnn=true")) as timeline:
        page.get_by_role("button", name="CNN's labels").click()
    assert timeline.value.json()["cnn_labelled"]
    expect(page.locator("svg text", has_text="Differ").first).to_be_visible(timeout=90_000)
