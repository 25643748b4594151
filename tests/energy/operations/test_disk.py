import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from kombu import Connection

from energy.operations import disk_warning
from energy.operations.backups import drafts
from energy.operations.health import healthz


def test_site_admins_are_warned_once_before_the_disk_fills(admin, resident, settings, monkeypatch, mailoutbox):
    settings.EMAIL_CONFIGURED = True
    User.objects.filter(username="admin").update(is_superuser=True)
    usage = SimpleNamespace(total=32 * 2**30, free=3 * 2**30)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr(disk_warning, "_warned_at", {})
    disk_warning.warn()
    assert (mailoutbox, "nearly full" in admin.get("/h/home/").text) == ([], False)
    usage.free = 2**30
    disk_warning.warn()
    disk_warning.warn()
    assert [(mail.to, mail.subject) for mail in mailoutbox] == [
        (["admin@example.org"], "The server's disk is nearly full")
    ]
    assert ["1,024 MB are left" in each.get("/h/home/").text for each in (admin, resident)] == [True, False]


def test_a_killed_backups_draft_is_cleared_and_a_running_ones_is_not(settings, tmp_path):
    killed = "import django, os, pathlib; django.setup(); from energy.operations.backups.drafts import backup_draft\n"
    killed += f"with backup_draft(pathlib.Path({str(tmp_path)!r})): os._exit(0)"
    with drafts.backup_draft(tmp_path) as (running, _):
        own = {"DJANGO_SETTINGS_MODULE": "energy.site.settings", "WATTWARD_DATA_DIR": str(settings.DATA_DIR)}
        subprocess.run([sys.executable, "-c", killed], env=os.environ | own, check=True)
        (settings.DATA_DIR / "restoring-x").mkdir()
        assert len(list(tmp_path.iterdir())) == 2
        drafts.clear()
        assert list(tmp_path.iterdir()) == [running]
    assert not [*tmp_path.iterdir(), *settings.DATA_DIR.glob("restoring-*"), *settings.DATA_DIR.glob("*.link")]


@pytest.mark.parametrize("kept_bytes", [0, 50, 4096, 5000])
def test_a_truncated_queue_is_made_again(settings, tmp_path, kept_bytes):
    settings.QUEUE_FILE = tmp_path / "queue.sqlite3"
    with Connection(transport="energy.site.queue_file:Transport", transport_options={"polling_interval": 0.01}) as link:
        queue = link.SimpleQueue("jobs", no_ack=True)
        queue.put("lost")
        os.truncate(settings.QUEUE_FILE, kept_bytes)
        with pytest.raises(queue.Empty):
            queue.get(timeout=0.05)
        queue.put("next")
        assert queue.get(timeout=30).payload == "next"


def test_an_idle_queue_file_is_left_shut_until_a_message_comes(settings, tmp_path, monkeypatch):
    settings.QUEUE_FILE = tmp_path / "queue.sqlite3"
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **options: opened.append(1) or connect(*given, **options))
    with Connection(transport="energy.site.queue_file:Transport", transport_options={"polling_interval": 0.02}) as link:
        queue = link.SimpleQueue("quick", no_ack=True)
        with pytest.raises(queue.Empty):
            queue.get(timeout=0.5)
        assert len(opened) <= 3
        queue.put("wake")
        assert queue.get(timeout=2).payload == "wake"


def test_the_health_probe_does_not_wait_for_a_locked_file(tmp_path, monkeypatch):
    locked = SimpleNamespace(vendor="sqlite", settings_dict={"NAME": tmp_path / "locked.sqlite3"})
    monkeypatch.setattr("energy.operations.health.connection", locked)
    with closing(sqlite3.connect(tmp_path / "locked.sqlite3")) as other:
        other.executescript("CREATE TABLE django_migrations (id); BEGIN EXCLUSIVE")
        assert healthz(None).status_code == 503
