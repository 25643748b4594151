import io
import json
import time
from zipfile import ZipFile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from energy.history.configure import save_appliance
from energy.history.refresh import refresh_household
from energy.history.repairing import add_repair, merge
from energy.history.whole import whole
from energy.imports.download.tables import CARRIED, LEFT_BEHIND, SETTINGS
from energy.money.models import Billing
from energy.operations.export import export
from energy.operations.ownership import owned_by
from energy.series import store
from households.models import Appliance, Household, Room, Sensor
from households.refusal import Refusal
from households.times import instant
from tests.energy.imports.pages import answer, energies, send
from tests.energy.readers.reading import zipped
from tests.homes import START, import_text, plain_file, work

HOUR, DAY = 3600, 86_400


@pytest.fixture
def lived_in(household, admin, writer, tmp_path):
    """A household with a little of everything that a report or an alert depends on."""
    household.timezone = "Europe/Berlin"
    household.save()
    changes = [
        *(("person.alex", state, at) for at, state in [(0, "home"), (2 * HOUR, "not_home"), (9 * HOUR, "home")]),
        *(("person.kim", state, at) for at, state in [(0, "home"), (3 * HOUR, "not_home"), (8 * HOUR, "home")]),
        *(("binary_sensor.study_motion", state, at) for at, state in [(5, "on"), (600, "off"), (DAY, "on")]),
        *(("sensor.tv_power", watts, at) for at, watts in [(0, 1), (HOUR + 7, 120), (7 * HOUR, 1), (DAY, 1.5)]),
    ]
    rows = "".join(f"{entity},{state},{instant(START + at).isoformat()}\n" for entity, state, at in changes)
    import_text(household, f"entity_id,state,last_changed\n{rows}")
    import_text(household, plain_file(step_s=1800, **{"mains (kWh)": [(DAY, 0.4), (2 * DAY, 0.5)]}))
    for day in (0, 2):
        counted = [(HOUR, 500 + 3 * day + hour / 10) for hour in range(12)]
        import_text(household, plain_file(START + day * DAY, HOUR, **{"boiler (kWh)": counted}), counter=True)
    import_text(household, plain_file(START + DAY, 60, lamp=[(HOUR, 0), (8 * HOUR, 60), (HOUR, 0), (DAY, 55)]))
    import_text(household, plain_file(START + DAY, 60, lamp=[(2 * HOUR, 45)], **{"old lamp": [(2 * HOUR, 5)]}))
    live = [{"appliance": "fan", "time": START + 10 * n + n % 7 / 10, "power_w": -40 - n % 3} for n in range(300)]
    writer.post("/api/v1/households/home/readings/", {"readings": live}, "application/json")
    lamp, old, fan = (Appliance.named(household, name) for name in ("lamp", "old lamp", "fan"))
    save_appliance(lamp, {"name": "Desk", "room": Room.named(household, "study"), "active_max_w": 50}, by="admin")
    add_repair(lamp, "exclude", (START + DAY, START + DAY + HOUR))
    merge(old, lamp, by="admin")
    Appliance.objects.filter(pk=fan.pk).update(inverted=True, part_of=lamp, kind="heater")
    household.usual_absences.create(weekday=2, start="03:00", end="09:00")
    household.aways.create(start_s=START + DAY + 20 * HOUR, end_s=START + DAY + 23 * HOUR)
    Billing.objects.create(household=household, currency="EUR", billing_day=3)
    tariff = household.tariffs.create(starts_on="2026-01-01", price_per_kwh="0.3", standing_per_day="0.5")
    tariff.rates.create(start="00:00", end="06:00", price_per_kwh="0.1")
    tariff.tiers.create(above_kwh=10, price_per_kwh="0.35")
    (tmp_path / "prices.csv").write_text(plain_file(START + 2 * DAY, HOUR, price=[(9 * HOUR, 0.11), (DAY, -0.02)]))
    call_command("prices", tmp_path / "prices.csv", "--markup", "0.02", "--vat", "19", household="Home")
    Appliance.objects.get(pk=fan.pk).save()
    household.save()
    refresh_household(household)
    alert = household.alerts.filter(kind="vacancy").last()
    writer.patch(f"/api/v1/households/home/alerts/{alert.pk}/", {"normal": True}, "application/json")
    return household


def reported(name, capsys):
    capsys.readouterr()
    call_command("report", household=name, json=True)
    own = {"id", "household", "url", "appliance_id"}
    return json.loads(capsys.readouterr().out, object_hook=lambda row: {k: v for k, v in row.items() if k not in own})


def downloaded(household):
    return b"".join(export(household))


def import_bytes(data, tmp_path, name="Copy"):
    (tmp_path / "data.zip").write_bytes(data)
    call_command("import", tmp_path / "data.zip", household=name)
    return Household.named(name)


def edited(data, change):
    with ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return zipped(change(files) or files)


