import re

import pytest
from playwright.sync_api import expect

from tests.homes import START, plain_file
from tests.site import PASSWORD

expect.set_options(timeout=60_000)


@pytest.fixture
def context_options():
    return {"viewport": {"width": 390, "height": 740}, "has_touch": True, "is_mobile": True}


def swipe(page, *paths):
    """Each finger goes from its first point to its second, by the browser's own touch input."""
    input_device = page.context.new_cdp_session(page)
    for step in range(9):
        points = [
            {"id": finger, "x": x0 + (x1 - x0) * step / 8, "y": y0 + (y1 - y0) * step / 8}
            for finger, ((x0, y0), (x1, y1)) in enumerate(paths)
        ]
        kind = "touchMove" if step else "touchStart"
        input_device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    input_device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_resident_explores_a_timeline_by_touch_and_watches_the_present(site, page):
    readings = site.folder / "readings.csv"
    readings.write_text(plain_file(START, 60, heat_pump=[(3600, 5), (7200, 900)] * 8 * 20))
    site.run("import", readings, "--household", "Home", "--timezone", "Europe/Berlin")
    site.add_admin()
    hub = site.client()
    page.goto(f"{site.serve().url}/h/home/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Heat pump", exact=True).tap()
    timeline = page.locator("#timeline")

    def in_view():
        expect(timeline).to_have_attribute("data-step", re.compile("."))
        return [int(timeline.get_attribute(f"data-{end}")) for end in ("start", "end")]

    def after(*paths):
        before = timeline.get_attribute("data-start")
        swipe(page, *paths)
        expect(timeline).not_to_have_attribute("data-start", before)
        return in_view()

    start, end = in_view()
    timeline.evaluate("plot => plot.scrollIntoView({block: 'center'})")
    area = timeline.locator(".nsewdrag").first.bounding_box()
    x, y = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2
    first, last = after([(x - 25, y), (x - 100, y)], [(x + 25, y), (x + 100, y)])
    assert last - first == pytest.approx((end - start) / 4, rel=0.02)
    assert first + last == pytest.approx(start + end, abs=7200)
    dragged = after([(x, y), (x + area["width"] / 4, y)])
    assert dragged == pytest.approx([first - (last - first) / 4, last - (last - first) / 4], abs=1800)

    top = page.evaluate("scrollY")
    swipe(page, [(x, y), (x + 10, y - 150)])
    page.wait_for_function("top => scrollY > top + 80", arg=top)
    page.reload()
    assert in_view() == dragged

    page.locator("#heatmap").scroll_into_view_if_needed()
    expect(page.locator("#heatmap .shapelayer path")).to_have_count(1)
    expect(page.get_by_role("button", name="1 min")).to_have_attribute("aria-pressed", "true")
    page.goto(f"{page.url.split('#')[0]}#from={START + 86_400}&to={START + 86_400 + 7200}")
    expect(page.get_by_role("button", name="1 s")).to_have_attribute("aria-pressed", "true")
    page.wait_for_function("() => document.getElementById('heatmap').layout.shapes[0].y0 == 0.5")
    mark = page.locator("#heatmap").evaluate("plot => plot.layout.shapes[0]")
    assert (mark["x0"], mark["x1"], mark["y1"]) == ("2026-03-02T12:00", "2026-03-03T12:00", 2.5)

    def send(watts):
        readings = [{"appliance": "heat_pump", "power_w": watts}]
        hub.post(f"{site.url}/api/v1/households/home/readings/", json={"readings": readings}).raise_for_status()

    send(900)
    page.goto(f"{site.url}/h/home/")
    expect(page.locator("#now .running")).to_have_text("Heat pump 900 W")
    send(None)
    expect(page.locator("#now")).to_contain_text("Not reporting: Heat pump")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.context.set_offline(True)
    expect(page.get_by_text("No connection")).to_be_visible()
