"""Wattward and VictoriaMetrics on the same readings, one after the other: as recorded, noisy, and jittered.

python -m benchmarks.peer "$WATTWARD_DATASETS/eco/2012-08.csv.gz" [DAYS]
"""

import shutil
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks import victoria_metrics
from benchmarks.client import Client
from tests.site import Site

DAY_S, BATCH, POINTS = 86_400, 10_000, 1440
NOISE, JITTER_MS = 0.01, 100
ROUNDS = 3
SEGMENT_BYTES = """
from django.db.models import Sum
from django.db.models.functions import Length
from energy.series.models import Segment
print(Segment.objects.aggregate(size=Sum(Length("data")))["size"])
"""


@dataclass
class Plugs:
    """A row for each plug. NaN is no reading."""

    names: list
    at_ms: np.ndarray
    watts: np.ndarray

    @classmethod
    def read(cls, file, days):
        table = csv.read_csv(file)[: days * DAY_S]
        watts = np.array([column.to_numpy() for column in table.columns[1:]], float)
        at_ms = np.broadcast_to(table[0].cast(pa.int64()).to_numpy() * 1000, watts.shape)
        return cls(table.column_names[1:], at_ms, watts)

    @property
    def count(self):
        return int(np.count_nonzero(~np.isnan(self.watts)))

    def noisy(self):
        noise = np.random.default_rng(0).normal(1, NOISE, self.watts.shape)
        return Plugs(self.names, self.at_ms, (self.watts * noise).round(1))

    def jittered(self):
        late_ms = np.random.default_rng(1).integers(0, JITTER_MS, self.at_ms.shape)
        return Plugs(self.names, self.at_ms + late_ms, self.watts)

    def each(self):
        for name, at_ms, watts in zip(self.names, self.at_ms, self.watts, strict=True):
            yield name, at_ms[~np.isnan(watts)], watts[~np.isnan(watts)]

    def files(self, folder):
        """One table if the plugs share their stamps, and else a file for each."""
        if (self.at_ms == self.at_ms[0]).all():
            columns = {name: pa.array(row, from_pandas=True) for name, row in zip(self.names, self.watts, strict=True)}
            tables = [{"time": pa.array(self.at_ms[0] // 1000, pa.timestamp("s"))} | columns]
        else:
            tables = [{"time": pa.array(at_ms, pa.timestamp("ms")), name: watts} for name, at_ms, watts in self.each()]
        for number, table in enumerate(tables):
            csv.write_csv(pa.table(table), folder / f"{number}.csv")
        return sorted(folder.glob("*.csv"))

    def lines(self):
        """Line protocol with a line for each reading, in order of time as a hub sends them."""
        stamps = text(self.at_ms[0] // 1000)
        plugs = zip(self.names, self.watts, strict=True)
        lines = pa.concat_arrays([joined(f"W,entity_id={n} value=", text(w), " ", stamps, "\n") for n, w in plugs])
        return bodies(lines.take(np.arange(len(lines)).reshape(len(self.names), -1).T.ravel()).drop_null())

    def rows(self):
        """Line protocol with all plugs on one line. VictoriaMetrics' CSV would refuse the rows with an empty cell."""
        plugs = zip(self.names, self.watts, strict=True)
        fields = joined(*(joined(f",{name}=", text(watts)).fill_null("") for name, watts in plugs))
        lines = joined("W ", pc.utf8_slice_codeunits(fields, 1), " ", text(self.at_ms[0] // 1000), "\n")
        return bodies(lines.filter(pc.not_equal(fields, "")))

    def arrays(self):
        """VictoriaMetrics' own JSON, in which each series is already apart."""
        return [
            orjson.dumps(
                {"metric": {"__name__": name}, "values": watts[n : n + BATCH], "timestamps": at_ms[n : n + BATCH]},
                option=orjson.OPT_SERIALIZE_NUMPY,
            )
            for name, at_ms, watts in self.each()
            for n in range(0, len(watts), BATCH)
        ]


def text(numbers):
    return pa.array(numbers, from_pandas=True).cast(pa.large_string())


def joined(*parts):
    parts = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*parts)


def bodies(lines):
    _, offsets, content = lines.buffers()
    cuts = np.frombuffer(offsets, np.int64)[[*range(0, len(lines), BATCH), len(lines)]]
    return [content[start:end].to_pybytes() for start, end in pairwise(cuts)]


def folder_bytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def spans(plugs):
    start, end = (int(ms) // 1000 for ms in plugs.at_ms[0, [0, -1]])
    return {"all": (start, end + 1), "day": (start, start + DAY_S)}


def measure_peer(program, folder, plugs, lines):
    """With `lines`, it also times the other ways to load, and queries."""
    with victoria_metrics.running(program, folder / "arrays") as server:
        found = {"arrays": server.load_s("/api/v1/import", plugs.arrays(), plugs.count)}
        found["bytes"] = server.merged_bytes()
        if not lines:
            return found
        found |= {name: server.buckets_s(*span, POINTS, 5) for name, span in spans(plugs).items()}
    for name, sent in (("rows", plugs.rows()), ("lines", lines)):
        with victoria_metrics.running(program, folder / name) as server:
            found[name] = server.load_s("/write?precision=s", sent, plugs.count)
    return found


def measure_wattward(site, files, plugs, lines):
    """With `lines`, it also times their writing, and queries."""
    empty, began = folder_bytes(site.folder / "data"), time.perf_counter()
    site.run("import", *files, "--household", "Bulk", "--timezone", "UTC")
    found = {"import": time.perf_counter() - began, "folder": folder_bytes(site.folder / "data") - empty}
    found["bytes"] = int(site.python(SEGMENT_BYTES))
    if not lines:
        return found
    site.python("from households.models import Household; Household.objects.create(name='Live', timezone='UTC')")
    headers = [{"Authorization": f"Bearer {site.token(name)}"} for name in ("Bulk", "Live")]
    try:
        port = urlsplit(site.serve().url).port
        bulk, live = (Client(port, each) for each in headers)
        time.sleep(5)  # the workers are still starting
        for name, span in spans(plugs).items():
            start, end = (np.datetime64(second, "s") for second in span)
            found[name] = bulk.read_s(f"/api/v1/households/bulk/series/?points={POINTS}&from={start}&to={end}")
        found["lines"] = live.write_s("/influx/write?precision=s", lines)
    finally:
        site.stop()
    return found


def main(file, days):
    recorded = Plugs.read(file, days or 366)
    sets = {"as recorded": recorded, "noisy": (noisy := recorded.noisy()), "noisy and jittered": noisy.jittered()}
    theirs, ours = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        program, version = victoria_metrics.unpacked(Path(scratch, "package"))
        (empty := Path(scratch, "empty")).mkdir()
        Site(empty).run("migrate")
        for _, (name, plugs) in product(range(ROUNDS), sets.items()):
            folder = shutil.copytree(empty, Path(scratch, "run"))
            lines = plugs.lines() if plugs is recorded else None
            files = [file] if plugs is recorded and not days else plugs.files(folder)
            ours[name].append(measure_wattward(Site(folder), files, plugs, lines))
            theirs[name].append(measure_peer(program, folder, plugs, lines))
            shutil.rmtree(folder)
    show(version, recorded.count, medians(theirs), medians(ours))


def medians(rounds):
    return {name: {key: np.median([one[key] for one in found]) for key in found[0]} for name, found in rounds.items()}


def show(version, count, theirs, ours):
    rate, size, wait = (
        (lambda s: f"{count / s / 1e6:.1f} million/s"),
        (lambda b: f"{b / count:.3f} B"),
        (lambda s: f"{s * 1000:,.0f} ms"),
    )
    peer, own = theirs["as recorded"], ours["as recorded"]
    rows = [(f"A reading, {name}", theirs[name]["bytes"], ours[name]["bytes"], size) for name in ours]
    rows += [
        ("Bulk load; it gets a line a reading", peer["lines"], own["import"], rate),
        ("Bulk load; it gets all plugs on one line", peer["rows"], own["import"], rate),
        *(
            (f"Bulk load, {name}; it gets JSON arrays", theirs[name]["arrays"], ours[name]["import"], rate)
            for name in ours
        ),
        ("Line protocol to both", peer["lines"], own["lines"], rate),
        (f"The whole period in {POINTS:,} buckets", peer["all"], own["all"], wait),
        (f"A day in {POINTS:,} buckets", peer["day"], own["day"], wait),
    ]
    print(f"{count:,} readings\n\n| | VictoriaMetrics {version} | Wattward | Times better |\n|---|--:|--:|--:|")
    for work, its, mine, shown in rows:
        print(f"| {work} | {shown(its)} | {shown(mine)} | {its / mine:.2f} |")
    print("\nA reading adds to Wattward's data folder:", ", ".join(f"{size(ours[n]['folder'])} {n}" for n in ours))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else None)
