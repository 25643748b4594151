"""Runs the site's processes together, and stops them together."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from http.client import HTTPConnection
from ipaddress import ip_address

from django.db import connections

from energy.site import memory
from households.jobs import QUEUES
from households.refusal import Refusal

log = logging.getLogger(__name__)

_GRACE_S = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {host} port {port}: {error}. Give another --port or --host.") from error


def supervise(listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Serve until interrupted, restarting any process that dies. `announce` gets the address once it answers."""
    host, port = listener.getsockname()[:2]
    address = ip_address(host)
    local = ("::1" if address.version == 6 else "127.0.0.1") if address.is_unspecified else host
    url = os.environ.get("WATTWARD_URL") or f"http://{f'[{local}]' if ':' in local else local}:{port}"
    environment = os.environ | {"WATTWARD_LISTENING_AT": url, "WATTWARD_SUPERVISED": "1"}
    # Otherwise glibc returns each day-sized array to the kernel, and a third of a query goes on faulting it back in.
    environment = {"MALLOC_MMAP_THRESHOLD_": str(2**24), "MALLOC_TRIM_THRESHOLD_": str(2**26)} | environment
    if not address.is_loopback and not os.environ.get("WATTWARD_URL"):
        environment.setdefault("WATTWARD_ALLOWED_HOSTS", "*")

    def start(role: tuple[str, ...]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command(*role),
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL if role[0] == "worker" else sys.stderr,  # Celery chatters there as it stops.
            pass_fds=[listener.fileno()] if role[0] == "web" else [],
        )

    connections.close_all()
    memory.give_back()
    roles = [("web", "--bind", f"fd://{listener.fileno()}"), ("worker", *QUEUES, "--scheduler")]
    stopping = threading.Event()
    stop_on_signals(stopping)
    running = {role: start(role) for role in roles}
    try:
        announced = False
        while not stopping.wait(1 if announced else 0.1):
            if not announced and (announced := _answers(local, port)):
                announce(url.rstrip("/"))
            for role, process in running.items():
                if process.poll() is not None and not stopping.wait(1):
                    log.warning("%s stopped with code %s; starting it again", " ".join(role), process.returncode)
                    running[role] = start(role)
    finally:
        _stop(list(running.values()))


def command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "energy.site", *arguments]


def stop_on_signals(stopping: threading.Event) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())


def follow_supervisor() -> None:
    """End this process when its supervisor dies, however it dies: the pipe on standard input then closes."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_S)
        os.kill(os.getpid(), signal.SIGKILL)

    if os.environ.get("WATTWARD_SUPERVISED"):
        threading.Thread(target=wait, daemon=True).start()


def _answers(host: str, port: int) -> bool:
    web = HTTPConnection(host, port, timeout=1)
    try:
        web.request("GET", "/healthz", headers={"Host": "localhost"})
        return web.getresponse().status == 200
    except OSError:
        return False
    finally:
        web.close()


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    """A job that is cut short loses nothing: its lease runs out, and it runs again after the next start."""
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + _GRACE_S
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
