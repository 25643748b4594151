"""What can be said of a kind of appliance before any of its readings are seen."""

from dataclasses import dataclass
from math import inf

from households.kinds import Kind


@dataclass(frozen=True)
class Profile:
    standby_w: float  # the most that one plausibly draws while doing nothing
    patience_minutes: float  # no learned longest run is shorter, whatever the habit
    max_run_minutes: float | None = None  # stands in until there is a habit
    first_max_w: float | None = None  # likewise for the greatest power, where a socket's rating bounds it
    active_share: float = 0.15  # of its working power; below that it is a display, a lamp or a pump
    headroom: float = 1.35  # over a busy day's level
    has_settings: bool = True  # so a level that it seldom reaches can still be normal
    varies: bool = False  # its power follows a dial or a workload, so a few days do not show its range
    jump: float = 1.4  # a few days at this many times the level of all others are faults, not a setting
    one_power: bool = False  # no setting or phase draws far more, so a jump that comes back every week is a fault too
    one_range: bool = False  # it has no hidden phase, such as a washer's heating, so first uses show its power
    steady: bool = False  # it draws much the same from one minute to the next, so a long mean shows its power
    self_timed: bool = False  # its runs end by themselves, so a weekend does not lengthen them
    thermostat_rest_s: int = 0  # the longest rest that leaves a thermostat's run unbroken
    brief_bursts: bool = False  # its thermostat heats for seconds at a time
    hot: bool = False  # a fire risk when forgotten
    cools: bool = False

    @property
    def safe_run_minutes(self) -> float | None:
        """For a hot kind, the most that its longest run can become unless an admin types a value."""
        return self.max_run_minutes if self.hot else None


_WASH = Profile(8, 180, 300, 3200, active_share=0, self_timed=True)
# With no settings, only the supply moves the power: by a fifth when its voltage is a tenth high.
_COOLING = Profile(
    20, 135, active_share=0.4, headroom=1.2, has_settings=False, one_range=True, self_timed=True, cools=True
)

PROFILES = {
    # A television's supply is regulated, so its power does not follow the mains voltage.
    Kind.TV: Profile(25, 240, headroom=1.08, has_settings=False, one_power=True, one_range=True, steady=True),
    Kind.LAPTOP: Profile(5, 600, headroom=1.45, varies=True, one_range=True, steady=True),
    Kind.DESKTOP: Profile(10, 600, headroom=1.45, varies=True, one_range=True, steady=True),
    Kind.LAMP: Profile(2.5, 240, headroom=1.45, varies=True, one_range=True, steady=True),
    Kind.FAN: Profile(4, 180, headroom=1.45, varies=True, jump=3, one_range=True, steady=True),
    Kind.AIR_CONDITIONER: Profile(40, 480, headroom=1.45, varies=True, jump=inf, thermostat_rest_s=1200),
    Kind.HEATER: Profile(25, 240, 720, one_range=True, thermostat_rest_s=1800, hot=True),
    Kind.IRON: Profile(8, 60, 120, one_power=True, one_range=True, thermostat_rest_s=1200, brief_bursts=True, hot=True),
    Kind.OVEN: Profile(30, 180, 360, thermostat_rest_s=1200, hot=True),
    Kind.KETTLE: Profile(
        25, 10, 20, headroom=1.2, has_settings=False, one_power=True, one_range=True, self_timed=True, hot=True
    ),
    Kind.MICROWAVE: Profile(30, 30, 90, headroom=1.2, has_settings=False, one_range=True, self_timed=True, hot=True),
    Kind.COFFEE_MAKER: Profile(10, 60, 240, thermostat_rest_s=600),
    Kind.DISHWASHER: _WASH,
    Kind.WASHING_MACHINE: _WASH,
    Kind.DRYER: Profile(8, 180, 360, active_share=0),
    Kind.FRIDGE: _COOLING,
    Kind.FREEZER: _COOLING,
    Kind.WATER_HEATER: Profile(30, 180),
    # An empty battery, a cold week or a wet one keeps these going for days.
    Kind.CAR_CHARGER: Profile(30, inf, active_share=0.05, headroom=1.45, varies=True, jump=inf),
    Kind.HEAT_PUMP: Profile(60, inf, active_share=0.05, headroom=2, varies=True, jump=inf),
    Kind.PUMP: Profile(5, inf, active_share=0.05, headroom=1.45, varies=True, jump=inf),
    Kind.MAINS: Profile(5, 0, active_share=0),
    Kind.OTHER: Profile(5, 180, active_share=0.05, headroom=1.45, varies=True, jump=inf),
}
