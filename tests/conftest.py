import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def datasets():
    if not os.environ.get("WATTWARD_DATASETS"):
        pytest.skip("WATTWARD_DATASETS does not name the folder of public data sets")
    return Path(os.environ["WATTWARD_DATASETS"]).resolve()
