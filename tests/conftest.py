import os
import re
import shutil
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import settings

from households.models import Household, Membership, Token
from tests.mosquitto import Mosquitto
from tests.site import PASSWORD, Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # Browser journeys are slow, so only those that are marked by hand run on PostgreSQL too.
        uses_data = {"db", "transactional_db", "site"} & set(item.fixturenames) or item.get_closest_marker("django_db")
        if uses_data and "browser" not in item.fixturenames:
            item.add_marker("stored")


@pytest.fixture(scope="session")
def datasets():
    if not os.environ.get("WATTWARD_DATASETS"):
        pytest.skip("WATTWARD_DATASETS does not name the folder of public data sets")
    return Path(os.environ["WATTWARD_DATASETS"]).resolve()


@pytest.fixture
def household(db):
    return Household.objects.create(name="Home", timezone="UTC")


def _signed_in(username, household, role):
    user = User.objects.create_user(username, f"{username}@example.org", PASSWORD)
    Membership.objects.create(household=household, user=user, role=role)
    client = Client()
    client.force_login(user)
    client.user = user
    return client


@pytest.fixture
def admin(household):
    return _signed_in("admin", household, "admin")


@pytest.fixture
def resident(household):
    return _signed_in("resident", household, "resident")


@pytest.fixture
def stranger(db):
    return _signed_in("stranger", Household.objects.create(name="Next door", timezone="UTC"), "admin")


@pytest.fixture
def reader(household):
    return Client(headers={"Authorization": f"Bearer {Token.issue(household, 'read')[1]}"})


@pytest.fixture
def writer(household):
    return Client(headers={"Authorization": f"Bearer {Token.issue(household, 'write')[1]}"})


@pytest.fixture
def site(tmp_path):
    """An installation of its own. Call `site.serve()` for its web server and workers."""
    site = Site(tmp_path)
    yield site
    site.stop()


@pytest.fixture
def mosquitto(tmp_path):
    program = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
    if not program:
        pytest.skip("Mosquitto is not installed")
    broker = Mosquitto(program, tmp_path)
    broker.start()
    yield broker
    broker.stop()


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def context_options():
    return {"viewport": {"width": 1280, "height": 900}}


@pytest.fixture
def page(browser, context_options):
    """Fails its test on a script error, a breach of the content security policy, or a request to another host."""
    context = browser.new_context(**context_options)
    context.set_default_timeout(90_000)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
    page.on("request", lambda sent: re.match(r"https?://(?!127\.0\.0\.1)", sent.url) and faults.append(sent.url))
    yield page
    context.close()
    assert not faults
