from io import StringIO

import pytest
from django.core.management import call_command


@pytest.fixture
def prices(household, tmp_path):
    """Runs the command on a text, and gives what it printed."""

    def run(text, *options, name="prices.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        call_command("prices", tmp_path / name, "--household", household.name, *options, stdout=(out := StringIO()))
        return out.getvalue()

    return run
