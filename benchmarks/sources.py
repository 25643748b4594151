"""The ways in that the other benchmarks leave out: each real export, years of hourly data, and MQTT.

python -m benchmarks.sources "$WATTWARD_DATASETS"
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pyarrow import csv

from tests import meter_homes
from tests.mosquitto import Mosquitto
from tests.site import Site, eventually

PLUGS, ROUNDS = 200, 50


def time_files(site, files):
    for number, file in enumerate(files):
        began = time.perf_counter()
        site.run("import", file, "--household", f"Home {number}", "--timezone", "America/New_York")
        print(f"{time.perf_counter() - began:5.2f} s  {file.parent.name}/{file.name}", flush=True)


def time_mqtt(folder):
    """Ten times a second for each of 200 plugs, then the wait until the last message shows in the API."""
    broker = Mosquitto(shutil.which("mosquitto") or "/usr/sbin/mosquitto", folder)
    broker.start()
    site = Site(folder, WATTWARD_MQTT_URL=broker.url)
    publisher = Client(CallbackAPIVersion.VERSION2)
    try:
        site.run("appliance", "last", "--household", "Home")
        api = site.client()
        publisher.connect("127.0.0.1", broker.port)
        publisher.loop_start()
        series = f"{site.serve().url}/api/v1/households/home/series/?appliance=last&points=1"

        def send(name, watts):
            publisher.publish(f"zigbee2mqtt/{name}", json.dumps({"power": watts, "state": "ON"}))

        def seen(watts):
            return any(found["max_w"] == [watts] for found in api.get(series).json()["appliances"])

        eventually(lambda: send("last", 1) or seen(1))
        began = time.perf_counter()
        for turn in range(ROUNDS):
            time.sleep(max(began + turn / 10 - time.perf_counter(), 0))
            for plug in range(PLUGS):
                send(f"plug {plug}", 100 + turn)
        sent = time.perf_counter()
        send("last", 2)
        eventually(lambda: seen(2))
        rate = PLUGS * ROUNDS / (sent - began)
        print(f"MQTT, {rate:,.0f} messages a second: the last showed after {time.perf_counter() - sent:.1f} s")
    finally:
        publisher.loop_stop()
        site.stop()
        broker.stop()


def main(datasets):
    with tempfile.TemporaryDirectory() as scratch:
        hourly, random = Path(scratch, "three years of 16 circuits, hourly.csv"), np.random.default_rng(0)
        hours = np.arange("2022-01-01T00", "2025-01-01T00", dtype="datetime64[h]")
        circuits = {f"circuit {n} (W)": random.integers(0, 2000, len(hours)) for n in range(16)}
        csv.write_csv(pa.table({"time": np.datetime_as_string(hours, "s", "UTC"), **circuits}), hourly)
        download, days = Path(scratch, "15 years of a meter, half-hourly.csv"), 5479
        download.write_text(meter_homes.download(meter_homes.home(days) + meter_homes.heating(days, 0, 60), day=-days))
        exports = sorted(path for path in datasets.glob("exports/*/*") if path.suffix != ".json")
        site = Site(Path(scratch, "files"))
        site.run("migrate")
        time_files(site, [*exports, datasets / "tracebase" / "fridge-a.csv.gz", hourly, download])
        time_mqtt(Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
