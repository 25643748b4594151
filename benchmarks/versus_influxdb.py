"""Wattward and InfluxDB on the same month of readings, one after the other, with the ratios.

python -m benchmarks.versus_influxdb "$WATTWARD_DATASETS/eco/2012-07.csv.gz"
"""

import json
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.influxdb_server import Client, influxdb
from tests.site import Site, eventually

DAY_S = 86_400


def line_protocol(table):
    """A line for each reading, in order of time as a hub sends them, and the same as a line for each second."""
    stamps, names = table[0].combine_chunks().cast(pa.int64()).cast(pa.large_string()), table.column_names[1:]

    def join(*parts):
        parts = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, "")]
        return pc.binary_join_element_wise(*parts)

    values = [table[name].combine_chunks().cast(pa.large_string()) for name in names]
    lines = pa.concat_arrays(
        [join(f"W,entity_id={n} value=", v, " ", stamps, "\n") for n, v in zip(names, values, strict=True)]
    )
    narrow = lines.take(np.arange(len(lines)).reshape(len(names), -1).T.ravel()).drop_null()
    fields = join(*(join(f",{name}=", value).fill_null("") for name, value in zip(names, values, strict=True)))
    wide = join("W ", pc.utf8_slice_codeunits(fields, 1), " ", stamps, "\n").filter(pc.not_equal(fields, ""))
    return narrow, wide


def bodies(lines, size):
    _, offsets, text = lines.buffers()
    cuts = np.frombuffer(offsets, np.int64)[[*range(0, len(lines), size), len(lines)]]
    return [text[start:end].to_pybytes() for start, end in pairwise(cuts)]


def measure_influxdb(folder, narrow, wide, start, end):
    found = {}
    with influxdb(folder) as server:

        def load_s(database, lines, size):
            server.create(database)
            return server.write_s(f"/write?db={database}&precision=s", bodies(lines, size))

        for database, lines in (("narrow", narrow), ("wide", wide)):
            best = min((2_500, 10_000, 50_000), key=lambda size: load_s(database, lines[: len(lines) // 15], size))
            found[database] = load_s(database, lines, best)
            if database == "narrow":
                found["lines"] = found[database] if best == 10_000 else load_s(database, lines, 10_000)
                found[database] = min(found[database], found["lines"])
            found[f"{database} bytes"] = server.compacted_bytes(database)

        def grouped(until, width_s):
            return f"WHERE time >= {start}s AND time < {until}s GROUP BY time({width_s}s), entity_id"

        raw, month = "SELECT min(value), mean(value), max(value)", grouped(end, (end - start) // 1440)
        server.ask(f"{raw} INTO rollup FROM W {month}", "narrow")
        found["month raw"] = server.read_s(server.path(f"{raw} FROM W {month}", "narrow"), 1)
        found["month rollup"] = server.read_s(
            server.path("SELECT min, mean, max FROM rollup GROUP BY entity_id", "narrow")
        )
        found["day"] = server.read_s(server.path(f"{raw} FROM W {grouped(start + DAY_S, 60)}", "narrow"), 5)
    return found


def measure_wattward(folder, file, narrow, start, end):
    folder.mkdir()
    site, found = Site(folder), {}
    site.run("migrate")
    began = time.perf_counter()
    site.run("import", file, "--household", "Bulk", "--timezone", "UTC")
    found["import"] = time.perf_counter() - began
    found["bytes"] = sum(path.stat().st_size for path in (folder / "data").rglob("*") if path.is_file())
    site.python("from households.models import Household; Household.objects.create(name='Live', timezone='UTC')")
    headers = [{"Authorization": f"Bearer {site.token(name)}"} for name in ("Bulk", "Live")]
    try:
        port = urlsplit(site.serve().url).port
        bulk, live = (Client(port, each) for each in headers)
        time.sleep(5)  # the workers are still starting
        series = "/api/v1/households/bulk/series/?points=1440"
        found["month"] = bulk.read_s(series)
        found["day"] = bulk.read_s(f"{series}&from={np.datetime64(start, 's')}&to={np.datetime64(start + DAY_S, 's')}")
        began = time.perf_counter()
        found["lines"] = live.write_s("/influx/write?precision=s", bodies(narrow, 10_000))

        def energy_wh(client, name):
            report = json.loads(client.call("GET", f"/api/v1/households/{name}/report/"))
            return sum(appliance["energy_wh"] or 0 for appliance in report["appliances"])

        expected = energy_wh(bulk, "bulk")
        eventually(lambda: abs(energy_wh(live, "live") / expected - 1) < 1e-5, 300)
        found["lines labelled"] = time.perf_counter() - began
    finally:
        site.stop()
    return found


def main(file):
    table = csv.read_csv(file)
    narrow, wide = line_protocol(table)
    start, end = (int(second) for second in table[0].cast(pa.int64()).to_numpy()[[0, -1]] + [0, 1])
    with tempfile.TemporaryDirectory() as scratch:
        ours = measure_wattward(Path(scratch, "wattward"), file, narrow, start, end)
        theirs = measure_influxdb(Path(scratch, "influxdb"), narrow, wide, start, end)

    count = len(narrow)
    rate, size, wait = (
        (lambda s: f"{count / s / 1e6:.2f} million/s"),
        (lambda b: f"{b / count:.3f} B"),
        (lambda s: f"{s * 1000:,.1f} ms"),
    )
    rows = [
        ("Bulk load; InfluxDB with a line a reading", theirs["narrow"], ours["import"], rate),
        ("Bulk load; InfluxDB with all plugs on one line", theirs["wide"], ours["import"], rate),
        ("Line protocol, 10,000 lines a request, two clients", theirs["lines"], ours["lines"], rate),
        ("Disk for each reading", min(theirs["narrow bytes"], theirs["wide bytes"]), ours["bytes"], size),
        ("A month in 1,440 buckets; InfluxDB from raw points", theirs["month raw"], ours["month"], wait),
        ("A month in 1,440 buckets; InfluxDB downsampled beforehand", theirs["month rollup"], ours["month"], wait),
        ("A day in 1,440 buckets", theirs["day"], ours["day"], wait),
    ]
    print(f"{count:,} readings\n\n| Work | InfluxDB 1.6 | Wattward | Ratio |\n|---|--:|--:|--:|")
    for work, peer, own, shown in rows:
        print(f"| {work} | {shown(peer)} | {shown(own)} | {peer / own:.1f}x |")
    print(f"\nThe line protocol's readings were all labelled {ours['lines labelled']:.0f} s after the first was sent.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
