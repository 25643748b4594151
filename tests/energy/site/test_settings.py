import re

import pytest

from tests.site import ROOT, Site


def test_the_deployment_check_is_clean_behind_tls(tmp_path):
    site = Site(tmp_path, WATTWARD_URL="https://energy.example.org")
    assert "no issues (0 silenced)" in site.run("check", "--deploy").stdout


@pytest.mark.parametrize(
    ("name", "value"),
    [("WATTWARD_URL", "hush.example.org"), ("DATABASE_URL", "hush"), ("WATTWARD_PROXIES", "hush")],
)
def test_a_wrong_setting_is_named_without_its_value(tmp_path, name, value):
    said = Site(tmp_path, **{name: value}).run("check", check=False).stderr
    assert name in said
    assert "hush" not in said


def test_every_variable_is_documented():
    sources = (path for app in ("energy", "households", "identification") for path in (ROOT / app).rglob("*.py"))
    used = {name for path in sources for name in re.findall(r'"(WATTWARD_[A-Z_]+)"', path.read_text())}
    set_by_serve = {"WATTWARD_SUPERVISED", "WATTWARD_LISTENING_AT"}
    assert used - set(re.findall(r"\w+", (ROOT / "docs/configuration.md").read_text())) == set_by_serve