def test_every_table_and_setting_is_either_imported_again_or_knowingly_left_behind(household):
    tables = {rows.model._meta for rows in owned_by(household)} - {Household._meta}
    assert {each.label_lower for each in tables if not {each.label_lower, each.app_label} & LEFT_BEHIND} == set(CARRIED)
    assert {field.name for field in Household._meta.concrete_fields} == {"id", "name", "slug", "created_at", *SETTINGS}


def test_the_command_gives_a_new_household_the_same_report_and_alerts(lived_in, tmp_path, capsys):
    before = reported("Home", capsys)
    assert {(alert["appliance"], alert["kind"], alert["acknowledged"]) for alert in before["alerts"]} >= {
        ("tv", "vacancy", True),
        ("Desk", "vacancy", False),
        ("Desk", "overload", False),
    }
    copy = import_bytes(data := downloaded(lived_in), tmp_path)
    assert reported("Copy", capsys) == before
    assert reported("Home", capsys) == before
    for channel in lived_in.channels.all():
        twins = channel, copy.channels.get(key=channel.key)
        np.testing.assert_array_equal(*(store.trace(c.pk, START - 99, START + 4 * DAY).seconds() for c in twins))
    described = (
        Sensor.objects.filter(household=home).values_list("name", "sense", "room__name") for home in (lived_in, copy)
    )
    assert list(next(described)) == list(next(described))
    assert (copy.memberships.count(), copy.tokens.count(), copy.alerts.exclude(live_until_s=None).count()) == (0, 0, 0)
    assert not copy.alerts.exclude(acknowledged_by=None).exists()

    census = [rows.count() for rows in owned_by(copy)]
    import_bytes(edited(data, lambda files: {f"unpacked/{name}": each for name, each in files.items()}), tmp_path)
    assert capsys.readouterr().out.count("nothing changed") == copy.sources.count()
    assert [rows.count() for rows in owned_by(copy)] == census


def test_the_page_gives_the_same_report_and_only_to_an_admin(lived_in, stranger, resident, capsys):
    data = {"wattward-home.zip": downloaded(lived_in)}
    assert "only an admin" in send(resident, data).text
    sent = resident.post("/api/v1/households/home/uploads/", {"file": SimpleUploadedFile("a.zip", *data.values())})
    work()
    assert sent.status_code == 403 or "only an admin" in lived_in.jobs.get(pk=sent.json()["id"]).error
    assert "by itself" in send(stranger, data | {"a.csv": plain_file(tv=[(60, 1)])}, "next-door").text

    page = send(stranger, data, "next-door")
    assert "This is the data of “Home”" in page.text
    assert "alerts in this period" in answer(stranger, page, "import").text
    assert reported("Next door", capsys) == reported("Home", capsys)


def test_a_household_that_has_begun_anew_keeps_its_own_settings_and_gains_the_past(lived_in, tmp_path):
    new = Household.objects.create(name="Copy", timezone="UTC")
    import_text(new, plain_file(START + 30 * DAY, desk=[(HOUR, 70)]))
    new.tariffs.create(starts_on="2026-01-01", price_per_kwh="0.4")
    import_bytes(downloaded(lived_in), tmp_path)
    assert energies(new)["desk"] == pytest.approx(energies(lived_in)["Desk"] + 70)
    assert (Household.named("Copy").timezone, new.tariffs.first().rates.count()) == ("UTC", 0)


def test_a_persons_file_taken_out_of_the_download_is_still_a_person(household):
    rows = [f"person.alex,{state},{instant(START + at).isoformat()}" for at, state in [(0, "home"), (777, "not_home")]]
    import_text(household, "\n".join(["entity_id,state,last_changed", *rows]))
    with ZipFile(io.BytesIO(downloaded(household))) as archive:
        (text,) = (archive.read(name).decode() for name in archive.namelist() if name.startswith("readings/"))
    import_text(copy := Household.objects.create(name="Copy", timezone="UTC"), text)
    assert Sensor.objects.get(household=copy).sense == "person"


def test_a_held_live_value_ends_where_the_download_was_made(household, writer, tmp_path):
    now = int(time.time())
    lines = "\n".join(f"W,domain=sensor,entity_id=tv value={watts} {now - ago}" for ago, watts in [(900, 90), (60, 0)])
    assert writer.post("/influx/write?precision=s", lines, "text/plain").status_code == 204
    tv = Appliance.objects.get(household=import_bytes(downloaded(household), tmp_path))
    known = store.trace(tv.pk, now - HOUR, now + DAY)
    assert now <= known.where(known.known).end[-1] <= time.time() + 2


def as_it_was(files):
    """Makes a download one of 0.1.0."""
    del files["manifest.json"], files["records/alerts.decision.json"]
    rows = json.loads(files[name := "records/households.appliance.json"])
    kept = "channel_ptr_id", "kind", "estimate"  # the last only because this download, unlike a real one, has some
    files[name] = json.dumps([{key: row[key] for key in kept} for row in rows]).encode()


