import math
import shlex

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from energy.history.periods import recorded
from energy.reports.report import report
from households.models import Appliance, Household
from households.refusal import Question, Refusal
from tests.energy.imports.pages import answer, energies, send
from tests.homes import START, import_text, plain_file, work

HOUR, DAY = 3600, 86_400
FIGURES = ("energy_wh", "export_wh", "solar_wh", "used_wh")
# A day on which the home draws 8 kWh, exports 4.4, generates 6 and so uses 9.6.
ODD_TITLES = plain_file(
    step_s=900,
    **{
        "x=1: in": [(10 * HOUR, 400), (4 * HOUR, 0), (10 * HOUR, 400)],
        "x=2: out": [(10 * HOUR, 0), (4 * HOUR, 1100), (10 * HOUR, 0)],
        "x=3": [(10 * HOUR, 0), (4 * HOUR, 1.5), (10 * HOUR, 0)],
        "x=4": [(12 * HOUR, 70), (12 * HOUR, 90)],
    },
)
ANSWERS = ["x=1: in=import:W", "x=2: out=export:w", "x=3=solar:kW", "x=4=ignored"]
TOTALS = pytest.approx([8000, 4400, 6000, 9600])


def unclear(start=START):
    """A plug that follows the sun may hold a balcony panel, or a pool pump."""
    day = [(HOUR, round(max(0, 600 * math.sin((hour - 6) * math.pi / 12)))) for hour in range(24)]
    return plain_file(start, 900, plug=day * 5)


def totals(household):
    total = report(household, recorded(household))["total"]
    return [total[name] for name in FIGURES]


def run(tmp_path, text, *arguments):
    (tmp_path / "export.csv").write_text(text)
    call_command("import", tmp_path / "export.csv", "--household", "Home", "--timezone", "UTC", *arguments)


def test_the_command_takes_each_columns_role_and_unit_whatever_its_title_holds(household, tmp_path):
    run(tmp_path, ODD_TITLES, *(f"--column={each}" for each in ANSWERS))
    assert (totals(household), len(energies(household))) == (TOTALS, 3)


def test_the_rest_upload_takes_them_too(household, writer):
    def post(text, *columns):
        file = SimpleUploadedFile("export.csv", text.encode())
        reply = writer.post("/api/v1/households/home/uploads/", {"file": file, "column": columns})
        work()
        return household.jobs.get(pk=reply.json()["id"]) if reply.status_code == 202 else reply

    assert post(ODD_TITLES, "x=3=sun").status_code == 400
    assert "No column of readings is titled “y”" in post(ODD_TITLES, *ANSWERS, "y=solar").error
    assert post(unclear()).result["question"]["column"] == "plug"
    assert not household.channels.exists()
    assert post(ODD_TITLES, *ANSWERS).state == "done"
    assert totals(household) == TOTALS


def test_the_preview_shows_the_totals_that_its_choices_give_and_remembers_them(household, resident):
    chosen = {"0-role": "import", "1-role": "export", "2-role": "solar", "2-unit": "kW", "3-skip": "on"}
    page = answer(resident, send(resident, ODD_TITLES), **chosen)
    assert [page.context["totals"][name] for name in FIGURES] == TOTALS
    answer(resident, page, "import")
    assert totals(household) == TOTALS
    next_day = send(resident, ODD_TITLES.replace("2026-03-02", "2026-03-03"))
    assert [next_day.context["totals"][name] for name in FIGURES] == TOTALS


def test_the_previews_totals_take_in_what_is_stored_for_that_time(household, resident):
    import_text(household, plain_file(step_s=900, mains=[(10 * HOUR, 400), (4 * HOUR, -1100), (2 * DAY, 400)]))
    page = send(resident, plain_file(step_s=900, solar=[(10 * HOUR, 0), (4 * HOUR, 1500), (10 * HOUR, 0)]))
    assert [page.context["totals"][name] for name in FIGURES] == TOTALS
    assert "with the other readings that you have" in page.text


@pytest.mark.parametrize(
    ("flag", "error"),
    [
        ("TV=appliance", "No column of readings is titled “TV”. The titles are “tv”, “lamp”."),
        ("tv", "is not TITLE=ROLE"),
        ("tv=sun", "The role must be one of grid"),
        ("tv=grid:amps", "The unit must be one of W"),
    ],
)
def test_a_column_option_that_cannot_apply_is_a_clear_error(db, tmp_path, flag, error):
    with pytest.raises(Refusal, match=error):
        run(tmp_path, plain_file(tv=[(60, 100)], lamp=[(60, 9)]), "--column", flag)
    assert not Household.objects.exists()


def test_a_question_stores_nothing_and_the_option_that_it_names_settles_it(db, tmp_path):
    with pytest.raises(Question) as asked:
        run(tmp_path, unclear())
    assert not Household.objects.exists()
    run(tmp_path, unclear(), *shlex.split(str(asked.value).rpartition("Give ")[2])[:2])
    assert Appliance.objects.get().role == "solar"


def test_a_mistyped_title_is_named_beside_the_question_that_it_left_open(db, tmp_path):
    with pytest.raises(Question, match="No column of readings is titled “Plgu”"):
        run(tmp_path, unclear(), "--column", "Plgu=solar")


def test_an_answer_in_the_preview_settles_next_months_file_too(household, resident):
    page = send(resident, unclear())
    assert page.context["forms"][0].asked.name == "0-role"
    answer(resident, answer(resident, page, **{"0-role": "solar"}), "import")
    page = send(resident, unclear(START + 30 * DAY))
    assert page.context["ready"]
    assert page.context["totals"]["solar_wh"] == pytest.approx(totals(household)[2])


def test_a_role_that_the_stored_channel_does_not_have_is_refused_and_not_overruled(household, tmp_path):
    run(tmp_path, text := plain_file(shed=[(HOUR, 100)]))
    with pytest.raises(Refusal, match="“shed” already counts as “Appliance or circuit”"):
        run(tmp_path, text, "--column", "shed=solar")


@pytest.mark.parametrize("name", ["switch", "amp", "time machine", "night storage", "status led"])
def test_a_plain_table_keeps_an_appliance_that_is_named_like_another_quantity(household, name):
    import_text(household, plain_file(step_s=60, tv=[(3600, 100)], relay=[(3600, 1)], **{name: [(3600, 30)]}))
    assert energies(household) == {"tv": pytest.approx(100), name: pytest.approx(30)}
