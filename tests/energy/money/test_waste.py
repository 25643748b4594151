import pytest

from energy.alerts.models import Alert
from energy.money.prices import Prices
from energy.money.waste import waste
from energy.reports.report import report
from energy.series.spans import DAY_S
from households.models import Appliance
from tests.energy.money.test_costs import HOUR, tariff
from tests.homes import START, import_text, plain_file


def meter_alert(household, kind, start, end, excess_wh):
    meter = Appliance.objects.get(household=household, name="mains")
    times = {"start_s": start, "end_s": end, "due_s": start, "duration_s": end - start}
    return Alert.objects.create(household=household, channel=meter, kind=kind, energy_wh=excess_wh, **times)


def test_waste_costs_what_its_alert_does_where_the_price_changes_within_it(household):
    tariff(household, 0.3, night=0.1)
    import_text(household, plain_file(START + 6 * HOUR, tv=[(HOUR, 100), (HOUR, 200)], occupied=[(2 * HOUR, 0)]))
    [wasted] = waste(Prices(household), START, START + DAY_S).values()
    assert (wasted.energy_wh, wasted.cost) == (pytest.approx(300), pytest.approx(0.07))


def test_an_alert_is_split_between_periods_by_when_its_energy_was_drawn(household):
    tariff(household, 0.3)
    import_text(household, plain_file(START - HOUR, tv=[(HOUR, 100), (HOUR, 200)], occupied=[(2 * HOUR, 0)]))
    prices, alerts = Prices(household), list(household.alerts.all())
    periods = [(START - DAY_S, START), (START, START + DAY_S), (START + DAY_S, START + 2 * DAY_S)]
    assert [prices.of_alerts(alerts, period) for period in periods] == [[0.03], [0.06], [0]]
    [entry] = report(household, periods[1])["alerts"]
    assert [entry[key] for key in ("energy_wh", "cost", "period_energy_wh", "period_cost")] == [300, 0.09, 200, 0.06]


@pytest.mark.parametrize(
    ("kind", "excess_wh", "cost"),
    [
        ("unusual", 2000, 1 * 0.1 + 1 * 0.3),  # a steady 500 W, whatever else ran
        ("vacancy", 4000, 0 * 0.1 + 4 * 0.3),  # all that is above a resting 600 W
    ],
)
def test_a_meters_alert_is_priced_on_its_excess(household, kind, excess_wh, cost):
    tariff(household, 0.3, night=0.1)
    import_text(household, plain_file(START + 5 * HOUR, 900, mains=[(2 * HOUR, 600), (2 * HOUR, 2600)]))
    alert = meter_alert(household, kind, START + 5 * HOUR, START + 9 * HOUR, excess_wh)
    assert Prices(household).of_alerts([alert]) == [pytest.approx(cost)]


def test_a_meters_excess_does_not_repeat_what_a_plugs_alert_explains(household):
    import_text(household, plain_file(START, 60, mains=[(HOUR, 1300)], tv=[(HOUR, 100)], occupied=[(HOUR, 0)]))
    meter_alert(household, "unusual", START, START + HOUR, 1100)
    found = waste(Prices(household), START, START + DAY_S).values()
    assert sorted(each.energy_wh for each in found) == pytest.approx([100, 1000])
