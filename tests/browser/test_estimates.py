import numpy as np
from playwright.sync_api import expect

from energy.demo.fast_simulation import STEP_S, appliances_w
from energy.series.spans import DAY_S
from tests.homes import START, plain_file
from tests.site import PASSWORD


def test_a_resident_rejects_a_run_and_an_appliance_on_a_phone_and_undoes_both(site, page, tmp_path):
    mains_w = np.concatenate([sum(appliances_w(START // DAY_S + day).values()) for day in range(3)]).round()
    (tmp_path / "meter.csv").write_text(plain_file(START, STEP_S, mains=[(STEP_S, watts) for watts in mains_w]))
    assert "INFO" not in site.run("import", tmp_path / "meter.csv", "--household", "Home").stderr
    site.add_admin()
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(f"{site.serve().url}/h/home/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Kettle (estimated)").click()
    page.locator("#timeline[data-step]").wait_for()
    expect(page.locator("#timeline-status")).to_contain_text("It used an estimated")
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    began = page.locator("#runs tbody td:first-child")
    latest, earlier = began.all_inner_texts()[:2]
    page.locator("#runs").get_by_role("button", name="Reject").first.click()
    page.locator("#rejected").wait_for()
    expect(began.first).to_have_text(earlier)
    page.locator("#rejected").get_by_role("button", name="Undo").click()
    page.locator("#rejected").wait_for(state="detached")
    expect(began.first).to_have_text(latest)

    page.get_by_role("button", name="We have none").click()
    page.get_by_role("heading", name="You said you don't have these").wait_for()
    expect(page.get_by_role("link", name="Kettle (estimated)")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("link", name="Kettle (estimated)").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