@pytest.mark.parametrize(("second", "drawn_wh"), [([(HOUR, -600), (HOUR, 200)], 2200), ([(2 * HOUR, -300)], 2000)])
def test_a_download_of_the_first_release_keeps_its_phases_apart(household, tmp_path, second, drawn_wh):
    for name, watts in {"mains L1": [(2 * HOUR, 1000)], "mains L2": second}.items():
        import_text(household, plain_file(step_s=600, power=watts), appliance=name)
    import_bytes(edited(downloaded(household), as_it_was), tmp_path)
    copy = Appliance.objects.filter(household__name="Copy")
    total = whole(list(copy), np.array([START, START + 2 * HOUR]))
    assert (total.energy_wh[0], total.export_wh[0]) == pytest.approx((drawn_wh, 600))


@pytest.mark.parametrize("entity", ["tv_power", "grid_energy"])
def test_a_download_of_the_first_release_keeps_what_held_through_a_long_wait(household, tmp_path, capsys, entity):
    times = [*range(0, 6000, 60), *range(8 * HOUR, 8 * HOUR + 6000, 60)]
    rows = "".join(f"sensor.{entity},{100 + at / HOUR:.4f},{instant(START + at).isoformat()}\n" for at in times)
    import_text(household, f"entity_id,state,last_changed\n{rows}", **{"unit": "kWh"} if "energy" in entity else {})
    import_bytes(edited(downloaded(household), as_it_was), tmp_path)
    drawn_wh = [reported(name, capsys)["total"]["energy_wh"] for name in ("Copy", "Home")]
    assert drawn_wh[0] == pytest.approx(drawn_wh[1])


def test_a_download_of_the_first_release_says_which_of_a_counters_intervals_it_lacks(household, tmp_path, capsys):
    def with_a_hole(files):
        as_it_was(files)
        (name,) = (name for name in files if name.startswith("readings/"))
        rows = files[name].splitlines()
        files[name] = b"\n".join([*rows[:3], rows[3].partition(b",")[0] + b",", *rows[4:]])

    import_text(household, plain_file(step_s=HOUR, **{"boiler (kWh)": [(HOUR, n) for n in range(9)]}), counter=True)
    import_bytes(edited(downloaded(household), with_a_hole), tmp_path)
    assert "left 1 of its counters' intervals out" in "".join(capsys.readouterr())
    assert reported("Copy", capsys)["total"]["energy_wh"] == pytest.approx(7000)


def test_a_download_of_the_first_release_keeps_its_meter_and_handled_alerts(household, writer, tmp_path, capsys):
    day = {
        "mains": [(DAY, 400)],
        "tv": [(HOUR, 1), (3 * HOUR, 120), (20 * HOUR, 1)],
        "occupied": [(600, 1), (DAY - 600, 0)],
    }
    import_text(household, plain_file(step_s=60, **day))
    writer.patch(f"/api/v1/households/home/alerts/{household.alerts.get().pk}/", {"normal": True}, "application/json")
    import_bytes(edited(downloaded(household), as_it_was), tmp_path)
    assert reported("Copy", capsys) == reported("Home", capsys)


def set_in(name, **values):
    def change(files):
        files[name] = json.dumps([row | values for row in json.loads(files[name])]).encode()

    return change


def readings_cut_short(files):
    name = next(name for name in files if name.startswith("readings/"))
    files[name] = b"".join(files[name].splitlines(keepends=True)[:-1])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (set_in("records/households.appliance.json", kind="spaceship"), "appliance.json.*its kind"),
        (set_in("records/households.appliance.json", active_max_w=-5), "Give a number"),
        (set_in("records/households.household.json", timezone="Mars"), "Mars"),
        (set_in("records/households.channel.json", id=0), "channel.json"),
        (lambda files: files.update({"manifest.json": b'{"format": 99}'}), "newer Wattward"),
        (lambda files: files.update({"records/money.tariff.json": b"[{"}), "tariff.json"),
        (readings_cut_short, "readings/tv"),
    ],
)
def test_a_download_that_was_tampered_with_is_refused_and_stores_nothing(household, tmp_path, change, cause):
    import_text(household, plain_file(tv=[(60, 100)]))
    with pytest.raises(Refusal, match=cause):
        import_bytes(edited(downloaded(household), change), tmp_path)
    assert Household.objects.count() == 1


def test_a_download_cannot_reach_into_another_household(household, stranger, tmp_path):
    import_text(household, plain_file(tv=[(60, 100)]))
    add_repair(Appliance.objects.get(), "flip", (START, START + 10))
    import_text(neighbour := Household.named("Next door"), plain_file(lamp=[(60, 100)]))
    lamp, data = neighbour.channels.get(), downloaded(household)
    data = edited(data, set_in("records/households.repair.json", channel_id=lamp.pk))
    copy = import_bytes(edited(data, set_in("records/households.appliance.json", part_of_id=lamp.pk)), tmp_path)
    assert (lamp.repairs.count(), Appliance.objects.get(household=copy).part_of) == (0, None)
