import pytest
from hypothesis import given
from hypothesis import strategies as st

from energy.readers.live.lines import read_lines
from households.refusal import Refusal

NOW_MS = 1_800_000_000_000
AT = "1772366400123456000"


def read(text, precision="ns"):
    batch = read_lines(text.encode(), precision, NOW_MS)
    found = [
        (each.sender.origin.name, each.sender.origin.sense, each.sender.origin.room, value)
        for each in batch.arrivals
        for value in each.values.tolist()
    ]
    return found, batch


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        (
            'W,domain=sensor,entity_id=kettle_power name=16.0,name_str="16A, \\"a\\",value=7 b",value=2000.0',
            ("kettle", None, None, 2000),
        ),
        ("kW,domain=sensor,entity_id=oven value=2.5", ("oven", None, None, 2500)),
        ("W,entity_id=tv value=61i", ("tv", None, None, 61)),
        ("W,entity_id=tv_power_avg value=6", ("tv_power_avg", None, None, 6)),
        ('state,domain=sensor,entity_id=tv unit_of_measurement_str="W",value=6e1', ("tv", None, None, 60)),
        ("power,appliance=Big\\ TV\\,\\=2,room=den value=-61.5", ("Big TV,=2", None, "den", -61.5)),
        ("power,appliance=Kühlschrank volts=230,power_w=70", ("Kühlschrank", None, None, 70)),
        ("occupancy,room=hall value=1", ("occupied", "occupied", "hall", 1)),
        ("occupancy value=false", ("occupied", "occupied", None, 0)),
        ("motion,sensor=porch value=t", ("porch", "motion", None, 1)),
        (
            'binary_sensor.a,domain=binary_sensor,entity_id=a device_class_str="occupancy",state="on",value=1.0',
            ("a", "presence", None, 1),
        ),
        ('binary_sensor.b,domain=binary_sensor,entity_id=b_motion state="off"', ("b_motion", "motion", None, 0)),
        ('person.one,domain=person,entity_id=one state="home",value=1', ("one", "person", None, 1)),
        ('person.one,domain=person,entity_id=one latitude=1.5,state="Work"', ("one", "person", None, 0)),
        ('device_tracker.two,entity_id=two state="not_home",value=0', ("two", "person", None, 0)),
    ],
)
def test_each_shape_is_read_alone_and_among_others(line, reading):
    for text in (f"{line} {AT}", f"# note\r\n\r\n{line} {AT}\r\n°C,entity_id=out value=7\r\n"):
        found, batch = read(text)
        assert (found, batch.complaint) == ([reading], "")
        assert batch.arrivals[0].at_ms.tolist() == [1_772_366_400_123]


@pytest.mark.parametrize(
    "line",
    [
        "%,domain=sensor,entity_id=phone_battery_level value=3",
        "W,domain=number,entity_id=tv_power_limit value=3000",
        'binary_sensor.d,domain=binary_sensor,entity_id=motion_battery device_class_str="battery",value=1',
        'sun.sun,domain=sun,entity_id=sun state="above_horizon"',
    ],
)
def test_other_entities_are_ignored_without_complaint(line):
    found, batch = read(line)
    assert (found, batch.complaint) == ([], "")


@pytest.mark.parametrize(
    "bad",
    ["W", "W,entity_id=tv value=", "W,entity_id=tv value=NaN 1", 'W,entity_id=tv value="open', "power value=1"]
    + [f"W,entity_id=tv value=1 {stamp}" for stamp in ("9" * 19, "9" * 30, "-5", "1.5", AT[:10])]
    + [f"W,entity_id=tv value={value} {AT}" for value in ("inf", "1e400", '"unavailable"', "1,5")],
)
def test_a_bad_line_is_counted_and_the_rest_kept(bad):
    found, batch = read(f"W,entity_id=tv value=1 {AT}\n{bad}\nW,entity_id=tv value=2 {AT}")
    assert [reading[-1] for reading in found] == [1, 2]
    assert batch.set_aside.total() == 1


@pytest.mark.parametrize(("precision", "stamp"), [("u", AT[:16]), ("ms", AT[:13]), ("s", AT[:10]), ("h", "492324")])
def test_stamps_follow_the_precision_and_none_means_now(precision, stamp):
    _, batch = read(f"W,entity_id=tv value=1 {stamp}\nW,entity_id=tv value=1", precision)
    assert (batch.arrivals[0].at_ms // 1000).tolist() == [1_772_366_400, NOW_MS // 1000]


def test_too_many_lines_are_refused():
    with pytest.raises(Refusal, match="250,000 lines"):
        read("a b\n" * 250_001)


@given(
    st.lists(
        st.sampled_from(
            [b"W", b",entity_id=", b"tv", b" ", b"value=", b"1", b"\n", b'"', b"\\", b"\xff", b"\0", AT.encode()]
        )
    )
)
def test_any_bytes_give_only_plausible_readings(parts):
    batch = read_lines(b"".join(parts), "ns", NOW_MS)
    assert all((each.at_ms <= NOW_MS + 3_600_000).all() and (abs(each.values) <= 1e5).all() for each in batch.arrivals)
