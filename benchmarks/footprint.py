"""What a real `serve` on SQLite costs a small machine: bytes written, memory and CPU. It needs Linux.

    python -m benchmarks.footprint [--seconds 120] [--no-work] [--mqtt]

The site first imports a week of a meter and plugs, splits it, identifies a capture, trains a CNN and shows its pages.
It is then measured at rest, and with ten plugs that each send a request of their own every 5 s.

The kernel counts the bytes that the processes hand to the disk. Run as root, the site is on a loop device of its own
with ext4, and that device's count is given too: it includes the file system's journal.
"""

import argparse
import os
import random
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
import requests
from pyarrow import csv

from benchmarks.live import EVERY_S, USUAL_W
from identification.waveform.simulation import Run, as_csv, simulate
from tests.mosquitto import Mosquitto
from tests.site import Site, eventually

DAYS, SETTLE_S = 7, 30
PAGES = ("", "alerts/", "bills/", "estimates/", "identify/")
SESSION = """
from django.contrib.auth.models import User
from django.test import Client
browser = Client()
browser.force_login(User.objects.create_superuser("admin"))
print(browser.cookies["sessionid"].value)
"""


@contextmanager
def own_disk(folder: Path) -> Iterator[None]:
    image = folder.with_suffix(".ext4")
    subprocess.run(
        ["mkfs.ext4", "-q", "-b", "4096", "-E", "lazy_itable_init=0,lazy_journal_init=0", image, "1G"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    subprocess.run(["mount", "-o", "loop", image, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def family(site: Site) -> list[psutil.Process]:
    supervisor = psutil.Process(site.process.pid)
    return [supervisor, *supervisor.children(recursive=True)]


def counts(site: Site) -> np.ndarray:
    """CPU seconds, the processes' bytes written and the device's. A process includes its children that have ended."""
    subprocess.run(["sync", "--file-system", site.folder], check=True)
    cpu_s = written = sectors = 0.0
    for process in family(site):
        with suppress(psutil.NoSuchProcess):
            cpu_s += sum(process.cpu_times()[:4])
            written += process.io_counters().write_bytes
    if os.path.ismount(site.folder):
        device = site.folder.stat().st_dev
        sectors = int(Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/stat").read_text().split()[6])
    return np.array([cpu_s, written, 512 * sectors])


def memory(site: Site) -> str:
    """PSS falls when other programs map the same libraries, so it is also given with the site's files counted whole."""
    pss = own = 0
    files: dict[str, int] = defaultdict(int)
    for process in family(site):
        pss += process.memory_full_info().pss
        own += 1024 * int(Path(f"/proc/{process.pid}/smaps_rollup").read_text().partition("Pss_Anon:")[2].split()[0])
        for mapped in process.memory_maps():
            files[mapped.path] = max(files[mapped.path], mapped.rss - mapped.anonymous)
    alone = max(own + sum(files.values()), pss)
    return f"{pss / 1e6:.0f} MB PSS in {len(family(site))} processes; {alone / 1e6:.0f} MB if no library is shared"


def cost(site: Site, during: Callable[[], object]) -> tuple[str, str]:
    before, began = counts(site), time.monotonic()
    during()
    cpu, written, device = (counts(site) - before) / (time.monotonic() - began)
    on_device = f"; {device * 3600 / 1e6:.1f} MB at the device" if os.path.ismount(site.folder) else ""
    return f"{written * 3600 / 1e6:.1f} MB an hour by the processes{on_device}", f"{cpu:.2%} of a core"


def week_of_readings() -> bytes:
    noise, rows = np.random.default_rng(0), DAYS * 86_400 // 5
    start = np.datetime64(int(time.time()) - (DAYS + 1) * 86_400, "s")
    tv, fridge = (
        np.where(np.repeat(noise.random(rows // 240) < share, 240), noise.normal(watts, 2, rows), 1).round(1)
        for share, watts in ((0.2, 120), (0.4, 90))
    )
    stamps = np.datetime_as_string(start + 5 * np.arange(rows), timezone="UTC")
    table, file = pa.table({"time": stamps, "tv": tv, "mains": (tv + fridge + 150).round(1)}), pa.BufferOutputStream()
    csv.write_csv(table, file, csv.WriteOptions(quoting_style="none"))
    return file.getvalue().to_pybytes()


def work(site: Site, client: requests.Session) -> None:
    api = f"{site.url}/api/v1/households/home"

    def finish() -> list[dict[str, str]]:
        while any(job["state"] in ("queued", "running") for job in client.get(f"{api}/jobs/").json()["results"]):
            time.sleep(1)
        return client.get(f"{api}/jobs/").json()["results"]

    client.post(f"{api}/uploads/", files={"file": ("week.csv", week_of_readings())}).raise_for_status()
    capture = as_csv(simulate([Run("kettle", -np.inf, np.inf)], duration_s=0.3, rate_hz=3200, seed=0))
    client.post(f"{api}/identification/batches/", files={"file": ("kettle.csv", capture)}).raise_for_status()
    finish()
    tv = next(each["id"] for each in client.get(f"{api}/report/").json()["appliances"] if each["name"] == "tv")
    client.post(f"{api}/appliances/{tv}/model/").raise_for_status()
    print("jobs:", ", ".join(f"{job['kind']} {job['state']}" for job in finish()), flush=True)
    client.cookies["sessionid"] = site.python(SESSION)
    for _ in range(4):  # so that each web process has its share
        for url in (
            *(f"{site.url}/h/home/{page}" for page in PAGES),
            f"{api}/series/",
            f"{api}/appliances/{tv}/export/",
        ):
            client.get(url, headers={"Connection": "close"}).raise_for_status()


def send_plugs(site: Site, client: requests.Session, seconds: int) -> None:
    began = time.monotonic()
    for turn in range(seconds // EVERY_S * len(USUAL_W)):
        name, watts = list(USUAL_W.items())[turn % len(USUAL_W)]
        line = f"W,entity_id=plug_{name} value={watts * random.uniform(0.98, 1.02):.1f}"
        client.post(f"{site.url}/influx/write", line).raise_for_status()
        time.sleep(max(began + (turn + 1) * EVERY_S / len(USUAL_W) - time.monotonic(), 0))


def measure(site: Site, seconds: int, *, worked: bool) -> None:
    site.run("appliance", "tv", "--household", "Home")
    client = site.client()
    site.serve()
    eventually(lambda: client.get(f"{site.url}/readyz").ok)
    if worked:
        work(site, client)
    time.sleep(SETTLE_S)
    written, cpu = cost(site, lambda: time.sleep(seconds))
    print(f"written while idle: {written}\nidle CPU: {cpu}\nmemory at rest: {memory(site)}", flush=True)
    send_plugs(site, client, SETTLE_S)
    written, cpu = cost(site, lambda: send_plugs(site, client, seconds))
    print(f"written with ten plugs: {written}\nCPU with ten plugs: {cpu}\nmemory with ten plugs: {memory(site)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=int, default=120, help="of each of the two measurements")
    parser.add_argument("--no-work", action="store_true", help="measure a new site")
    parser.add_argument("--mqtt", action="store_true", help="keep a connection to a Mosquitto too")
    options = parser.parse_args()
    random.seed(0)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(dir="/var/tmp")))  # /tmp may be in memory
        (folder := scratch / "site").mkdir()
        if os.geteuid() == 0:
            stack.enter_context(own_disk(folder))
        site = Site(folder, TMPDIR=str(folder))
        if options.mqtt:
            (broker := Mosquitto("mosquitto", scratch)).start()
            stack.callback(broker.stop)
            site.env["WATTWARD_MQTT_URL"] = broker.url
        stack.callback(site.stop)
        measure(site, options.seconds, worked=not options.no_work)
        if "Traceback" in site.log:
            print(site.log)


if __name__ == "__main__":
    main()
