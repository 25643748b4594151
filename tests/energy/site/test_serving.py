import os
import signal
import socket
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from tests.site import eventually


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGKILL of the supervisor alone"])
def test_serve_stays_on_loopback_and_leaves_no_process_behind(site, ending):
    address = urlsplit(site.serve().url)
    eventually(lambda: requests.get(f"{site.url}/readyz").ok)
    family = psutil.Process(site.process.pid).children(recursive=True)
    listening = {each.laddr for process in family for each in process.net_connections() if each.status == "LISTEN"}
    assert listening == {("127.0.0.1", address.port)}

    with socket.create_connection(("127.0.0.1", address.port), 30) as sender:
        sender.sendall(b"POST /join/hush/?p=hush HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n")
        assert sender.recv(12) == b"HTTP/1.1 413"

    if ending == "Ctrl-C":
        os.killpg(site.process.pid, signal.SIGINT)
        assert site.process.wait(30) == 0
    else:
        site.process.kill()
    eventually(lambda: not any(map(is_running, family)), 20)
    assert "Refused POST /join/[hidden] from 127.0.0.1 with 413" in site.log
    assert "Traceback" not in site.log
