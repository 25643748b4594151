"""Prices by the hour, from files and live."""

import gzip
from datetime import date, datetime, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from django.test import Client

from energy.money.prices import Prices
from energy.series.spans import DAY_S
from households.models import Token
from households.refusal import Question, Refusal
from households.times import instant
from tests.energy.money.test_costs import HOUR, tariff, whole
from tests.homes import START, import_text, plain_file

ENTSOE = '"MTU (CET/CEST)","Day-ahead Price [EUR/MWh]","Currency","BZN|XX"\n'


def plain(values, start=START, step_s=HOUR):
    return "time,price\n" + "".join(f"{instant(start + n * step_s).isoformat()},{v}\n" for n, v in enumerate(values))


def hourly(household, hours, start=START, step_s=HOUR):
    found = Prices(household).at(start + step_s * np.arange(hours + 1))[0]
    return [None if np.isnan(price) else round(price, 6) for price in found.tolist()]


def terms(household):
    return {each.tariff.starts_on: each.as_dict() for each in Prices(household).terms}


def test_a_file_alone_prices_the_home_with_markup_and_vat_and_negative_prices(household, prices):
    import_text(household, plain_file(START, 900, mains=[(900, 4000), (900, 8000), (1800, 2000)]))
    prices(plain([0.1, -0.2, 0.3, 0.1], step_s=900), "--markup", "0.02", "--vat", "25")
    total = whole(household)["total"]
    assert total["cost"] == total["priced_cost"] == pytest.approx((0.12 - 2 * 0.18 + 0.16 + 0.06) * 1.25)


def test_a_day_that_the_file_lacks_has_no_price_and_the_rest_keeps_its_own(household, prices):
    import_text(household, plain_file(START, HOUR, mains=[(4 * DAY_S, 1000)]))
    tariff(household, 0.9)
    rows = plain([0.1] * 72).splitlines(keepends=True)
    assert "no price in the file: 24." in prices("".join(rows[:25] + rows[49:]))
    total = whole(household)["total"]
    assert (total["cost"], total["priced_cost"], total["unpriced_wh"]) == (None, 4.8, 48_000)


@pytest.mark.parametrize(
    "text",
    [
        "time,price\n2026-03-02 00:00,0.125\n2026-03-02 01:00,-0.01\n2026-03-02 02:00,0.3\n",
        "\ufeffZeit;Preis\r\n02.03.2026 02:00;0,3\r\n02.03.2026 01:00;-0,01\r\n02.03.2026 00:00;0,125\r\n;\r\n",
        "time;price\n02.03.2026 00:00;0,125 €\n02.03.2026 01:00;-0,01 €\n02.03.2026 02:00;0,30 €\n",
        "Spot prices\n\nDate,Hour,Price (ct/kWh)\n2026-03-02,00:00,12.5\n2026-03-02,01:00,-1\n2026-03-02,02:00,30\n",
        f"{START},0.125\n{START + HOUR},-0.01\n{START + HOUR},-0.01\n{START + 2 * HOUR},0.3\n",
        "end,price_eur_per_mwh\n2026-03-02T01:00Z,125\n2026-03-02T02:00Z,-10\n2026-03-02T03:00Z,300\n",
        gzip.compress(plain([0.125, -0.01, 0.3, ""]).encode()),
        '"MTU (CET/CEST)","Area","Sequence","Day-ahead Price (EUR/MWh)","Intraday Period (CET/CEST)"\n'
        + "".join(
            f'"02/03/2026 0{hour}:00:00 - 02/03/2026 0{hour + 1}:00:00","BZN|XX","Sequence {n}","{price * n}",""\n'
            for hour, price in enumerate([125, -10, 300], 1)
            for n in (1, 2)
        ),
    ],
    ids=["plain", "spreadsheet", "currency format", "cents", "bare", "ends", "packed", "two auctions"],
)
def test_a_file_gives_the_same_prices_however_it_was_saved(household, prices, text):
    prices(text)
    assert hourly(household, 4) == [0.125, -0.01, 0.3, None]


@pytest.mark.parametrize(
    ("day", "hours", "cells", "expected"),
    [
        ("2026-03-29", [0, 1, 2, 3], [10, 20, "", 30], [0.01, 0.02, 0.03, None]),
        ("2025-10-26", [0, 1, 2, 2, 3, 4], [10, 20, 30, 40, 50, "-"], [0.01, 0.02, 0.03, 0.04, 0.05, None]),
    ],
)
def test_entsoes_file_is_read_in_its_own_zone_through_a_change_of_the_clocks(
    household, prices, day, hours, cells, expected
):
    starts = [datetime.fromisoformat(day) + timedelta(hours=hour) for hour in hours]
    spans = [f"{start:%d.%m.%Y %H:%M} - {start + timedelta(hours=1):%d.%m.%Y %H:%M}" for start in starts]
    prices(ENTSOE + "".join(f'"{span}","{cell}","EUR"\n' for span, cell in zip(spans, cells, strict=True)))
    midnight = int(pd.Timestamp(day, tz="Europe/Berlin").timestamp())
    assert (hourly(household, len(expected), midnight), Prices(household).currency) == (expected, "EUR")


