import json

import pytest
from django.core.management import call_command

from energy.history.periods import recorded
from energy.reports.report import report
from energy.series.codec import Packed, pack, unpack
from energy.series.models import Segment
from households.refusal import Question, Refusal
from tests.homes import import_text, plain_file


def test_the_commands_work_with_no_server(site, tmp_path):
    file = tmp_path / "readings.csv"
    file.write_text(plain_file(tv=[(60, 0), (60, 300), (60, 0)]).replace("Z,", ","))

    asked = site.run("import", file, "--household", "Home", check=False)
    assert (asked.returncode, asked.stdout, "--timezone" in asked.stderr) == (1, "", True)
    assert "Created the household" in site.run("import", file, "--household", "Home", "--timezone", "Asia/Tokyo").stderr
    site.run("appliance", "TV", "--household", "home", "--active-max-w", 200)

    [alert] = site.report()["alerts"]
    assert (alert["kind"], alert["start"], alert["energy_wh"]) == ("overload", "2026-03-02T00:01:00+09:00", 5)
    period = "--from", "2026-03-02T00:01", "--to", "2026-03-02T00:01:02"
    assert site.run("export", "--household", "Home", "--appliance", "tv", *period).stdout.splitlines() == [
        "time,power_w,occupied,rule_label,cnn_label",
        "2026-03-02T00:01:00+09:00,300,,1,1",
        "2026-03-02T00:01:01+09:00,300,,3,3",
    ]


def test_one_bad_file_stores_none_of_the_files(household, tmp_path, capsys):
    (tmp_path / "good.csv").write_text(plain_file(tv=[(60, 100)]))
    (tmp_path / "bad.csv").write_text(plain_file(lamp=[(3, 9), (1, "bright"), (3, 9)]))
    with pytest.raises(Refusal, match=r"Row 5.*bright"):
        call_command("import", tmp_path / "good.csv", tmp_path / "bad.csv", household="Home")
    call_command("report", household="Home", json=True)
    assert json.loads(capsys.readouterr().out)["appliances"] == []


def test_a_name_with_another_households_slug_is_refused(db):
    call_command("appliance", "tv", household="Flat 12")
    with pytest.raises(Refusal, match="too like"):
        call_command("token", household="Flat 1.2", scope="read")


@pytest.mark.parametrize("header", ["time,power", "Date/time UTC,Active energy Wh"])
def test_a_second_device_is_not_silently_stored_over_the_first(household, header):
    def export(value, start=0):
        return header + "".join(f"\n2026-03-02 {hour:02}:00,{value}" for hour in range(start, start + 6))

    import_text(household, export(100))
    import_text(household, export(100, start=3))
    with pytest.raises(Question, match="Give --appliance"):
        import_text(household, export(200))
    import_text(household, export(200), appliance="pump")
    assert sorted(row["energy_wh"] for row in report(household, recorded(household))["appliances"]) == [900, 1200]


def test_a_file_that_the_first_release_stored_is_known_again(household):
    text = "time,tv,lamp\n" + "".join(f"{1772409000 + n},{n % 7},{n // 500}\n" for n in range(1500))
    import_text(household, text)
    household.sources.update(digest="9986f955d9f85ee350a65e804b3bff4b0e6685960c8093d9cdc252957b426bb1")  # 0.1.0's
    for row in Segment.objects.values_list("pk", *Packed._fields):
        [plain] = pack(unpack(Packed(*row[1:])), quick=True)
        Segment.objects.filter(pk=row[0]).update(**plain._asdict())

    assert import_text(household, text)["repeated"]
    assert not import_text(household, text.replace(",6,", ",5,"))["repeated"]
    assert [import_text(household, text)["repeated"] for _ in range(2)] == [False, True]  # back in force, once
    assert household.sources.count() == 2
