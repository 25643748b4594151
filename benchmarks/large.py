"""Each interface on a month and on a year of 20 appliances at 1 Hz, made by repeating ECO's days.

python -m benchmarks.large "$WATTWARD_DATASETS" [DAYS]

With WATTWARD_TEST_DATABASE_URL and WATTWARD_TEST_REDIS_URL set (see .ci/servers.sh), it runs on those servers.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pyarrow as pa
from playwright.sync_api import sync_playwright
from pyarrow import csv

from benchmarks.client import Client
from tests.site import PASSWORD, Site

DAY_S, START = 86_400, np.datetime64("2025-01-01T00:00:00")
SPANS_H = (1, 6, 12, 24, 27, 28, 48, 96, 168, 174, 336, 720, 2090, 4380, 8700)  # the longest before each rollup too
MANY_ALERTS = """
from energy.alerts.models import Alert
from households.models import Appliance
tv = Appliance.objects.filter(household__name="Large").first()
Alert.objects.bulk_create(
    Alert(household=tv.household, channel=tv, kind="overload", start_s=s, due_s=s, end_s=s + 60, duration_s=60)
    for s in range(1_500_000_000, 1_530_000_000, 300)
)
"""


def write_file(datasets, path, days):
    """Each copy of a plug starts on another day of the recording."""
    source = csv.read_csv(datasets / "eco" / "2012-08.csv.gz")
    plugs = source.column_names[1:]
    source = {plug: source[plug].cast(pa.string()) for plug in plugs}  # once, not for each copy
    with pa.output_stream(path) as out:
        for day in range(days):
            columns = {"time": pa.array(START + np.arange(day * DAY_S, (day + 1) * DAY_S))}
            for number in range(20):
                plug = plugs[number % len(plugs)]
                columns[f"{plug} {number}"] = source[plug].slice((day + number) % 31 * DAY_S, DAY_S)
            csv.write_csv(pa.table(columns), out, csv.WriteOptions(include_header=not day, quoting_style="none"))
    return path


def command(site, label, *arguments):
    began = time.perf_counter()
    process = subprocess.Popen(
        site.command(*arguments), env=site.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    status = Path(f"/proc/{process.pid}/status")
    peak_kb = 0
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        # The child's own peak: the kernel's account of it at exit includes this process's memory.
        peak_kb = next((int(line.split()[1]) for line in status.read_text().splitlines() if "VmHWM" in line), peak_kb)
        time.sleep(0.02)
    assert not process.wait(), arguments
    show(label, time.perf_counter() - began, f"{peak_kb / 1024:,.0f} MB")


def show(label, seconds, more=""):
    print(f"| {label} | {f'{seconds:,.1f} s' if seconds >= 1 else f'{seconds * 1000:.0f} ms'} | {more} |", flush=True)


def series(api, days):
    """Spans that start at an odd second, so that readings are needed at both ends."""
    start, times = START + np.timedelta64(DAY_S + 40_017, "s"), {}
    for hours in (each for each in SPANS_H if each < 24 * (days - 2)):
        period = f"from={start}&to={start + np.timedelta64(hours, 'h')}"
        times[hours] = api.read_s(f"/api/v1/households/large/series/?{period}", 7)
    show("REST: series of all 20, an hour", times[1])
    show("REST: series, a week", times[168])
    slowest = max(times, key=times.get)
    show(f"REST: series, the slowest of {len(times)} spans", times[slowest], f"{slowest:,} hours")


def pages(site, appliance_id):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{site.url}/login/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        drawn = "#timeline .scatterlayer .trace"
        for label, path, ready in (
            ("overview of a year", "?first=2025-01-01&last=2025-12-31", "main table"),
            ("appliance page, timeline drawn", f"appliances/{appliance_id}/", drawn),
            ("alert list, 100,000 alerts", "alerts/", "main h1"),
            ("bills", "bills/", "main table"),
        ):
            times = []
            for _ in range(4):
                began = time.perf_counter()
                page.goto(f"{site.url}/h/large/{path}", wait_until="commit")
                page.wait_for_function("selector => document.querySelector(selector)", arg=ready)
                times.append(time.perf_counter() - began)
                page.wait_for_load_state("networkidle")
            show(f"Browser: {label}", statistics.median(times[1:]), f"first visit {times[0]:.1f} s")
            if ready == drawn:
                status = page.locator("#timeline-status").inner_text()
                began = time.perf_counter()
                page.get_by_role("button", name="Year").dispatch_event("click")
                page.wait_for_function(
                    "before => ![before, 'Loading…'].includes(document.getElementById('timeline-status').innerText)",
                    arg=status,
                )
                show("Browser: that timeline zoomed out to a year", time.perf_counter() - began)


def main(datasets, days):
    print("| Work | Time | |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(scratch)
        site.add_admin()
        for household, length in (("Month", 30), ("Large", days)):
            file = write_file(datasets, Path(scratch, "readings.csv"), length)
            command(site, f"`import`, {length} days", "import", file, "--household", household, "--timezone", "UTC")
            file.unlink()
        large = ("--household", "Large")
        command(site, "`appliance`: relabel a fridge", "appliance", "fridge 3", *large, "--active-min-w", 30)
        command(site, "`report`, a month", "report", "--household", "Month")
        command(site, f"`report`, {days} days", "report", *large)
        command(site, "`export`, a month of one", "export", "--household", "Month", "--appliance", "fridge 3")
        site.python(MANY_ALERTS)
        fridge = site.python(
            "from households.models import Appliance; print(Appliance.objects.filter(name='fridge 3').last().pk)"
        )
        headers = {"Authorization": f"Bearer {site.token('Large')}"}
        try:
            api = Client(urlsplit(site.serve().url).port, headers)
            time.sleep(5)  # the workers are still starting
            series(api, days)
            for label, path in (
                (f"series, {days} days", "series/"),
                (f"report, {days} days", "report/"),
                ("alerts, a page of 100,000", "alerts/"),
            ):
                show(f"REST: {label}", api.read_s(f"/api/v1/households/large/{path}", 7))
            pages(site, fridge)
        finally:
            site.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 365)