def test_entsoes_newer_layout_names_the_zone_of_a_repeated_hour(household, prices):
    stamps = ["02:00:00", "03:00:00 (EEST)", "03:00:00 (EET)", "04:00:00", "05:00:00"]
    rows = (f"26/10/2025 {start} - 26/10/2025 {end},{n}0\n" for n, (start, end) in enumerate(pairwise(stamps), 1))
    prices("MTU (EET/EEST),Day-ahead Price (EUR/MWh)\n" + "".join(rows))
    assert hourly(household, 4, int(pd.Timestamp("2025-10-25 23:00Z").timestamp())) == [0.01, 0.02, 0.03, 0.04]


def test_entsoes_file_may_begin_with_weeks_that_have_no_price(household, prices):
    hours = pd.date_range(end="2026-03-02 02:00", periods=400, freq="h").strftime("%d.%m.%Y %H:%M")
    cells = ["n/e"] * 398 + ["50"]
    prices(ENTSOE + "".join(f"{a} - {b},{cell},EUR\n" for (a, b), cell in zip(pairwise(hours), cells, strict=True)))
    assert hourly(household, 3, START - HOUR) == [None, 0.05, None]


def test_american_dates_are_read_and_a_markets_day_may_run_from_one_to_midnight(household, prices):
    starts = pd.date_range("2026-03-16 01:00", periods=24, freq="h")
    prices("time,price\n" + "".join(f"{start:%m/%d/%Y %I:%M %p},$0.12\n" for start in starts))
    assert hourly(household, 26, START + 14 * DAY_S) == [None, *[0.12] * 24, None]


@pytest.mark.parametrize(
    ("text", "option", "answer", "price"),
    [
        (plain([28] * 24), "unit", ["--unit", "cents"], 0.28),
        (plain([0.1] * 24).replace("price", "price (GBP/kWh)"), "exchange-rate", ["--exchange-rate", "1.2"], 0.12),
        (
            "time,net price,gross price\n2026-03-02 00:00,0.1,0.2\n",
            "price-column",
            ["--price-column", "net price"],
            0.1,
        ),
    ],
    ids=["cents", "another currency", "two prices"],
)
def test_a_question_stores_nothing_and_names_the_option_that_settles_it(household, prices, text, option, answer, price):
    tariff(household, 0.9)
    with pytest.raises(Question, match=f"--{option}"):
        prices(text)
    assert (hourly(household, 1), household.price_sources.count()) == ([0.9], 0)
    prices(text, *answer)
    assert hourly(household, 1) == [price]


@pytest.mark.parametrize("options", [("--markup", "5"), ("--vat", "0.24")])
def test_an_implausible_markup_or_vat_is_asked_about(household, prices, options):
    with pytest.raises(Question, match="--confirm"):
        prices(plain([0.1]), *options)
    assert not household.tariffs.exists()
    prices(plain([0.1]), *options, "--confirm")
    assert household.tariffs.exists()


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", (), "empty"),
        (plain_file(mains=[(60, 100)]), (), "No column holds prices"),
        (plain([0.1, "dear"]), (), "Row 3 has “dear”"),
        (plain([0.1]) + plain([0.2]).removeprefix("time,price\n"), (), "two different prices for 2026-03-02 00:00"),
        (plain(["", ""]), (), "No row has a price"),
        (plain([0.1]), ("--markup", "nan"), "--markup"),
        (plain([0.1]), ("--vat", "240"), "--vat"),
    ],
    ids=range(7),
)
def test_a_bad_file_or_option_is_refused_with_its_cause(household, prices, text, options, cause):
    with pytest.raises(Refusal, match=cause):
        prices(text, *options)
    assert not household.price_sources.exists()


def test_files_extend_one_tariff_in_any_order_and_the_newer_wins(household, prices):
    prices(plain([0.2] * 24, START + DAY_S), "--vat", "50")
    prices(plain([0.1] * 24))
    prices(plain([0.4] * 36, START + 36 * HOUR))
    assert hourly(household, 7, step_s=12 * HOUR) == [0.15, 0.15, 0.3, 0.6, 0.6, 0.6, None]
    assert household.tariffs.count() == 1


def test_a_markup_given_for_one_file_leaves_that_of_later_files(household, prices):
    prices(plain([0.1] * 48), "--markup", "0.01")
    prices(plain([0.1] * 24), "--markup", "0.02")
    assert hourly(household, 2, step_s=DAY_S) == [0.12, 0.11]


