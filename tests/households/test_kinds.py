import pytest

from households.kinds import guess_kind


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("sensor.livingRoomTV2_power", "tv"),
        ("Dish washer", "dishwasher"),
        ("washing-machine", "washing_machine"),
        ("Hot water heater", "water_heater"),
        ("Fridge-freezer", "fridge"),
        ("Range hood", "fan"),
        ("Laptop charger", "laptop"),
        ("Phone charger", "other"),
        ("Environment monitor", "other"),
        ("Cooker hood", "fan"),
        ("Heaters", "heater"),
        ("spaceheater", "heater"),
        ("livingroomtv", "tv"),
        ("CCTV", "other"),
        ("Aquarium heater", "other"),
        ("Slow cooker", "other"),
        ("Wifi range extender", "other"),
        ("House total", "mains"),
        ("Kitchen total", "other"),
        ("Mains", "mains"),
        ("Main bedroom", "other"),
        ("sensor.heatpump_power", "heat_pump"),
        ("Wärmepumpe", "heat_pump"),
        ("Heat pump water heater", "heat_pump"),
        ("Heat pump dryer", "dryer"),
        ("Pool pump", "pump"),
        ("Boiler pump", "pump"),
        ("EV charger", "car_charger"),
        ("Garage wallbox", "car_charger"),
        ("Zappi grid", "mains"),
        ("Kühlschrank", "fridge"),
    ],
)
def test_a_name_suggests_a_kind(name, kind):
    assert guess_kind(name) == kind
