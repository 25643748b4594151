"""Live households against a real `serve` on loopback: how soon alerts come, how pages answer, and what is lost.

    python -m benchmarks.live --households 100 --seconds 120
    python -m benchmarks.live --households 200 --seconds 300

Each household has ten appliances read at 1 Hz, sent every 5 s, and one overload and one vacancy that fall due at
random instants of the measured period. It starts with 11 minutes of history, which is taken in while warming up.
A quarter also have a grid meter read at 1 Hz, which is judged and split. `--meters 0` leaves those out.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil

from tests.site import Site

EVERY_S, HISTORY_S, SENDERS = 5, 660, 10
OVERLOAD_S, VACANCY_S = 30, 600
USUAL_W = {"tv": 90, "heater": 1, "lamp": 0.3, "laptop": 1, "fan": 0.4, "kettle": 0.5}
USUAL_W |= {"fridge": 70, "freezer": 80, "dishwasher": 1, "router": 12}
PAGES = ("/h/{}/", "/h/{}/alerts/", "/api/v1/households/{}/series/?points=1000", "/api/v1/households/{}/report/")

SET_UP = """
import json
from django.contrib.auth.models import User
from django.test import Client
from households.models import Appliance, Household, Token
secrets = {{}}
for number in range({households}):
    home = Household.objects.create(name=f"home-{{number}}", timezone="UTC")
    Appliance.objects.create(household=home, name="tv", kind="tv", active_min_w=40)
    Appliance.objects.create(household=home, name="heater", kind="heater", active_max_w=2000)
    secrets[home.slug] = Token.issue(home, "write")[1]
