"""CPU time and queries of each command, page, REST route and common form, on real homes from a day to four years long.

python -m benchmarks.features "$WATTWARD_DATASETS" [--all]

It works in one process, so no figure includes start-up. Pages are found by following links, so new ones are included.
Without --all, it prints each command, and the slowest pages and routes.
"""

import gc
import io
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path

import django
import numpy as np
import pandas as pd
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.urls import resolve, reverse

HOMES = {
    "A day, 10 channels": "homes/refit-10-day.parquet",
    "80 days at 60 s": "homes/ideal-65.parquet",
    "417 days at 30 s": "homes/refit-20.parquet",
    "Hourly, with solar": "meters/ireland-solar.csv.gz",
    "Hourly, 4 years": "meters/uk-dale-1.csv.gz",
}
ROUTES = ("report/", "now/", "series/", "appliances/", "alerts/", "tariffs/", "uploads/")
CHANNEL_ROUTES = ("", "runs/", "export/?step=900")
PLOTS = ("channel-timeline", "appliance-scatter", "appliance-heatmap")
SLOWEST_SHOWN = 4


def write_files(source, folder):
    """The readings, moved by whole days to end in the last one, and a price for each of their hours."""
    table = pd.read_parquet(source) if source.suffix == ".parquet" else pd.read_csv(source)
    times = pd.to_datetime(table["time"], utc=True)
    times += (pd.Timestamp.now("UTC") - times.max()).floor("D")
    seconds = times.dt.as_unit("s").astype(int)
    table.assign(time=seconds).to_csv(folder / "readings.csv", index=False)
    hours = pd.date_range(times.min().floor("D"), times.max() + pd.Timedelta(days=2), freq="h")
    prices = np.random.default_rng(0).uniform(0.05, 0.4, len(hours)).round(4)
    pd.DataFrame({"time": hours, "price": prices}).to_csv(folder / "prices.csv", index=False)
    return times.min().date(), times.max().date()


@contextmanager
def measured(found, name):
    """Keeps the costliest of the calls under one name, as its seconds of CPU and its queries."""
    gc.freeze()  # or a search of all earlier garbage would be charged to whichever call met it
    queries, began = [], time.process_time()
    with connection.execute_wrapper(lambda execute, *statement: queries.append(1) or execute(*statement)):
        yield
    found[name] = max(found.get(name, (0, 0)), (time.process_time() - began, len(queries)))


def run_commands(found, name, folder, first):
    from households.models import Appliance

    def run(command, *arguments):
        output = io.StringIO()
        with redirect_stdout(output), redirect_stderr(output), measured(found, f"`{command}`"):
            call_command(command, *map(str, arguments), "--household", name)

    run("import", folder / "readings.csv", "--timezone", "UTC")
    run("prices", folder / "prices.csv", "--currency", "EUR")
    run("away", "--from", f"{first}T00:00", "--to", f"{first}T23:00")
    meter = Appliance.objects.filter(household__name=name, role="grid").first().name
    run("appliance", meter, "--role", "ignored")
    run("appliance", meter, "--role", "grid")
    run("report", "--json")
    run("export", "--appliance", meter, "--step", 900)


def visit(found, client, name, path):
    """The second of two visits is timed, as the first also loads code and templates. A download is made only once."""
    response = client.get(path)
    assert response.status_code < 500, path
    if response.status_code != 200:
        return ""
    with measured(found, name):
        content = b"".join(response.streaming_content) if response.streaming else client.get(path).content
    return "a download" if response.streaming else content.decode(errors="replace")


def visit_pages(found, client, slug, first, last):
    """Each kind of page, on two of the things that it shows, and also over the whole record if it takes a period."""
    start, end = (int(pd.Timestamp(day).timestamp()) for day in (first, last + pd.Timedelta(days=1)))
    waiting, seen = [f"/h/{slug}/"], defaultdict(set)
    while waiting:
        path = waiting.pop(0)
        route = resolve(path).url_name
        if path in seen[route] or len(seen[route]) == 2:
            continue
        seen[route].add(path)
        plotted = f"?start={start}&end={end}" if route in PLOTS else ""
        page = visit(found, client, f"Page: {route}", path + plotted)
        if 'name="first"' in page:
            page += visit(found, client, f"Page: {route}, all days", f"{path}?first={first}&last={last}")
        waiting += re.findall(f'"(/h/{slug}/[^"?#]*)', page)  # those of scripts and forms too, but no other home's


def visit_routes(found, name, slug, channel_ids):
    token = io.StringIO()
    call_command("token", "--household", name, "--scope", "read", stdout=token, stderr=io.StringIO())
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token.getvalue().strip()}"})
    for route in ROUTES:
        assert visit(found, client, f"REST: {route}", f"/api/v1/households/{slug}/{route}"), route
    for pk, route in product(channel_ids, CHANNEL_ROUTES):
        path = f"/api/v1/households/{slug}/appliances/{pk}/{route}"
        assert visit(found, client, f"REST: appliances/ID/{route}", path), path


def send_forms(found, client, household):
    """What a resident changes most, with the work that each change leaves."""
    from energy.history.refresh import refresh_household
    from energy.history.split.upkeep import split
    from households.models import Appliance

    def send(route, pk, **fields):
        with measured(found, f"Form: {route}"):
            path = reverse(route, args=[household.slug, *([pk] if pk else [])])
            assert client.post(path, fields).status_code == 302, path
            refresh_household(household)
            split(household)

    if alert := household.alerts.first():
        send("alert", alert.pk, action="normal")
        send("alerts-acknowledge", None, up_to=household.alerts.latest("pk").pk)
    if estimate := Appliance.with_estimates.filter(household=household).exclude(estimate="").first():
        send("deny-estimate", estimate.pk)


def measure(name, source, folder):
    from django.contrib.auth.models import User

    from households.models import Appliance, Household

    found, (first, last) = {}, write_files(source, folder)
    run_commands(found, name, folder, first)
    household, client = Household.objects.get(name=name), Client(SERVER_NAME="localhost")
    user = User.objects.create_superuser(household.slug)
    household.memberships.create(user=user, role="admin")
    client.force_login(user)
    visit_pages(found, client, household.slug, first, last)
    channels = Appliance.with_estimates.filter(household=household)
    one_of_each_sort = {(each.role, each.estimated): each.pk for each in channels}
    visit_routes(found, name, household.slug, one_of_each_sort.values())
    send_forms(found, client, household)
    return found


def show(results, every):
    worst = defaultdict(float)
    for found in results.values():
        worst.update({work: max(worst[work], seconds) for work, (seconds, _) in found.items()})
    print(f"| CPU time (queries) | {' | '.join(results)} |\n|---|{'--:|' * len(results)}")
    for kind in ("`", "Page", "REST", "Form"):
        works = sorted((work for work in worst if work.startswith(kind)), key=worst.get, reverse=True)
        for work in works if every or kind == "`" else works[:SLOWEST_SHOWN]:
            cells = (
                f"{each[work][0] * 1000:,.0f} ms ({each[work][1]:,})" if work in each else ""
                for each in results.values()
            )
            print(f"| {work} | {' | '.join(cells)} |")


def main(datasets, folder, every):
    for name in ("DATABASE_URL", "REDIS_URL"):  # never a real site's
        os.environ.pop(name, None)
    os.environ |= {"WATTWARD_DATA_DIR": str(folder / "data"), "DJANGO_SETTINGS_MODULE": "energy.site.settings"}
    django.setup()
    call_command("migrate", verbosity=0)
    show({name: measure(name, datasets / file, folder) for name, file in HOMES.items()}, every)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch), "--all" in sys.argv)
