"""Years without readings cost nothing, whether a file or a query spans them."""

import tracemalloc
from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from energy.money.models import Billing
from households.models import Appliance
from tests.furnished import undone
from tests.homes import START, import_text, plain_file

# A quarter of a century has 790 million seconds and 880,000 quarter hours, which as numbers take 7 MB.
MOST_BYTES = 6 * 2**20
MOST_QUERIES = 300
EVENING = {"tv": [(100, 0), (100, 100), (60, 260), (100, 0)], "occupied": [(360, 0)]}


@pytest.fixture
def tv(household):
    """In a household with all that is worked out from the calendar: a zone, a schedule and prices by the hour."""
    household.timezone = "Europe/Berlin"
    household.save()
    household.usual_absences.create(weekday=0, start="09:00", end="17:00")
    Billing.objects.create(household=household, currency="EUR")
    tariff = household.tariffs.create(starts_on="1970-01-01", price_per_kwh="0.3")
    tariff.rates.create(start="00:00", end="06:00", price_per_kwh="0.1")
    return Appliance.objects.create(household=household, name="tv", kind="tv", active_max_w=200)


@contextmanager
def frugal(what, faults):
    tracemalloc.start()
    try:
        with CaptureQueriesContext(connection) as queries:
            yield
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    if peak_bytes > MOST_BYTES or len(queries) > MOST_QUERIES:
        faults.append(f"{what}: {peak_bytes / 2**20:.0f} MB, {len(queries)} queries")


def paths(tv, first="", last="", start=0, end=START + 360):
    period, view = f"?from={first}&to={last}", f"?start={start}&end={end}"
    yield from (f"/api/v1/households/home/{route}/{period}" for route in ("report", "series", "alerts"))
    yield f"/h/home/?first={first}&last={last}" if first else "/h/home/?period=all"
    yield from (f"/h/home/{page}/{period}" for page in ("costs", "report", "alerts"))
    yield from (f"/h/home/{page}/{tv.pk}/" for page in ("appliances", "thresholds"))
    yield from (f"/h/home/appliances/{tv.pk}/{plot}/{view}" for plot in ("scatter", "heatmap"))
    yield from (f"/h/home/channels/{each.pk}/timeline/{view}" for each in tv.household.channels.all())


def costly(client, paths):
    faults = []
    for path in paths:
        assert client.get(path).status_code == 200, path  # The first visit also imports modules and reads templates.
        with frugal(path, faults):
            client.get(path)
    return faults


@pytest.mark.parametrize("stamp", ["1970-01-01T00:00:00Z", "2001-01-02T12:00:00Z"])
def test_one_early_stamp_allocates_nothing_for_the_years_between(household, tv, admin, stamp):
    import_text(household, plain_file(START - 86_400, **EVENING))
    text, faults = plain_file(**EVENING).replace("\n", f"\n{stamp},0,1\n", 1), []
    with undone():
        import_text(household, text)  # The first import also loads modules.
    with frugal("import", faults):
        import_text(household, text)
    assert not faults + costly(admin, paths(tv))
    (row,) = admin.get("/api/v1/households/home/report/").json()["appliances"]
    assert (row["energy_wh"], row["cost"]) == (pytest.approx(14.222), pytest.approx(0.0014))


def test_a_query_of_three_centuries_is_cheap_or_refused(household, tv, admin):
    import_text(household, plain_file(**EVENING))
    assert not costly(admin, paths(tv, "1900-01-01", "2200-01-01", -2_208_988_800, 7_258_118_400))
    for route, period, cause in [
        (f"appliances/{tv.pk}/export", {"from": "1900-01-01"}, "at most 3,660 days"),
        ("series", {"to": "9999-01-01"}, "outside the years 1900 to 2200"),
    ]:
        refused = admin.get(f"/api/v1/households/home/{route}/", period)
        assert (refused.status_code, cause in refused.text) == (400, True)
