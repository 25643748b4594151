"""Makes this version's backup fixture: python -m tests.energy.operations.backups.make_fixture

Run it once for each release, and never again for a version that is out.
"""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.site import PASSWORD, Site

FIXTURES = Path(__file__).with_name("fixtures")
TOKEN = "ww_" + "0" * 64


def furnish():
    """Inside an installation: a small simulated household with a row of most kinds."""
    from datetime import date, time

    from django.contrib.auth.models import User
    from django.core.files.base import ContentFile

    from households import jobs
    from households.models import Household, Membership, Token, Upload
    from households.models.people import digest
    from tests.homes import import_text, plain_file

    home = Household.objects.create(name="Home", timezone="Europe/Berlin")
    user = User.objects.create_user("admin", "admin@example.org", PASSWORD)
    Membership.objects.create(household=home, user=user, role="admin")
    Token.objects.create(household=home, scope="write", digest=digest(TOKEN), hint="0000")
    home.subscriptions.create(user=user, medium="email", quiet_from=time(22), quiet_until=time(7))
    home.tariffs.create(starts_on=date(2026, 1, 1), price_per_kwh="0.31234")
    tv, occupied = [(600, 1), (7200, 120), (60, None), (540, 1)], [(1200, 1), (7200, 0)]
    import_text(home, plain_file(tv=tv, occupied=occupied))
    Upload.objects.create(household=home, name="café.csv", file=ContentFile(b"time,lamp\n", "waiting"))
    jobs.carry_out(home.jobs.create(kind="refresh", lease_until=home.created_at).pk)
    home.jobs.create(kind="refresh", lease_until=home.created_at).delete()


def furnish_next_door():
    """A second household, with a fast meter, solar, a hub, and one of everything that a page can name."""
    import numpy as np
    from django.contrib.auth.models import User
    from django.utils import timezone

    from energy.demo.fast_simulation import STEP_S, appliances_w
    from energy.history.runs import runs_of
    from energy.history.split import decisions, upkeep
    from energy.homeassistant.models import Hub
    from energy.switching.models import Rule
    from households.models import Appliance, Household
    from households.roles import Role
    from tests import furnished
    from tests.homes import START, import_text, store_power

    home, user = Household.objects.create(name="Next door", timezone="UTC"), User.objects.get(username="admin")
    home.memberships.create(user=user, role="admin")
    tv = furnished.furnish(home, user)["appliance"]
    used_w = sum(appliances_w(START // 86_400).values()).round()
    sun_w = (900 * np.sin(np.linspace(-np.pi / 2, 3 * np.pi / 2, len(used_w))).clip(0)).round()
    store_power(home, "Grid", used_w - sun_w, step_s=STEP_S, role=Role.GRID)
    store_power(home, "Solar", -sun_w, step_s=STEP_S, role=Role.SOLAR)
    import_text(home, "time,router (W)\n" + "".join(f"{START + 5 * n + n * n % 3},{9 + n % 4}\n" for n in range(600)))
    upkeep.split(home)
    kettle = Appliance.estimates.get(household=home, kind="kettle")
    decisions.reject(kettle, runs_of(kettle, START, START + 86_400)[0].start_s)
    Rule.objects.create(appliance=tv, on_vacancy=True, kind=tv.kind, address=[], chosen_at=timezone.now())
    Hub.objects.create(household=home, address="https://hub.example.org", secret="token", given_by=user)
    home.subscriptions.create(user=user, medium="ntfy", address="https://ntfy.example.org/topic", name="Phone")


def furnished(site, by="furnish"):
    root = str(Path(__file__).parents[4])
    site.python(f"import sys; sys.path.insert(0, {root!r}); from {__spec__.name} import {by}; {by}()")
    return site


def write_capture(path):
    import numpy as np

    angle = 2 * np.pi * 50 * (time_s := np.arange(2500) / 5000)
    waves = np.column_stack([time_s, 325 * np.sin(angle), 6 * np.sin(angle)])
    np.savetxt(path, waves, "%.4f", ",", header="time,voltage,current", comments="")
    return path


if __name__ == "__main__":
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    with TemporaryDirectory() as folder:
        site, path = furnished(Site(folder)), FIXTURES / f"{version('wattward')}.backup"
        site.run("teach", "heater", write_capture(Path(folder, "heater.csv")), "--household", "Home")
        furnished(site, "furnish_next_door").run("backup", path)
        reports = site.report() | {"next_door": site.report("Next door")}
        path.with_suffix(".json").write_text(json.dumps(reports, indent=1) + "\n")
    print(f"Wrote {path}", file=sys.stderr)
