"""Estimates as stored results, on a simulated home and the shipped network."""

import io
import subprocess
import sys

import numpy as np
import pytest
from django.core.management import call_command

from energy.dashboard.usage import usage
from energy.demo.fast_simulation import STEP_S, appliances_w
from energy.history.formats import discard_other_formats
from energy.history.models import Day, Finding, SplitDay, SplitState, Use
from energy.history.periods import recorded
from energy.history.placement.choosing import choose
from energy.history.refresh import refresh_household
from energy.history.repairing import add_repair, undo_repair
from energy.history.runs import runs_of
from energy.history.split import decisions, upkeep
from energy.history.split.channels import shown_estimates
from energy.history.watching import watched
from energy.imports import importing
from energy.operations.export import export
from energy.readers.readings import Origin
from energy.reports.report import report
from energy.series import store
from energy.series.channels import channel_for
from energy.series.models import Stale
from energy.series.spans import DAY_S
from households.kinds import Kind
from households.models import Appliance, Household
from households.refusal import Refusal
from households.roles import Role
from tests.homes import START, import_text, store_power, totals, work

DAYS = 3
END = START + DAYS * DAY_S
_DAYS = [appliances_w(START // DAY_S + day) for day in range(DAYS)]
TRUE_W = {kind: np.concatenate([day[kind] for day in _DAYS]) for kind in _DAYS[0]}
USED_W = sum(TRUE_W.values()).round()
HOURS = np.arange(len(USED_W)) * STEP_S / 3600 % 24
SUN_W = (3000 * np.sin((HOURS - 6) * np.pi / 12).clip(0)).round()


def meter(household, watts=USED_W, name="Mains", **described):
    channel = store_power(household, name, watts, **{"step_s": STEP_S, "role": Role.GRID} | described)
    upkeep.split(household)
    return channel


def text(rows=slice(None)):
    times = np.datetime_as_string(np.datetime64(START, "s") + STEP_S * np.arange(len(USED_W)), timezone="UTC")
    return "time,Mains (W)\n" + "".join(f"{at},{w}\n" for at, w in zip(times[rows], USED_W[rows], strict=True))


def estimates(household):
    """Watts in each half minute, by kind."""
    return {each.kind: store.trace(each.pk, START, END).seconds()[::30] for each in shown_estimates(household)}


def assert_same(found, expected):
    assert found.keys() == expected.keys() >= {Kind.KETTLE}
    for kind, watts in expected.items():
        np.testing.assert_allclose(found[kind], watts, atol=2)


def kettle(household):
    return Appliance.estimates.get(household=household, kind=Kind.KETTLE)


@pytest.fixture
def other(household):
    return Household.objects.create(name="Other", timezone=household.timezone)


def test_an_import_returns_with_estimates_that_change_no_total_and_raise_nothing(household):
    household.aways.create(start_s=START, end_s=END)
    import_text(household, text())
    body = report(household, recorded(household))
    rows = {row["kind"]: row for row in body["appliances"]}
    assert rows.pop("mains")["estimated"] is False
    assert all(row["estimated"] for row in rows.values())
    for kind in (Kind.FRIDGE, Kind.KETTLE):
        assert rows[kind]["energy_wh"] == pytest.approx(TRUE_W[kind].sum() * STEP_S / 3600, rel=0.4)
    assert body["total"]["energy_wh"] == pytest.approx(USED_W.sum() * STEP_S / 3600)
    assert (sum(estimates(household).values()) <= USED_W.reshape(-1, 30 // STEP_S).mean(axis=1) + 0.1).all()
    refresh_household(household)
    assert {alert["appliance"] for alert in body["alerts"]} <= {"Mains"}
    assert not Use.objects.exists()
    assert not Stale.objects.exists()
    assert household.sources.count() == 1


def test_estimates_do_not_depend_on_how_readings_were_cut_or_on_phases(household, other):
    for rows in (slice(15_000, None), slice(4321), slice(4321, 15_000)):
        import_text(household, text(rows))
    for phase, watts in enumerate([TRUE_W[Kind.KETTLE].round(), USED_W - TRUE_W[Kind.KETTLE].round() - 30], 1):
        meter(other, watts, f"L{phase}", phase=phase)
    meter(other, np.full(len(USED_W), 30), "L3", phase=3)
    assert_same(estimates(household), estimates(other))


def test_a_plug_is_subtracted_once_and_its_kind_is_not_estimated_while_it_is_there(household, other):
    plug_w = TRUE_W[Kind.KETTLE].round()
    meter(household)
    later = slice(DAY_S // STEP_S, None)
    for name, circuit in (("Kitchen", None), ("Kettle", "Kitchen")):
        meter(household, plug_w[later], name, start=START + DAY_S, role=Role.APPLIANCE, part_of=circuit)
    found = estimates(household)
    assert np.nansum(found[Kind.KETTLE][:2880]) > 0
    assert np.isnan(found[Kind.KETTLE][2880:]).all()
    meter(other, USED_W - plug_w)
    rests = [SplitDay.objects.get(household=each, day=END // DAY_S - 1).rest_w for each in (household, other)]
    assert bytes(rests[0]) == bytes(rests[1])


def test_earlier_estimates_stay_however_long_a_plug_then_measures_that_kind(household):
    meter(household, USED_W[: 2 * DAY_S // STEP_S])
    meter(household, np.zeros(1440), "Kettle", start=START + 2 * DAY_S, step_s=60, role=Role.APPLIANCE)
    meter(household, USED_W[-DAY_S // STEP_S :], start=START + 2 * DAY_S)
    before = [run.start_s for run in runs_of(kettle(household), START, END)]
    SplitDay.objects.filter(day=END // DAY_S - 1).update(known_s=365 * DAY_S)  # stands for a year with the plug
    upkeep.split(household)
    assert [run.start_s for run in runs_of(kettle(household), START, END)] == before != []


def test_an_estimate_never_takes_a_plugs_readings(household):
    meter(household)
    with pytest.raises(Refusal, match="no settings"):
        call_command("appliance", "Kettle (estimated)", household="Home", active_max_w=100)
    for name in ("Kettle", kettle(household).name):
        channel, created = channel_for(household, Origin(name))
        assert created
        assert not channel.estimated


def test_with_solar_the_homes_use_is_split_and_daylight_is_unknown_until_generation_is_known_finely(household, other):
    meter(other)
    meter(household, USED_W - SUN_W)
    noon, night = slice(1300, 1600), slice(0, 300)
    for hourly in (False, True):
        if hourly:
            meter(household, -SUN_W.reshape(-1, 3600 // STEP_S).mean(axis=1), "Solar", role=Role.SOLAR, step_s=3600)
        days = estimates(household)[Kind.FRIDGE].reshape(DAYS, -1)
        assert np.isnan(days[:, noon]).all()
        assert not np.isnan(days[:, night]).any()
        assert any("daylight" in gap.why for gap in watched(household, START, END).gaps)
    silent = (np.arange(len(HOURS)) // (DAY_S // STEP_S) == 1) & (SUN_W > 0)
    meter(household, np.where(silent, np.nan, -SUN_W), "Solar", role=Role.SOLAR)
    days = estimates(household)[Kind.FRIDGE].reshape(DAYS, -1)
    assert np.isnan(days[:, noon]).all(axis=1).tolist() == [False, True, False]
    meter(household, -SUN_W, "Solar", role=Role.SOLAR)
    assert_same(estimates(household), estimates(other))


def test_readings_over_a_minute_apart_get_no_split_and_the_page_says_what_would(household, resident):
    meter(household, USED_W[:: 120 // STEP_S], step_s=120)
    assert not Appliance.estimates.exists()
    for page in ("", "estimates/"):
        assert "at least once a minute, such as" in resident.get(f"/h/home/{page}").text


def test_neither_an_import_without_a_fast_meter_nor_the_sweeps_version_loads_a_finder():
    code = "import django, sys; django.setup(); import energy.imports.importing; "
    code += "energy.history.split.upkeep.version(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "energy.history.split.upkeep" in loaded
    assert not {"scipy.ndimage", "ai_edge_litert"} & set(loaded)


def test_estimates_follow_a_repair_a_role_and_an_undo(household):
    import_text(household, text())
    mains, before = Appliance.objects.get(), estimates(household)

    def after_the_workers():
        refresh_household(household)
        upkeep.sweep()
        work()
        return estimates(household)

    repair = add_repair(mains, "exclude", (START, START + 7200))
    assert np.isnan(after_the_workers()[Kind.FRIDGE][:240]).all()
    undo_repair(repair)
    choose(mains, {"role": "ignored"}, by="test")
    assert not after_the_workers()
    choose(mains, {"role": "grid"}, by="test")
    assert_same(after_the_workers(), before)
    importing.undo(household.sources.get())
    work()
    assert not estimates(household)
    assert totals(household)[0] == 0


def test_only_changed_days_are_examined_again(household):
    import_text(household, text(slice(-100)))
    first = Finding.objects.get(finder="common", split_day__day=START // DAY_S).pk
    household.aways.create(start_s=START, end_s=END)
    import_text(household, text(slice(-100, None)))
    assert Finding.objects.get(finder="common", split_day__day=START // DAY_S).pk == first
    assert not np.isnan(estimates(household)[Kind.FRIDGE]).any()


def test_an_upgraded_household_gets_estimates_and_decisions_outlive_rebuilding(household, monkeypatch):
    store_power(household, "Mains", USED_W, step_s=STEP_S, role=Role.GRID)
    upkeep.sweep()
    work()
    before, runs = estimates(household), runs_of(kettle(household), START, END)
    fridge = Appliance.estimates.get(kind=Kind.FRIDGE)
    decisions.deny(fridge)
    rejected = decisions.reject(kettle(household), runs[1].start_s)
    with pytest.raises(Refusal):
        decisions.reject(kettle(household), runs[1].start_s)
    upkeep.split(household)

    Day.objects.filter(appliance=kettle(household)).update(format=0)
    discard_other_formats()
    assert not Stale.objects.exists()
    for module in ("inputs", "upkeep", "decisions"):
        monkeypatch.setattr(f"energy.history.split.{module}.version", lambda: "another network")
    upkeep.sweep()
    work()
    assert SplitState.objects.get().version == "another network"
    assert runs_of(kettle(household), START, END) == runs[:1] + runs[2:]
    assert Kind.FRIDGE not in estimates(household)
    decisions.undo_denial(fridge)
    decisions.undo_rejection(rejected)
    assert_same(estimates(household), before)


def test_a_run_can_be_rejected_before_the_findings_of_another_version_are_replaced(household):
    meter(household)
    runs = runs_of(kettle(household), START, END)
    Finding.objects.update(summary=b"another layout", detail=b"")
    SplitDay.objects.update(examined="by another version")
    SplitState.objects.update(version="another")
    decisions.undo_rejection(decisions.reject(kettle(household), runs[1].start_s))
    decisions.reject(kettle(household), runs[0].start_s)
    upkeep.sweep()
    work()
    assert runs_of(kettle(household), START, END) == runs[1:]


def test_your_data_brings_decisions_back_and_no_estimate_as_a_measurement(household, other):
    import_text(household, text())
    decisions.deny(Appliance.estimates.get(kind=Kind.FRIDGE))
    decisions.reject(kettle(household), runs_of(kettle(household), START, END)[0].start_s)
    download = io.BytesIO(b"".join(export(household)))
    with importing.reading([(download, "home.zip", importing.Options())], lambda *_: None) as read:
        importing.finish(other, importing.keep(other, read))
    assert [each.name for each in Appliance.objects.filter(household=other)] == ["Mains"]
    assert_same(estimates(other), estimates(household))


def test_the_overviews_parts_add_up_to_the_meter(household, resident):
    meter(household)
    meter(household, TRUE_W[Kind.DISHWASHER], "Dishwasher", role=Role.APPLIANCE)
    page = resident.get("/h/home/?period=all")
    shown = page.context["usage"]
    parts_wh = [shown.always_on_wh, shown.unexplained_wh, *(share.energy_wh for share in shown.appliances)]
    assert min(parts_wh) > 0
    assert sum(parts_wh) == pytest.approx(shown.total_wh)
    assert "Kettle (estimated)" in page.text
    assert "Dishwasher (estimated)" not in page.text
    assert "Kettle (estimated)" in resident.get("/h/home/bills/").text


def test_a_fridge_that_is_known_for_part_of_the_time_is_not_counted_again_as_always_on(household, other):
    for home, first_day in ((household, 1), (other, 0)):
        meter(home)
        plug_w = TRUE_W[Kind.FRIDGE][first_day * DAY_S // STEP_S :]
        meter(home, plug_w, "Fridge", start=START + first_day * DAY_S, role=Role.APPLIANCE)
    assert usage(household, START, END).always_on_wh == pytest.approx(usage(other, START, END).always_on_wh, rel=0.1)


def test_the_api_and_the_export_mark_estimates_and_give_means_over_steps(household, writer, capsys):
    meter(household)
    api, pk = "/api/v1/households/home/", kettle(household).pk
    assert {each["name"]: each["estimated"] for each in writer.get(f"{api}appliances/").json()}["Kettle (estimated)"]
    assert [each["estimated"] for each in writer.get(f"{api}series/?appliance=mains").json()["appliances"]] == [False]
    assert writer.patch(f"{api}appliances/{pk}/", {"role": "grid"}, "application/json").status_code == 400
    assert min(run["peak_w"] for run in writer.get(f"{api}appliances/{pk}/runs/").json()["runs"]) > 500
    assert writer.get(f"{api}appliances/{pk}/export/?step=0").status_code == 400

    download = writer.get(f"{api}appliances/{pk}/export/?step=30")
    assert "estimated" in download["Content-Disposition"]
    call_command("export", household="Home", appliance="kettle", step=30)
    lines = capsys.readouterr().out.splitlines()
    assert lines == download.getvalue().decode().splitlines()
    np.testing.assert_allclose([float(line.split(",")[1]) for line in lines[1:]], estimates(household)[Kind.KETTLE])

    call_command("export", household="Home", appliance="Mains", step=7000)
    rows = [line.split(",") for line in capsys.readouterr().out.splitlines()[1:]]
    stamps = np.array([np.datetime64(row[0][:19], "s") for row in rows]).astype(int)
    assert stamps.tolist() == list(range(START // 7000 * 7000, END, 7000))
    seconds = np.repeat(USED_W, STEP_S)
    means = [seconds[max(at - START, 0) : at - START + 7000].mean() for at in stamps]
    np.testing.assert_allclose([float(row[1]) for row in rows], means, rtol=1e-5)
