import io
from itertools import cycle, pairwise

import pytest
from django.core.management import call_command

from energy.history.periods import recorded
from energy.history.repairing import add_repair
from energy.imports import importing
from energy.readers.files.reading import Options
from energy.reports.report import report
from energy.series.store import ALL_TIME
from households.jobs import no_progress
from households.models import Appliance
from households.refusal import Question
from households.times import instant
from tests.energy.imports.pages import answer, energies, send
from tests.energy.readers.reading import table, zipped
from tests.homes import START, import_text, plain_file, work

HEADER, STAMP = "Time Bucket (UTC),Home-Mains_A ({})", "%m/%d/%Y %H:%M:%S"
# A steady kilowatt, exported at 12:30 on the third day.
EMPORIA = {
    "Home-1DAY.csv": table(HEADER.format("kWhs"), [24, 24, 12.5], 86_400, stamp=STAMP).encode(),
    "Home-1H.csv": table(HEADER.format("kWhs"), [1] * 60 + [0.5], 3600, stamp=STAMP).encode(),
    "Home-15MIN.csv": table(HEADER.format("kWatts"), [1] * 242, 900, stamp=STAMP).encode(),
}


@pytest.mark.parametrize(
    "files",
    [EMPORIA, {"export.zip": zipped(EMPORIA)}, dict(reversed(EMPORIA.items())), *(dict([f]) for f in EMPORIA.items())],
    ids=",".join,
)
def test_emporias_unfinished_day_and_hour_are_counted_once(household, files):
    opened = [(io.BytesIO(data), name, Options()) for name, data in files.items()]
    with importing.reading(opened, no_progress) as spools:
        importing.finish(household, importing.keep(household, spools))
    (mains,) = report(household, recorded(household))["appliances"]
    assert mains["energy_wh"] == pytest.approx(60_500)


@pytest.mark.parametrize("order", [1, -1])
def test_emporias_unfinished_rows_do_not_reach_past_the_export_when_its_files_come_one_by_one(household, order):
    for name, data in list(EMPORIA.items())[::order]:
        import_text(household, data.decode(), name)
        start, end = recorded(household)
        assert (end - start, energies(household)) == (60.5 * 3600, {"Home mains": pytest.approx(60_500)})


def test_the_preview_of_such_files_shows_the_total_that_is_stored(resident):
    assert send(resident, {"export.zip": zipped(EMPORIA)}).context["totals"]["energy_wh"] == pytest.approx(60_500)
    assert send(resident, EMPORIA).context["totals"]["energy_wh"] == pytest.approx(60_500)


A, WRONG = plain_file(tv=[(3600, 100)]), plain_file(START + 600, tv=[(1800, 900)])


def test_a_file_imported_again_over_a_wrong_one_is_in_force_as_its_preview_promises(household, resident):
    import_text(household, A)
    import_text(household, WRONG)
    page = send(resident, A)
    assert "This will cover 30 min of the readings that “tv” already has" in page.text
    assert "50 Wh in place of 450 Wh" in page.text
    assert page.context["totals"]["energy_wh"] == 100

    assert "already imported" not in answer(resident, page, "import").text
    assert (energies(household), household.sources.count()) == ({"tv": 100}, 2)
    assert import_text(household, A)["repeated"]
    wrong = import_text(household, WRONG)
    assert (wrong["repeated"], energies(household)) == (False, {"tv": 500})
    importing.undo(household.sources.get(pk=wrong["id"]))
    work()
    assert energies(household) == {"tv": 100}


def test_files_that_agree_or_come_together_again_change_nothing(household):
    def together(*texts):
        with importing.reading(
            [(io.BytesIO(text.encode()), "a.csv", Options()) for text in texts], no_progress
        ) as read:
            return [new for _, new in importing.keep(household, read)]

    assert together(A, plain_file(START + 600, tv=[(7200, 100)])) == [True, True]
    assert together(A) == [False]
    assert together(A, WRONG) == [False, True]
    assert together(A, WRONG) == [False, False]


def test_the_preview_says_when_finer_readings_stay_in_force(household, resident):
    import_text(household, WRONG)
    page = send(resident, plain_file(step_s=600, tv=[(3600, 100)]))
    assert "already has finer readings for 30 min" in page.text
    assert "This will cover" not in page.text
    answer(resident, page, "import")
    assert page.context["totals"]["energy_wh"] == pytest.approx(500) == energies(household)["tv"]


def test_a_flipped_clamps_next_file_is_not_taken_for_another_device(household):
    import_text(household, plain_file(power=[(600, -100)]))
    add_repair(Appliance.objects.get(), "flip", ALL_TIME)
    import_text(household, plain_file(START + 300, power=[(3300, -100)]))
    assert energies(household) == {"power": 100}


def octopus(kwh, day=0, step_s=1800):
    """Three days of a daily cycle of values."""
    times = [instant(START + day * 86_400 + n * step_s).isoformat() for n in range(3 * 86_400 // step_s + 1)]
    rows = (f"{value}, {start}, {end}" for value, (start, end) in zip(cycle(kwh), pairwise(times), strict=False))
    return "\n".join(["Consumption (kWh), Start, End", *rows])


ELECTRICITY, GAS, PILOT_LIGHT = [0.1, 0.2, 0.15, 0.35], [0, 0, 2.5, 1.1], [0.005, 0.005, 2.5, 1.1]


def test_a_first_download_that_is_often_zero_at_night_may_be_gas(household):
    with pytest.raises(Question, match=r"gas.*--column"):
        import_text(household, octopus(GAS), "consumption.csv")
    assert energies(household) == {}
    import_text(household, octopus(GAS), "electricity.csv")
    import_text(household, octopus(GAS, day=3), "consumption.csv", columns={"Consumption (kWh)": {"role": "import"}})
    assert energies(household) == {"mains": pytest.approx(2 * 129_600)}


@pytest.mark.parametrize(
    "other",
    [octopus(PILOT_LIGHT), octopus(PILOT_LIGHT, day=40), octopus([0.6, 0.9]), octopus([0.3, 0.45], step_s=900)],
    ids=["gas", "gas of other days", "second meter", "second meter at another step"],
)
def test_a_file_that_the_stored_meter_contradicts_is_a_question(household, resident, other):
    import_text(household, octopus(ELECTRICITY))
    with pytest.raises(Question, match=r"gas.*Give --appliance"):
        import_text(household, other, "consumption (1).csv")
    assert energies(household) == {"mains": pytest.approx(28_800)}
    page = send(resident, other)
    assert (page.context["ready"], page.context["forms"][0].asked.name) == (False, "appliance")
    assert answer(resident, page, appliance="mains").context["ready"]


@pytest.mark.parametrize("same", [octopus(ELECTRICITY, day=2), octopus([0.2], day=40), octopus([0.1], step_s=900)])
def test_more_of_the_same_meter_is_no_question(household, same):
    import_text(household, octopus(ELECTRICITY))
    assert import_text(household, same)["channels"][0]["name"] == "mains"


def test_the_command_says_when_a_finer_file_stays_in_force(household, tmp_path):
    def said(watts, step_s):
        (path := tmp_path / f"{step_s}.csv").write_text(plain_file(step_s=step_s, tv=[(43_200, watts)]))
        call_command("import", path, "--household", "Home", stdout=(text := io.StringIO()), stderr=text)
        return text.getvalue()

    assert "finer" not in said(100, 600) + said(900, 60)
    assert "“tv” has finer readings for 12 h" in said(100, 600)
