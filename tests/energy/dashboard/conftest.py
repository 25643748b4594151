import pytest

from households.models import Appliance
from tests.homes import import_text, plain_file


@pytest.fixture
def tv(household):
    """On from 01:00 to 03:00 at 100 W, with 2 minutes at 300 W from 02:00. Nobody is home from 01:30 to 04:00."""
    Appliance.objects.create(
        household=household, name="tv", kind="tv", standby_max_w=5, active_min_w=10, active_max_w=200
    )
    watts = [(3600, 1), (3600, 100), (120, 300), (3480, 100), (1800, 1), (600, None), (1200, 1)]
    import_text(household, plain_file(tv=watts, occupied=[(5400, 1), (9000, 0)]))
    return Appliance.objects.get()
