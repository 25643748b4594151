import pytest

from energy.dashboard.plots.heatmap import heatmap
from energy.dashboard.plots.histogram import histogram
from energy.detection.cnn.comparison import runs_of
from energy.detection.outline import Label
from energy.history import days
from energy.series.codec import zstd
from households.models import Appliance, Sensor
from households.times import parse_second
from tests.homes import START, import_text, plain_file

DAY = 86_400


def timeline(client, channel, start, end, **more):
    return client.get(f"/h/home/channels/{channel.pk}/timeline/", {"start": start, "end": end, **more}).json()


def test_a_year_keeps_a_peak_of_two_minutes(resident, tv):
    data = timeline(resident, tv, START - 180 * DAY, START + 185 * DAY)
    assert max(filter(None, data["max"])) == 300
    assert data["mean"][0] is None
    assert len(data["alerts"]) == 2


def test_zoomed_in_there_is_a_bucket_a_second(resident, tv):
    data = timeline(resident, tv, START + 7198, START + 7202)
    assert (data["mean"], data["away"]) == ([100, 100, 300, 300], [True] * 4)
    assert (data["labels"]["vacancy"], data["labels"]["overload"]) == ([0, 1], [2, 3])


def test_a_gap_stays_a_gap(resident, tv):
    assert timeline(resident, tv, START + 12_598, START + 12_602)["mean"] == [1, 1, None, None]


def test_the_cnns_labels_are_shown_on_request_with_its_disagreements(resident, tv):
    rules = days.outline(tv.pk, START, START + DAY).second_labels(START, START + DAY)
    network = rules.copy()
    network[7199] = Label.OVERLOAD
    counts = {"version": 0, "revision": tv.days.get().revision, "labelled_s": DAY, "agreed_s": DAY - 1}
    tv.cnn_days.create(day=START // DAY, runs=zstd.compress(runs_of(network, rules).tobytes()), **counts)
    by_rules, by_cnn = (timeline(resident, tv, START + 7198, START + 7202, cnn=cnn) for cnn in (False, True))
    assert (by_rules["labels"]["overload"], by_cnn["labels"]["overload"]) == ([2, 3], [1, 2, 3])
    assert by_rules["disputed"] == by_cnn["disputed"] == [1]


def test_a_presence_sensor_has_a_timeline_too(resident, tv):
    assert timeline(resident, Sensor.objects.get(), START + 5398, START + 5402)["mean"] == [1, 1, 0, 0]


@pytest.mark.parametrize("minutes", [False, True])
def test_the_scatter_has_all_five_categories(resident, tv, minutes):
    asked = {"start": START, "end": START + 14_400, "minutes": minutes}
    points = resident.get(f"/h/home/appliances/{tv.pk}/scatter/", asked).json()["points"]
    levels = {key: set(each["y"]) for key, each in points.items()}
    assert levels == {
        "good": {1, 100},
        "switch_on": {100},
        "switch_off": {1},
        "overload": {300},
        "vacancy": {100},
        "minor": set(),
        "disputed": set(),
    }


def test_the_heat_map_follows_the_households_clock_through_its_change(household):
    household.timezone = "Europe/Berlin"
    household.save()
    start = parse_second("2026-03-29", household.zone)
    import_text(household, plain_file(start, 60, lamp=[(7200, 10), (3600, 50), (3600, 20)]))
    data = heatmap(Appliance.objects.get(), start, start + 14_400)
    assert data["days"] == ["2026-03-29"]
    assert [hour[0] for hour in data["mean_w"][:6]] == [10, 10, None, 50, 20, None]


def test_the_histogram_counts_each_known_second(tv):
    assert [each for each in histogram(tv, START, START + DAY)["seconds"] if each] == [6600, 7080, 120]


@pytest.mark.parametrize("plot", ["channels/{}/timeline", "appliances/{}/scatter", "appliances/{}/heatmap"])
def test_plots_refuse_a_bad_period_and_survive_a_vast_one(resident, stranger, tv, plot):
    url = f"/h/home/{plot.format(tv.pk)}/"
    for query in ({}, {"start": 5, "end": 5}, {"start": "x", "end": 9}, {"start": 0, "end": 10**30}):
        assert resident.get(url, query).status_code == 400
    vast = {"start": -7 * 10**9, "end": 7 * 10**9}
    assert resident.get(url, vast).status_code == 200
    assert stranger.get(url, vast).status_code == 404
    assert stranger.get(url.replace("home", "next-door"), vast).status_code == 404
