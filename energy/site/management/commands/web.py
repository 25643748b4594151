import fcntl
import gc
import logging
import os
import resource
import shutil
import tempfile
import threading
import time
import zlib
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import Error as DatabaseError
from django.db import connections
from django.urls import get_resolver
from django.utils.module_loading import import_string
from gunicorn.app.base import BaseApplication

from energy.site import memory
from energy.site.logs import Formatter
from energy.site.supervisor import follow_supervisor
from households import jobs
from households.commands import Command as Base

# Gunicorn touches a file there every second, and each request changes the metrics' files.
_SCRATCH = "/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir()


class Server(BaseApplication):
    def __init__(self, **config: Any) -> None:
        self.config = config
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.config.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        for handler in logging.getLogger("gunicorn.error").handlers:
            handler.setFormatter(Formatter())
        get_resolver().check()  # imports every view once, before the processes fork
        connections.close_all()
        application = WSGIHandler()
        memory.give_back()
        gc.freeze()  # A collection in a fork would otherwise copy every page that it shares with this process.
        return application


def _call(path: str, **moment: bool) -> None:
    try:
        import_string(path)(**moment)
    except DatabaseError:  # The missing call is the report.
        connections.close_all()


def _call_while_serving(**moment: bool) -> None:
    """Run each app's `while_serving` as the server starts or stops."""
    for path in jobs.declared("while_serving"):
        _call(path, **moment)
    connections.close_all()


def _repeat_while_serving() -> None:
    def repeat(path: str, every_s: int) -> None:
        while True:
            time.sleep(every_s)
            _call(path)

    for path, every_s in jobs.declared("while_serving").items():
        threading.Thread(target=repeat, args=(path, every_s), daemon=True).start()


def _is_only_server() -> bool:
    """Whether no other web server uses this data folder. Each holds a shared lock until its last process ends."""
    lock, alone = os.open(settings.DATA_DIR / "web.lock", os.O_CREAT | os.O_RDWR, 0o600), False
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        alone = True
    fcntl.flock(lock, fcntl.LOCK_SH)
    return alone


class Command(Base):
    help = "Run the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000")
        parser.add_argument("--processes", type=int, default=2)

    def handle(self, *, bind: str, processes: int, **options: Any) -> None:
        follow_supervisor()
        if os.environ.get("DATABASE_URL") and not {"WATTWARD_SECRET_KEY", "WATTWARD_SUPERVISED"} & set(os.environ):
            self.note(f"Web servers that do not share {settings.DATA_DIR} need the same WATTWARD_SECRET_KEY.")
        with suppress(ValueError):  # Each file of an upload is open until the request ends.
            resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        alone, prefix = _is_only_server(), f"wattward-metrics-{zlib.crc32(bytes(settings.DATA_DIR))}-"
        for left in Path(_SCRATCH).glob(f"{prefix}*") if alone else ():  # by a server that was killed
            shutil.rmtree(left, ignore_errors=True)
        # The processes add up their request metrics there.
        counts = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix=prefix, dir=_SCRATCH)

        def leave(arbiter: object) -> None:
            shutil.rmtree(counts, ignore_errors=True)
            _call_while_serving(last=True)

        Server(
            on_starting=lambda _: _call_while_serving(first=alone),
            on_exit=leave,
            worker_int=lambda _: os._exit(0),  # Ctrl-C. Whatever was acknowledged is already stored.
            post_worker_init=lambda _: _repeat_while_serving(),
            bind=bind,
            workers=processes,
            worker_class="energy.site.web_worker.WebWorker",
            worker_tmp_dir=_SCRATCH,
            threads=4,
            keepalive=12,  # The usual 2 s would close a connection just as a sender at that pace uses it.
            preload_app=True,
            graceful_timeout=3,
            loglevel="warning",
            control_socket_disable=True,
        ).run()
