import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from zipfile import ZipFile

import pytest
import zstandard

from energy.operations.backups import tables, writing
from energy.operations.backups.archive import verified
from households.jobs import no_progress
from households.models import Household, Upload
from households.refusal import Refusal
from tests.energy.operations.backups.make_fixture import FIXTURES, TOKEN, furnished
from tests.site import PASSWORD, Site

pytestmark = pytest.mark.stored

STILL_WORKS = f"""
import json
from django.test import Client
from households.models import *
from identification.waveform import stored
from energy.series import store
client, home = Client(headers={{"Host": "localhost"}}), Household.objects.get(name="Home")
tv = Appliance.objects.get(household=home)
start_s = tv.segments.get().first_ms // 1000
print(json.dumps({{
    "report": client.get("/api/v1/households/home/report/", headers={{"Authorization": "Bearer {TOKEN}"}}).json(),
    "login": client.login(username="admin", password={PASSWORD!r}),
    "upload": Upload.objects.get(household=home).file.read().decode(),
    "next_job": home.jobs.create(kind="refresh", lease_until=home.created_at).pk,
    "power_w": float(store.trace(tv.pk, start_s + 700, start_s + 701).values[0]),
    "examples_w": [round(stored.unpack(each.load).power_w) for each in home.examples.all()],
}}))
"""


def content(path):
    with verified(path) as backup:
        rows = {
            label: (table, [json.loads(line) for line in backup.open(f"tables/{label}.jsonl")])
            for label, table in backup.manifest["tables"].items()
        }
        return rows, {name: backup.open(f"files/{name}").read() for name in backup.manifest["files"]}


def measured(report):
    rows = [report["total"] | {"name": "total"}, *(row for row in report["appliances"] if not row["estimated"])]
    return {(row["name"], key): row[key] for row in rows for key in ("energy_wh", "export_wh", "cost")}


