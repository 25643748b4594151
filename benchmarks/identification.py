"""Two-second captures, from a ZIP to results. Usage: python -m benchmarks.identification [--rate HZ] [--methods M...]

The captures are simulated CSV files, each with a switching. A published method's time includes learning a library of
three captures of each of nine appliances. The server's time includes the upload, storing the captures and the CSV.
"""

import argparse
import io
import json
import resource
import signal
import tempfile
import time
import zipfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from identification.methods import DEFAULT, METHODS
from identification.waveform.simulation import APPLIANCES, Run, simulate
from tests.site import Site


def write_zip(path: Path, appliances: list[str], seeds: range, rate_hz: float) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for seed, appliance in zip(seeds, cycle(appliances)):
            time_s, voltage_v, current_a = simulate([Run(appliance, 0.5)], rate_hz=rate_hz, seed=seed).T
            table = pa.table({"time": time_s.round(7), "voltage": voltage_v.round(2), "current": current_a.round(4)})
            text = io.BytesIO()
            pyarrow.csv.write_csv(table, text)
            archive.writestr(f"{seed}.csv", text.getvalue())
    return path


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_command(site: Site, captures: Path, count: int, *options: str) -> str:
    start_s, cpu_s = time.perf_counter(), children_cpu_s()
    entries = json.loads(site.run("identify", captures, "--json", *options).stdout)
    assert sum("error" not in entry for entry in entries) == count
    return f"{time.perf_counter() - start_s:6.1f} s ({children_cpu_s() - cpu_s:.1f} s of CPU)"


def time_server(site: Site, captures: Path, count: int, method: str) -> str:
    client, url = site.client(), f"{site.url}/api/v1/households/home/identification/batches/"
    start_s = time.perf_counter()
    with captures.open("rb") as file:
        url += f"{client.post(url, {'method': method}, files={'file': file}).json()['id']}/"
    while client.get(url).json()["job"]["state"] not in ("done", "failed"):
        time.sleep(0.3)
    rows = client.get(f"{url}export/").text.splitlines()[1:]
    elapsed_s = time.perf_counter() - start_s
    assert sum(row.endswith(",") for row in rows) == count, "A row that ends in an error is not a result"
    return f"{elapsed_s:6.1f} s"


def time_following(site: Site, label: str) -> Iterator[str]:
    """How long every stored result takes to follow each kind of change to the library."""
    client, url = site.client(), f"{site.url}/api/v1/households/home/identification/"

    def listed(what: str) -> list[dict[str, Any]]:
        return client.get(f"{url}{what}/").json()["results"]

    entry = f"{url}labels/{next(each['id'] for each in listed('labels') if each['name'] == label)}/"
    results = listed(f"batches/{listed('batches')[0]['id']}/captures")
    capture = f"{url}captures/{results[0]['id']}/"
    changes = {
        "rename": lambda: client.patch(entry, json={"name": "renamed"}),
        "remove": lambda: client.delete(entry),
        "teach": lambda: client.put(capture, json={"label": label}),
    }
    for name, change in changes.items():
        start_s = time.perf_counter()
        change().raise_for_status()
        while any(batch["job"]["state"] != "done" for batch in listed("batches")):
            time.sleep(0.3)
        yield f"{name:18} {time.perf_counter() - start_s:6.1f} s"


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):  # The server has a session of its own, so it must be stopped.
        signal.signal(number, signal.default_int_handler)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captures", type=int, default=500)
    parser.add_argument("--rate", type=float, default=6400, help="PLAID's is 30000")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--uploads", type=int, default=4, help="how many uploads follow a change to the library")
    options = parser.parse_args()
    count = options.captures
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder)
        captures = write_zip(site.folder / "captures.zip", list(APPLIANCES), range(count), options.rate)
        for appliance in APPLIANCES:
            taught = write_zip(site.folder / "taught.zip", [appliance], range(count, count + 3), options.rate)
            site.run("teach", appliance, taught, "--household", "Home")
        print(f"{count} captures at {options.rate:,.0f} Hz, {captures.stat().st_size / 1e6:.0f} MB zipped")
        print(f"command, {DEFAULT}, untaught {time_command(site, captures, count)}", flush=True)
        for method in options.methods:
            timed = time_command(site, captures, count, "--household", "Home", "--method", method)
            print(f"command, {method:18} {timed}", flush=True)
        try:
            site.serve()
            for _ in range(options.uploads):
                time_server(site, captures, count, DEFAULT)
            for timed in time_following(site, "kettle") if options.uploads else ():
                print(f"{options.uploads * count} results follow: {timed}", flush=True)
            for method in options.methods:
                print(f"server,  {method:18} {time_server(site, captures, count, method)}", flush=True)
        finally:
            site.stop()


if __name__ == "__main__":
    main()