browser = Client()
browser.force_login(User.objects.create_superuser("admin"))
print(json.dumps([secrets, browser.cookies["sessionid"].value]))
"""
OUTCOME = """
import json
from django.db.models import Sum
from energy.alerts.models import Alert
from energy.series.models import Segment
rows = Alert.objects.values_list("household__slug", "kind", "due_s", "created_at")
live = Segment.objects.filter(channel__appliance__isnull=False, source__live=True)
stored = live.aggregate(total=Sum("count"))["total"]
print(json.dumps([stored, [(*row[:3], row[3].timestamp()) for row in rows]]))
"""


@dataclass
class Home:
    slug: str
    secret: str
    due_s: dict[str, int]
    next_s: int
    send_at: float
    has_meter: bool

    def lines(self, until_s: int, first_s: int) -> list[str]:
        lines, left_s = [], self.due_s["vacancy"] - VACANCY_S
        for second in range(self.next_s, until_s):
            high = -OVERLOAD_S <= second - self.due_s["overload"] < 10
            drawn = USUAL_W | {"heater": 2600} if high else USUAL_W
            for name, watts in (drawn | {"mains": sum(drawn.values()) + 150} if self.has_meter else drawn).items():
                lines.append(f"W,entity_id={name} value={watts * random.uniform(0.98, 1.02):.1f} {second}")
            if second in (first_s, left_s):
                lines.append(f"occupancy value={int(second < left_s)} {second}")
        self.next_s = until_s
        return lines


def timed(address: str, path: str, headers: dict[str, str], body: str | None = None) -> float:
    began, web = time.perf_counter(), HTTPConnection(address, timeout=120)
    web.request("GET" if body is None else "POST", path, body, headers)
    reply = web.getresponse()
    reply.read()
    web.close()
    if reply.status not in (200, 204):
        raise SystemExit(f"{path} answered {reply.status}")
    return time.perf_counter() - began


def send(address: str, homes: list[Home], first_s: int, start_s: int, end_s: int) -> list[float]:
    took = []
    while (home := min(homes, key=lambda home: home.send_at)).send_at < end_s:
        time.sleep(max(home.send_at - time.time(), 0))
        body = "\n".join(home.lines(int(home.send_at) + 1, first_s))
        seconds = timed(address, "/influx/write?precision=s", {"Authorization": f"Token {home.secret}"}, body)
        took += [seconds] * (home.send_at >= start_s)
        home.send_at += EVERY_S
    return took


def browse(address: str, homes: list[Home], session: str, start_s: int, end_s: int) -> list[float]:
    """A visitor who opens a page of any household, and reads it for a second."""
    took = []
    time.sleep(max(start_s - time.time(), 0))
    while time.time() < end_s:
        path = random.choice(PAGES).format(random.choice(homes).slug)
        took.append(timed(address, path, {"Cookie": f"sessionid={session}"}))
        time.sleep(1)
    return took


def cpu_s(site: Site) -> dict[str, float]:
    used: dict[str, float] = {}
    for process in psutil.Process(site.process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            role = "web" if "web" in process.cmdline() else "worker and jobs"
            used[role] = used.get(role, 0) + sum(process.cpu_times()[:4])  # with its children that have ended
    return used


def spread(seconds: list[float]) -> str:
    if len(seconds) < 2:
        return "too few"
    p95 = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return f"median {statistics.median(seconds):.3f} s, p95 {p95:.3f} s, worst {max(seconds):.3f} s, of {len(seconds)}"


def measure(site: Site, households: int, meters: float, seconds: int, visitors: int, warm_up_s: int) -> bool:
    secrets, session = json.loads(site.python(SET_UP.format(households=households)))
    address = urlsplit(site.serve().url).netloc
    now = time.time()
    first_s, start_s = int(now) - HISTORY_S, int(now) + warm_up_s
    end_s, homes = start_s + seconds, []
    for number, (slug, secret) in enumerate(secrets.items()):
        due_s = {kind: random.randrange(start_s, end_s - 2 * EVERY_S) for kind in ("overload", "vacancy")}
        has_meter = int((number + 1) * meters) > int(number * meters)
        homes.append(Home(slug, secret, due_s, first_s, now + random.uniform(0, EVERY_S), has_meter))
    shares = [homes[index::SENDERS] for index in range(min(SENDERS, households))]
    with ThreadPoolExecutor(SENDERS + visitors) as pool:
        writes = [pool.submit(send, address, share, first_s, start_s, end_s) for share in shares]
        pages = [pool.submit(browse, address, homes, session, start_s, end_s) for _ in range(visitors)]
        time.sleep(start_s - time.time())
        before = cpu_s(site)
    cores = {role: (used - before.get(role, 0)) / (time.time() - start_s) for role, used in cpu_s(site).items()}

    stored, alerts = json.loads(site.python(OUTCOME))
    sent = sum((home.next_s - first_s) * (len(USUAL_W) + home.has_meter) for home in homes)
    expected = {(home.slug, kind, due_s) for home in homes for kind, due_s in home.due_s.items()}
    found = {(slug, kind, due_s): at - due_s for slug, kind, due_s, at in alerts}
    metered = sum(home.has_meter for home in homes)
    rate_hz = households * len(USUAL_W) + metered
    print(f"{households} households, {metered} with a meter, {rate_hz} readings a second, for {seconds} s")
    for kind in ("overload", "vacancy"):
        print(f"{kind}, from falling due:", spread([late for key, late in found.items() if key[1] == kind]))
    print(f"alerts missed: {len(expected - set(found))}, unexpected: {len(alerts) - len(expected & set(found))}")
    print("writes:", spread([took for each in writes for took in each.result()]))
    print("pages:", spread([took for each in pages for took in each.result()]))
    print(f"readings sent: {sent:,}, stored: {stored:,}")
    print("cores used:", ", ".join(f"{role} {share:.2f}" for role, share in cores.items()))
    return sent == stored and expected == set(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--households", type=int, default=100)
    parser.add_argument("--meters", type=float, default=0.25, help="the share of households that have one")
    parser.add_argument("--seconds", type=int, default=120, help="measured; at least 15")
    parser.add_argument("--visitors", type=int, default=2)
    parser.add_argument("--warm-up", type=int, metavar="SECONDS", help="by default 20, and 0.5 a household")
    options = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder)
        try:
            warm_up_s = options.warm_up or 20 + options.households // 2
            sound = measure(site, options.households, options.meters, options.seconds, options.visitors, warm_up_s)
        finally:
            site.stop()
        if "Traceback" in site.log:
            print(site.log)
    raise SystemExit(not sound)


if __name__ == "__main__":
    main()
