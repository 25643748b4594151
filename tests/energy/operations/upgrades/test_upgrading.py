"""What release 0.1.0 wrote opens with the same totals, costs and handled alerts."""

import json
import shutil

import pytest

from tests.energy.operations.upgrades.make_fixture import FIXTURES, HOUSEHOLDS, PERIOD
from tests.site import Site

pytestmark = pytest.mark.stored

# Twice: as it opens, and once all that was derived has been derived again by today's code.
OPENED = f"""
import io, json
from django.core.management import call_command
from energy.alerts.models import Alert
from energy.history.formats import discard_other_formats
from energy.history.models import Day
from energy.notifications.models import Subscription
from households.models import FormerMember
for _ in range(2):
    reports = {{}}
    for name in {HOUSEHOLDS!r}:
        call_command("report", "--household", name, "--json", *{PERIOD!r}, stdout=(text := io.StringIO()))
        reports[name] = json.loads(text.getvalue())
    ids = lambda **handled: list(Alert.objects.filter(**handled).values_list("pk", flat=True))
    handled = {{"normal": ids(normal=True), "snoozed": ids(snoozed_until__year=2100)}}
    people = [list(model.objects.values_list("user__username", flat=True)) for model in (Subscription, FormerMember)]
    print(json.dumps({{"reports": reports, "people": people, **handled}}))
    Day.objects.update(format=0)
    discard_other_formats()
"""


def figures(report):
    """Kinds of alert that came later are left out."""
    found = {("total", key): report["total"][key] for key in ("energy_wh", "cost", "standing_charge", "coverage")}
    for row in report["appliances"]:
        found |= {(row["id"], row["name"], key): row[key] for key in ("energy_wh", "export_wh", "cost")}
    for row in report["alerts"]:
        if row["kind"] in ("overload", "overrun", "vacancy"):
            episode = (row["appliance"], row["kind"], row["start"])
            found |= {(*episode, key): row[key] for key in ("end", "energy_wh", "cost", "acknowledged")}
            found |= {(*episode, "id"): row["id"]} if row["acknowledged"] else {}
    return found


def check(site):
    then = json.loads((FIXTURES / "0.1.0.json").read_text())
    _, normal, snoozed, _ = (row["id"] for row in then["Plugs"]["alerts"] if row["appliance"] == "tv")
    opened, derived_again = map(json.loads, site.python(OPENED).splitlines())
    for now in (opened, derived_again):
        for name in HOUSEHOLDS:
            assert figures(now["reports"][name]) == pytest.approx(figures(then[name]), abs=1e-3), name
        assert (now["normal"], now["snoozed"]) == ([normal], [snoozed])
    assert opened["people"] == [["admin"], ["removed"]]  # One subscription of two the same, and none of a past member.


def test_a_data_folder_of_0_1_0_opens_with_the_same_totals_costs_and_handled_alerts(tmp_path):
    shutil.unpack_archive(FIXTURES / "0.1.0.tar.xz", tmp_path)
    check(Site(tmp_path, DATABASE_URL="", REDIS_URL=""))


def test_a_backup_of_0_1_0_opens_with_the_same_totals_costs_and_handled_alerts(site):
    """Where the suite runs on PostgreSQL, this runs every migration since on rows that are there."""
    site.run("restore", FIXTURES / "0.1.0.backup")
    check(site)
