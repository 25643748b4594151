"""A batch of imports on one worker against two: python -m benchmarks.workers [--files N] [--days N]

It runs on SQLite, or on the servers that .ci/servers.sh starts. Each file is 1 Hz data of four appliances, and belongs
to a household of its own. Each worker runs one job at a time, and a few imports warm them up before the clock starts.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv

from tests.site import Site

_BATCH = """
import json, time
from django.core.files import File
from django.db import transaction
from energy.imports.uploads import start_import
from energy.readers.options import Options
from energy.site.celery import app
from households.models import Household, Job, Upload

homes = [Household.objects.create(name=f"{name} {{n}}", timezone="UTC") for n in range({files})]
uploads = [Upload.objects.create(household=h, name="home.csv", file=File(open({path!r}, "rb"))) for h in homes]
app.send_task("wattward.job", [0], queue="imports")  # connects before the clock starts
started = time.time()
with transaction.atomic():
    for upload in uploads:
        start_import(upload.household, [upload], [Options()], None)
while Job.objects.filter(finished_at=None).exists():
    time.sleep(0.25)
assert not Job.objects.exclude(state="done").exists()
print(json.dumps(Job.objects.latest("finished_at").finished_at.timestamp() - started))
"""


def write_home(path: Path, days: int) -> None:
    random, seconds = np.random.default_rng(0), days * 86_400
    columns = {"time": np.datetime_as_string(np.datetime64("2026-03-01", "s") + np.arange(seconds), timezone="UTC")}
    for name, active_w in {"tv": 120, "fridge": 90, "kettle": 2000, "lamp": 40}.items():
        on = np.repeat(random.random(seconds // 600) < 0.2, 600)
        columns[name] = np.where(on, random.normal(active_w, active_w / 50, seconds), 1).round(1)
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def cpu_s(workers: list[subprocess.Popen[bytes]]) -> float:
    parents = [psutil.Process(worker.pid) for worker in workers]
    return sum(sum(each.cpu_times()[:4]) for parent in parents for each in (parent, *parent.children()))


def timed(folder: Path, path: Path, files: int, count: int) -> tuple[float, float]:
    """Seconds on the clock, and seconds of the workers' CPU."""
    site = Site(folder, WATTWARD_LOG_LEVEL="WARNING")
    site.run("migrate")

    def batch(name: str, size: int) -> float:
        return float(json.loads(site.python(_BATCH.format(name=name, files=size, path=str(path)))))

    with ExitStack() as running:
        workers = []
        for _ in range(count):
            command = site.command("worker", "imports", "--concurrency", 1)
            workers.append(subprocess.Popen(command, env=site.env, stdout=subprocess.DEVNULL))
            running.callback(workers[-1].wait)
            running.callback(workers[-1].terminate)
        batch("Warm", 3 * count)
        before_s = cpu_s(workers)
        return batch("Home", files), cpu_s(workers) - before_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=16)
    parser.add_argument("--days", type=int, default=14)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        write_home(path := Path(scratch, "home.csv"), given.days)
        setup = "PostgreSQL and Redis" if os.environ.get("WATTWARD_TEST_DATABASE_URL") else "SQLite"
        print(f"{given.files} files of {given.days * 86_400 * 4:,} readings, on {setup}", file=sys.stderr)
        taken_s = {}
        for count in (1, 2):
            taken_s[count], used_s = timed(Path(scratch, str(count)), path, given.files, count)
            print(f"{count} at work: {taken_s[count]:.1f} s, keeping {used_s / taken_s[count]:.2f} cores busy")
        print(f"Two are {taken_s[1] / taken_s[2]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
