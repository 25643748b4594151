import io
import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection

from energy.operations import erasing
from energy.operations.ownership import owned_by
from energy.series import store
from households import jobs
from households.models import Household, Token, Upload
from households.times import instant
from tests.energy.operations.backups.make_fixture import write_capture
from tests.homes import START, import_text, plain_file, work

PAGE = "/h/home/data/"


def furnish(household):
    tv = [(600, 1.25), (7200, 120.1), (600, None), (600, 1)]
    import_text(household, plain_file(tv=tv, occupied=[(1800, 1), (7200, 0)]))
    import_text(household, plain_file(step_s=900, freezer=[(900 * 40, 80), (900 * 80, 30)]))
    return Upload.objects.create(household=household, name="../up.csv", file=ContentFile(b"waiting", "x"))


def download(client):
    return ZipFile(io.BytesIO(b"".join(client.get(f"{PAGE}export/").streaming_content)))


def imported_again(archive):
    copy = Household.objects.create(name="Copy", timezone="UTC")
    for name in archive.namelist():
        if name.startswith("readings/"):
            import_text(copy, archive.read(name).decode(), Path(name).name)
    return copy


def test_every_table_of_the_product_belongs_to_a_household(household):
    ours = {model for model in apps.get_models(True) if not model.__module__.startswith("django.")}
    left = ours - {rows.model for rows in owned_by(household)}
    assert {model._meta.label for model in left} == {
        "households.SiteAddress",
        "live.BrokerState",
        "live.Outage",
        "operations.Tally",
        "operations.SentForm",
    }


def test_exported_readings_import_again_as_the_same(admin, household):
    furnish(household)
    copy = imported_again(archive := download(admin))
    assert copy.channels.count() == 3
    for channel in household.channels.all():
        twins = channel, copy.channels.get(key=channel.key)
        np.testing.assert_array_equal(*(store.trace(each.pk, START - 99, START + 120_000).seconds() for each in twins))
    assert archive.read("alerts.csv").decode().splitlines()[1].startswith("tv,vacancy,2026-03-02T00:")
    assert copy.alerts.count() == household.alerts.count()


def test_changes_energy_and_live_readings_import_again_with_the_same_energy(admin, writer, household):
    changes = [(0, 0), (47, 2000), (230, 0), (5000, 1990), (5203, 0), (9001, 2010), (9100, 0)]
    rows = "".join(f"sensor.kettle_power,{watts},{instant(START + at).isoformat()}\n" for at, watts in changes)
    import_text(household, f"entity_id,state,last_changed\n{rows}")
    hourly = plain_file(step_s=3600, oven=[(3600, kwh) for kwh in (0.5, 0.2, 0, 1.4, 0.3, 0.1)])
    import_text(household, hourly.replace("oven", "oven (kWh)"))
    lamp = [{"appliance": "lamp", "time": START + 10 * n + n % 7 / 10, "power_w": 40 + n % 3} for n in range(300)]
    for batch in (lamp[100:], lamp[:150]):
        writer.post("/api/v1/households/home/readings/", {"readings": batch}, "application/json")
    copy, edges = imported_again(download(admin)), np.array([START - 99, START + 86_400])
    assert copy.channels.count() == 3
    for channel in household.channels.all():
        twins = channel, copy.channels.get(key=channel.key)
        then, now = (store.trace(each.pk, *edges).energy_wh(edges)[0] for each in twins)
        assert now == pytest.approx(then, rel=0.001), channel


def test_an_export_has_captures_and_settings_but_no_secret_formula_or_neighbour(admin, stranger, household, tmp_path):
    upload = furnish(household)
    import_text(Household.objects.get(name="Next door"), plain_file(aquarium=[(600, 50)]))
    household.channels.filter(name="tv").update(name="=tv")
    token, _ = Token.issue(household, "write")
    hook = household.subscriptions.create(user=admin.user, medium="webhook", address="https://example.org/hush")
    with write_capture(tmp_path / "heater.csv").open("rb") as file:
        admin.post("/h/home/identify/", {"files": file})
    work()
    call_command("teach", "heater", str(tmp_path / "heater.csv"), household="Home")

    archive = download(admin)
    files = {name: archive.read(name) for name in archive.namelist()}
    everything = b"".join(files.values()).decode()
    for hidden in (token.digest, hook.secret, "hush", admin.user.password, "aquarium", "stranger", ",=tv", "\n=tv"):
        assert hidden not in everything
    assert files[f"uploads/{upload.pk}-up.csv"] == b"waiting"
    assert len(json.loads(files["records/households.appliance.json"])) == 2
    capture, example = (next(v for k, v in files.items() if k.startswith(at)) for at in ("captures/", "examples/"))
    _, voltage_v, current_a = np.loadtxt(io.BytesIO(capture), delimiter=",", skiprows=1).T
    assert np.mean(voltage_v * current_a) == pytest.approx(975, rel=0.01)
    assert json.loads(example)[0]["mains_hz"] == pytest.approx(50, rel=0.01)


def test_only_an_admin_who_types_the_name_deletes(admin, resident, stranger):
    assert resident.post(PAGE, {"name": "Home"}).status_code == resident.get(f"{PAGE}export/").status_code == 403
    assert stranger.post(PAGE, {"name": "Home"}).status_code == stranger.get(f"{PAGE}export/").status_code == 404
    assert "nothing was deleted" in admin.post(PAGE, {"name": "Hom"}).text
    assert Household.objects.count() == 2


def test_deleting_leaves_no_row_file_or_trace_and_spares_the_neighbour(transactional_db, admin, stranger, household):
    def census():
        return {model: model.objects.count() for model in apps.get_models() if "django." not in model.__module__}

    furnish(Household.objects.get(name="Next door"))
    before, path = census(), Path(furnish(household).file.path)
    before[Household] -= 1
    before[household.memberships.model] -= 1
    household.rooms.create(name="Secret attic")
    assert "Home is deleted" in admin.post(PAGE, {"name": " home"}, follow=True).text
    assert (census(), path.exists(), User.objects.count()) == (before, False, 2)
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        assert not any(
            b"Secret attic" in each.read_bytes()
            for each in [database.with_suffix(".sqlite3-wal"), database]
            if each.exists()
        )


def test_a_large_household_is_shut_at_once_and_deleted_by_a_job(admin, resident, writer, household, monkeypatch):
    furnish(household)
    Household.objects.create(name="Cottage").memberships.create(user=resident.user)
    monkeypatch.setattr(erasing, "_ROWS_AT_ONCE", 2)
    monkeypatch.setattr(erasing, "_WHILE_ASKED_S", -1)
    admin.post(PAGE, {"name": "Home", "accounts": "on"})
    assert Household.objects.count() == 2
    assert (resident.get("/h/home/").status_code, writer.post("/influx/write").status_code) == (404, 401)
    jobs.sweep()
    work()
    assert [str(each) for each in (*Household.objects.all(), *User.objects.all())] == ["Cottage", "resident"]
