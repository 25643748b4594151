"""Makes a data folder, its backup and its reports with release 0.1.0: python make_fixture.py CHECKOUT_OF_THAT_RELEASE

`furnish` runs inside that release, so it calls that release's code and not today's.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FIXTURES = Path(__file__).resolve().with_name("fixtures")
HOUSEHOLDS = ("Plugs", "Phases", "Two registers", "Balcony")
PERIOD = ("--from", "2026-03-02", "--to", "2026-03-08")
HOUR, DAY = 3600, 86_400


def furnish():
    from datetime import UTC, date, datetime, time

    from django.contrib.auth.models import User
    from django.test import Client

    from energy.history import repairing
    from energy.history.refresh import refresh_household
    from energy.money.models import Billing
    from energy.presence import plans
    from energy.presence.models import UsualAbsence
    from households.models import Appliance, Household, Token
    from tests.feeds import lines, send
    from tests.homes import START, import_text, plain_file

    def priced(name):
        home = Household.objects.create(name=name, timezone="Europe/Berlin")
        Billing.objects.create(household=home, currency="EUR")
        home.tariffs.create(starts_on=date(2026, 1, 1), price_per_kwh="0.31234", standing_per_day="0.5")
        later = home.tariffs.create(starts_on=date(2026, 3, 4), price_per_kwh="0.4", standing_per_day="0.6")
        later.rates.create(start=time(23), end=time(6), price_per_kwh="0.12")
        return home

    def store(home, days=4, start=START, **columns):
        """Each column is a day, as (hours, watts)."""
        columns = {name: [(int(hours * HOUR), w) for hours, w in day] * days for name, day in columns.items()}
        import_text(home, plain_file(start, 60, **columns), f"{next(iter(columns))}.csv")

    def sender(home):
        return Client(headers={"Host": "localhost", "Authorization": f"Bearer {Token.issue(home, 'write')[1]}"})

    tv, sunny = [(9, 1), (2, 120), (13, 1)], [(10, 0), (4, 600), (10, 0)]

    home, admin = priced("Plugs"), User.objects.create_user("admin", "admin@example.org")
    home.memberships.create(user=admin, role="admin")
    for user in (admin, User.objects.create_user("removed", "removed@example.org")):
        home.subscriptions.create(user=user, medium="email")
    home.subscriptions.create(user=admin, medium="email")
    store(home, tv=tv, occupied=[(8, 1), (8, 0), (8, 1)])
    store(home, heater=[(18, 0), (1, 1500), (5, 0)], clamp=[(24, -40)], lamp=[(19, 0), (3, 9), (2, 0)])
    store(home, days=2, start=START + 3 * DAY, **{"lamp 2": [(19, 0), (3, 11), (2, 0)]})
    store(home, days=1, start=START + 4 * DAY, iron=[(10, 0), (1, 1100), (13, 0)])
    heater, clamp, lamp, duplicate = (Appliance.named(home, name) for name in ("heater", "clamp", "lamp", "lamp 2"))
    limit = {"active_max_w": 1200}
    sender(home).patch(f"/api/v1/households/plugs/appliances/{heater.pk}/", limit, "application/json")
    repairing.add_repair(heater, "exclude", (START + DAY, START + 2 * DAY))
    repairing.add_repair(clamp, "flip", (START, START + 3 * DAY))
    repairing.merge(duplicate, lamp, by="admin")
    plans.set_away(home, True, START + 4 * DAY + 9 * HOUR)
    plans.set_away(home, False, START + 4 * DAY + 12 * HOUR)
    send(sender(home), lines("router", START, (DAY, 12), step_s=60))
    refresh_household(home)
    acknowledged, normal, snoozed, _ = home.alerts.filter(channel__name="tv").order_by("start_s")
    handled = {"acknowledged_at": datetime(2026, 3, 9, tzinfo=UTC), "acknowledged_by": admin}
    home.alerts.filter(pk__in=[acknowledged.pk, normal.pk, heater.alerts.first().pk]).update(**handled)
    home.alerts.filter(pk=normal.pk).update(normal=True)
    home.alerts.filter(pk=snoozed.pk).update(snoozed_until=datetime(2100, 1, 1, tzinfo=UTC))
    # These leave work undone: stale rows of both kinds, and live readings that are not compacted.
    plans.change_schedule(home, add=[UsualAbsence(household=home, weekday=4, start=time(19), end=time(23))])
    send(sender(home), lines("router", START + DAY, (HOUR, 15), step_s=60))
    batch = {"readings": [{"appliance": "lamp 2", "time": START + 5 * DAY, "power_w": [10] * 60, "step_s": 60}]}
    assert sender(home).post("/api/v1/households/plugs/readings/", batch, "application/json").status_code == 200

    home = priced("Phases")
    phases = {"mains A": [(10, 300), (4, -500), (10, 300)], "mains B": [(24, 150)], "mains C": [(12, 80), (12, 900)]}
    for name, day in phases.items():
        store(home, days=3, **{name: day})
    store(home, tv=tv)
    send(sender(home), lines("solar_plug", START, *[(hours * HOUR, w) for hours, w in sunny], step_s=60))

    home = priced("Two registers")
    store(home, **{"grid import (W)": [(10, 400), (4, 0), (10, 400)], "grid export (W)": sunny, "solar (W)": sunny})

    home = priced("Balcony")
    store(home, tv=tv, router=[(24, 12)])
    store(home, **{"solar plug": sunny})
    send(sender(home), lines("pv_plug", START, (10 * HOUR, 0), (HOUR, 300), (HOUR, 0), step_s=60))


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    from tests.site import Site

    with TemporaryDirectory() as folder:
        site = Site(folder, DATABASE_URL="", REDIS_URL="", PYTHONPATH=sys.argv[1], WATTWARD_SECRET_KEY="fixture")
        site.python(f"import runpy; runpy.run_path({__file__!r})['furnish']()")
        site.run("backup", FIXTURES / "0.1.0.backup")
        shutil.make_archive(str(FIXTURES / "0.1.0"), "xztar", folder, "data")
        reports = {name: site.report(name, *PERIOD) for name in HOUSEHOLDS}
        kept = {name: {key: body[key] for key in ("total", "appliances", "alerts")} for name, body in reports.items()}
        (FIXTURES / "0.1.0.json").write_text(json.dumps(kept, indent=1) + "\n")
