import re

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def test_a_visitor_to_the_demo_follows_an_alert_to_its_seconds_and_calls_it_normal(site, page):
    page.goto(site.serve("demo").url)
    for field in ("Username", "Password"):
        page.locator(f"[name={field.lower()}]").fill(re.search(rf"{field}: (\S+)", site.log)[1])
    page.keyboard.press("Enter")
    expect(page.get_by_text("Simulated household.")).to_be_visible()
    expect(page.locator(".alerts li").first).to_contain_text("Urgent")
    pages = [page.url, page.get_by_role("link", name="Fridge", exact=True).evaluate("link => link.href")]

    page.get_by_role("link", name="Kettle drew too much power").first.click()
    timeline = page.locator("#timeline")
    expect(timeline).to_have_attribute("data-step", "1")
    page.get_by_role("button", name="Year").press("Enter")
    expect(page.locator("#timeline-status")).to_contain_text("Each step is 9 h")
    assert timeline.evaluate("plot => Math.max(...plot.data.find(trace => trace.name == 'range').y)") > 2900
    page.get_by_role("button", name="Reset").press("Enter")
    expect(timeline).to_have_attribute("data-step", "1")

    whole = timeline.get_attribute("data-start")
    timeline.hover(position={"x": 450, "y": 200})
    page.mouse.down()
    box = timeline.bounding_box()
    page.mouse.move(box["x"] + 520, box["y"] + 200, steps=3)
    page.mouse.up()
    expect(timeline).not_to_have_attribute("data-start", whole)
    assert int(timeline.get_attribute("data-end")) - int(timeline.get_attribute("data-start")) < 60

    page.get_by_role("button", name="This is normal").click()
    page.get_by_role("button", name="Apply this change").click()
    expect(page.get_by_text("Greatest power: Learned →")).to_be_visible()
    page.get_by_label("Greatest power").fill("1000")
    expect(page.locator("#histogram")).to_contain_text("Too much from 950 W")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("The saved settings gave 0.")

    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    for url in [f"{pages[0]}alerts/", f"{pages[0]}thresholds/", *pages]:
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    for plot, drawn in (("#scatter", ".point"), ("#heatmap", "image")):
        page.locator(plot).scroll_into_view_if_needed()
        expect(page.locator(f"{plot} {drawn}").first).to_be_attached()

    page.goto(f"{site.url}/h/meter-only-home/")
    page.locator("#were-you-away").get_by_role("button", name="Yes").first.click()
    expect(page.locator(".alerts li", has_text="with nobody home")).to_have_count(2)
    page.get_by_role("link", name="Your always-on load").click()
    expect(page.locator("#timeline-key")).to_contain_text("Always onExpected")
    page.get_by_role("link", name="More about").click()
    expect(page.locator("#timeline-key")).to_contain_text("ExpectedUsed by the whole home")
    page.locator("#heatmap").scroll_into_view_if_needed()
    expect(page.locator("#heatmap image").first).to_be_attached()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("[name=password]")).to_be_visible()