def altered(path, target, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    with ZipFile(target, "w") as archive:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    return target


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Always on SQLite, so that where the suite runs on PostgreSQL a restore also moves the site there."""
    site = furnished(Site(tmp_path_factory.mktemp("original"), DATABASE_URL="", REDIS_URL=""))
    site.backup = site.folder / "site.backup"
    site.run("backup", site.backup)
    return site


def test_a_backup_is_private_and_leaves_no_draft(original):
    assert original.backup.stat().st_mode & 0o777 == 0o600
    assert sorted(path.name for path in original.folder.iterdir()) == ["data", "site.backup"]


def test_a_restored_site_equals_the_original_and_is_replaced_only_wholly_and_when_told(original, site, tmp_path):
    def duplicate_a_row(manifest, members):
        import hashlib

        name = "tables/series.segment.jsonl"
        rows = zstandard.ZstdDecompressor().decompressobj().decompress(members[f"{name}.zst"]) * 2
        members[f"{name}.zst"], manifest["sha256"][name] = zstandard.compress(rows), hashlib.sha256(rows).hexdigest()

    site.run("restore", original.backup)
    assert "--overwrite" in site.run("restore", original.backup, check=False).stderr
    unloadable = altered(original.backup, tmp_path / "unloadable", duplicate_a_row)
    assert "nothing was changed" in site.run("restore", unloadable, "--overwrite", check=False).stderr
    site.run("backup", tmp_path / "again")
    assert content(tmp_path / "again") == content(original.backup)

    site.python(
        "from households.models import *; from django.core.files.base import ContentFile;"
        "Upload.objects.create(household=Household.objects.create(name='Later'), file=ContentFile(b'x', 'x'))"
    )
    site.run("restore", tmp_path / "again", "--overwrite")
    found = json.loads(site.python(STILL_WORKS))
    assert found["report"] == original.report()
    assert found["report"]["alerts"]
    assert (found["login"], found["upload"], found["next_job"]) == (True, "time,lamp\n", 3)
    assert len(list((site.folder / "data/files/uploads").iterdir())) == 1


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.backup")) or [None], ids=lambda path: path and path.stem)
def test_the_backup_of_every_release_still_opens(site, fixture):
    site.run("restore", fixture)
    found, then = json.loads(site.python(STILL_WORKS)), json.loads(fixture.with_suffix(".json").read_text())
    for part, keys in {"appliances": ("name", "energy_wh"), "alerts": ("kind", "start", "end")}.items():
        assert [[row[k] for k in keys] for row in found["report"][part]] == [[r[k] for k in keys] for r in then[part]]
    assert (found["login"], found["power_w"], found["examples_w"]) == (True, 120, [pytest.approx(975, rel=0.01)])
    if "next_door" in then:
        assert measured(site.report("Next door")) == pytest.approx(measured(then["next_door"]))


def test_a_backup_with_older_tables_is_migrated_forward(original, site, tmp_path):
    older = Site(tmp_path / "older", DATABASE_URL="", REDIS_URL="")
    shutil.copytree(original.folder / "data", older.folder / "data")
    older.run("migrate", "contenttypes", "0001")
    older.run("backup", tmp_path / "old")
    assert "name" in content(tmp_path / "old")[0]["contenttypes.contenttype"][0]["columns"]
    site.run("restore", tmp_path / "old")
    found = json.loads(site.python(STILL_WORKS))
    assert (found["login"], found["power_w"]) == (True, 120)


def test_a_damaged_database_is_replaced_but_not_under_a_running_command(original, tmp_path):
    site = Site(tmp_path, DATABASE_URL="", REDIS_URL="")
    shutil.copytree(original.folder / "data", tmp_path / "data")
    waiting = site.command("shell", "--no-imports", "--command", "input('ready')")
    with subprocess.Popen(waiting, env=site.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        running.stdout.read(5)
        assert "Stop it first" in site.run("restore", original.backup, "--overwrite", check=False).stderr
        running.communicate(b"\n")
    (tmp_path / "data/wattward.sqlite3").write_bytes(b"damage" * 1000)
    site.run("restore", original.backup, "--overwrite")
    with closing(sqlite3.connect(tmp_path / "data/wattward.sqlite3")) as database:
        assert database.execute("SELECT name FROM households_household").fetchall() == [("Home",)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest, _: manifest.update(format=2), "newer Wattward"),
        (lambda manifest, _: manifest["migrations"].append(["series", "0099_later"]), "newer Wattward"),
        (lambda _, members: members.pop("tables/series.segment.jsonl.zst"), "damaged"),
        (lambda _, members: members.update({"tables/series.segment.jsonl.zst": zstandard.compress(b"")}), "checksum"),
    ],
)
def test_a_newer_or_damaged_backup_is_refused_before_the_database_is_opened(original, tmp_path, change, cause):
    from energy.operations.backups.restoring import restore

    with pytest.raises(Refusal, match=cause):
        restore(altered(original.backup, tmp_path / "altered", change), no_progress, overwrite=True)


def test_a_backup_that_is_cut_short_or_has_a_wrong_byte_is_never_misread(original, tmp_path):
    whole, path, expected = original.backup.read_bytes(), tmp_path / "hurt", content(original.backup)
    for at in range(0, len(whole), len(whole) // 40):
        path.write_bytes(whole[:at])
        with pytest.raises(Refusal):
            content(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            found = content(path)
        except Refusal:
            continue
        assert found == expected


def elsewhere(work):
    from concurrent.futures import ThreadPoolExecutor

    from django.db import connections

    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result(20)
        pool.submit(connections.close_all)


def test_a_backup_sees_one_instant_and_holds_up_no_writer(transactional_db, tmp_path):
    def write(share, stage):
        elsewhere(lambda: Household.objects.create(name=stage + str(share)).rooms.create(name="Hall"))

    Household.objects.create(name="Before")
    writing.back_up(tmp_path / "backup", write)
    rows, _ = content(tmp_path / "backup")
    assert (len(rows["households.household"][1]), rows["households.room"][1]) == (1, [])
    assert Household.objects.count() > 20


def test_an_upload_that_is_imported_during_a_backup_is_not_left_dangling(transactional_db, tmp_path, monkeypatch):
    from django.core.files.base import ContentFile

    def listed_and_then_imported(every, files_of=tables.files_of):
        names = files_of(every)
        elsewhere(Upload.objects.all().delete)
        return names

    Upload.objects.create(household=Household.objects.create(name="Home"), file=ContentFile(b"x", "x"))
    monkeypatch.setattr(tables, "files_of", listed_and_then_imported)
    assert writing.back_up(tmp_path / "backup", no_progress) == set()
    assert content(tmp_path / "backup")[0]["households.upload"][1] == []


def test_a_file_that_is_not_a_backup_is_not_written_over(tmp_path):
    (tmp_path / "readings.csv").write_text("time,tv\n")
    with pytest.raises(Refusal, match="not a backup"):
        writing.back_up(tmp_path / "readings.csv", no_progress)
