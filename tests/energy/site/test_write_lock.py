import sqlite3
import threading
from contextlib import closing

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from energy.site import write_lock


@pytest.fixture
def database(tmp_path, django_db_blocker):
    options = {"timeout": 20, "init_command": "PRAGMA journal_mode=WAL"}
    settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "own.sqlite3", "OPTIONS": options}
    with django_db_blocker.unblock(), closing(ConnectionHandler({"default": settings})["default"]) as own:
        own.cursor().execute("CREATE TABLE readings (watts)")
        yield own


def counting(database):
    tries = []
    database.execute_wrappers.append(lambda execute, *statement: tries.append(1) or execute(*statement))
    return tries


@pytest.mark.parametrize("short_waits", [2, 250])
def test_a_write_that_waits_for_the_lock_is_made_once(database, monkeypatch, short_waits):
    monkeypatch.setattr(write_lock, "_SHORT_WAITS", short_waits)
    with closing(sqlite3.connect(database.settings_dict["NAME"], check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        tries, release = counting(database), threading.Timer(0.3, other.commit)
        release.start()
        database.cursor().execute("INSERT INTO readings VALUES (%s)", [60])
        release.join()
    assert 1 < len(tries) <= short_waits + 1
    assert database.cursor().execute("SELECT * FROM readings").fetchall() == [(60,)]
    assert database.cursor().execute("PRAGMA busy_timeout").fetchone() == (20_000,)


def test_another_error_is_not_waited_out(database):
    tries = counting(database)
    with pytest.raises(OperationalError, match="no such table"):
        database.cursor().execute("DELETE FROM elsewhere")
    assert len(tries) == 1