def test_earlier_days_keep_their_fixed_price_and_the_standing_charge_carries_on(household, prices):
    tariff(household, 0.9, standing=0.5)
    tariff(household, 0.8, date(2026, 3, 3), standing=0.7)
    prices(plain([0.1] * 46, START + 2 * HOUR))
    assert hourly(household, 4, START - HOUR) == [0.9, 0.9, 0.9, 0.1]
    assert hourly(household, 1, START + DAY_S) == [0.1]
    assert Prices(household).charges([], START, START + 2 * DAY_S).standing == 1.2


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_undoing_files_in_any_order_brings_back_the_tariffs(household, prices, order):
    tariff(household, 0.9, night=0.2)
    tariff(household, 0.8, date(2026, 3, 3), night=0.3)
    before = terms(household)
    prices(plain([0.1] * 48), name="a")
    prices(plain([0.2] * 24, START + 2 * DAY_S), name="b")
    prices("", "--undo", name=order[0])
    assert hourly(household, 3, step_s=DAY_S) == {"a": [None, None, 0.2], "b": [0.1, 0.1, None]}[order[0]]
    prices("", "--undo", name=order[1])
    assert terms(household) == before


def test_undoing_a_file_keeps_what_an_admin_has_changed_since(household, prices):
    prices(plain([0.1] * 24))
    household.tariffs.update(standing_per_day=1)
    assert "The tariffs stay as they are" in prices("", "--undo")
    assert household.tariffs.get().standing_per_day == 1


def test_export_may_follow_the_market_without_vat(household, prices):
    import_text(household, plain_file(START, HOUR, mains=[(2 * HOUR, -1000), (HOUR, -3000)]))
    prices(plain([0.1, -0.04]), "--vat", "20")
    household.tariffs.update(export_follows_market=True, export_price_per_kwh=-0.01)
    assert {"earned": 0.04, "unpriced_export_wh": 3000}.items() <= whole(household)["total"].items()


def test_only_a_write_token_sends_prices(household):
    def post(scope, values, **more):
        rows = [{"time": instant(START + n * HOUR).isoformat(), "price": v} for n, v in enumerate(values)]
        client = Client(headers={"Authorization": f"Bearer {Token.issue(household, scope)[1]}"})
        return client.post("/api/v1/households/home/prices/", {"prices": rows, **more}, "application/json")

    tariff(household, 0.01)
    assert post("write", [0.1, 0.2]).json() == {"stored": 2, "followed": False}
    assert hourly(household, 1) == [0.01]
    household.tariffs.update(follows_market=True)
    assert (post("read", [0.5]).status_code, post("write", [28]).json()["option"]) == (403, "unit")
    assert post("ingest", [0.5]).status_code == 403
    assert post("write", [-3], unit="cents").json() == {"stored": 1, "followed": True}
    assert hourly(household, 3) == [-0.02, 0.21, None]


def test_a_price_sensor_counts_once_it_is_chosen_and_each_value_holds_for_some_hours(household, admin):
    hub = Client(headers={"Authorization": f"Token {Token.issue(household, 'ingest')[1]}"})

    def send(unit, entity, at_s, value):
        line = f'{unit},domain=sensor,entity_id={entity} value={value},friendly_name_str="A price" {at_s}'
        assert hub.post("/influx/api/v2/write?precision=s", line, "text/plain").status_code == 204

    tariff(household, 0)
    household.tariffs.update(follows_market=True)
    send("ct/kWh", "spot", START + 2, 10)
    send("SEK/kWh", "kronor", START + 2, 1)
    send("gCO2eq/kWh", "carbon", START + 2, 300)
    assert [sensor.entity for sensor in admin.get("/h/home/tariffs/market/").context["sensors"]] == ["kronor", "spot"]
    assert (hourly(household, 1), household.channels.count()) == ([None], 0)
    admin.post("/h/home/tariffs/market/sensor/", {"sensor": "spot"})
    assert "not in the household" in admin.post("/h/home/tariffs/market/sensor/", {"sensor": "kronor"}).text
    send("ct/kWh", "spot", START + 2 * HOUR - 1, -5)
    send("SEK/kWh", "kronor", START + 3 * HOUR, 1)
    assert hourly(household, 7) == [0.1, 0.1, -0.05, -0.05, -0.05, -0.05, None]


def test_the_finnish_home_costs_what_pandas_says(household, prices, datasets):
    folder = datasets / "meters"
    use = pd.read_csv(folder / "finland.csv.gz", index_col=0, parse_dates=True)["mains"].tz_localize("UTC") / 1000
    table = (
        pd.read_csv(folder / "finland-prices.csv.gz", na_values="-", usecols=[0, 1], index_col=0).iloc[:, 0].dropna()
    )
    starts = pd.to_datetime(table.index.str[:16], dayfirst=True).tz_localize("Europe/Berlin")
    spot = pd.Series(table.to_numpy() / 1000, starts).reindex(use.index)
    import_text(household, (use * 1000).rename("mains (W)").to_csv())
    prices((folder / "finland-prices.csv.gz").read_bytes(), "--markup", "0.0049", "--vat", "24")
    total = whole(household)["total"]
    assert total["energy_wh"] == pytest.approx(use.sum() * 1000)
    assert total["cost"] == pytest.approx((use * (spot + 0.0049) * 1.24).sum(), abs=0.001)
