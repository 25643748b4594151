"""What can be said of a kind of appliance before any of its readings are seen."""

from dataclasses import dataclass

from households.kinds import Kind


@dataclass(frozen=True)
class Profile:
    standby_w: float  # the most that one plausibly draws while doing nothing
    patience_minutes: float | None  # no learned longest run is shorter; None where no run is too long
    max_run_minutes: float | None = None  # stands in until there is a habit
    active_share: float = 0.15  # of its working power; below that it is a display, a lamp or a pump
    headroom: float = 1.2  # a heating element draws a fifth more on a supply that is a tenth high
    has_settings: bool = True  # so a level that it seldom reaches can still be normal
    varies: bool = False  # its power follows a dial or a workload, so a few days do not show its range
    jump: float | None = None  # no brief setting is this many times its usual top; None where any might be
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


_PROGRAMME = Profile(8, 180, 360, active_share=0)
_COOLING = Profile(20, 150, active_share=0.4, has_settings=False, jump=1.3, self_timed=True, cools=True)

PROFILES = {
    # A television's supply is regulated, so its power does not follow the mains voltage.
    Kind.TV: Profile(25, 240, headroom=1.08, has_settings=False, jump=1.3, steady=True),
    Kind.LAPTOP: Profile(5, 600, varies=True, jump=1.8, steady=True),
    Kind.DESKTOP: Profile(10, 600, varies=True, jump=1.8, steady=True),
    Kind.LAMP: Profile(2.5, 300, varies=True, jump=1.8, steady=True),
    Kind.FAN: Profile(4, 180, varies=True, jump=3, steady=True),
    Kind.AIR_CONDITIONER: Profile(40, 480, varies=True, thermostat_rest_s=1200),
    Kind.HEATER: Profile(25, 240, 720, jump=1.8, thermostat_rest_s=1800, hot=True),
    Kind.IRON: Profile(8, 60, 120, jump=1.8, thermostat_rest_s=1200, brief_bursts=True, hot=True),
    Kind.OVEN: Profile(30, 180, 360, thermostat_rest_s=1200, hot=True),
    Kind.KETTLE: Profile(25, 10, 20, has_settings=False, jump=1.3, self_timed=True, hot=True),
    Kind.MICROWAVE: Profile(30, 30, 90, has_settings=False, jump=1.3, self_timed=True, hot=True),
    Kind.COFFEE_MAKER: Profile(10, 60, 240, thermostat_rest_s=600),
    Kind.DISHWASHER: _PROGRAMME,
    Kind.WASHING_MACHINE: _PROGRAMME,
    Kind.DRYER: _PROGRAMME,
    Kind.FRIDGE: _COOLING,
    Kind.FREEZER: _COOLING,
    Kind.WATER_HEATER: Profile(30, 180),
    # An empty battery, a cold week or a wet one keeps these going for days.
    Kind.CAR_CHARGER: Profile(30, None, active_share=0.05, varies=True),
    Kind.HEAT_PUMP: Profile(60, None, active_share=0.05, headroom=2, varies=True),
    Kind.PUMP: Profile(5, None, active_share=0.05, varies=True),
    Kind.MAINS: Profile(5, 0, active_share=0),
    Kind.OTHER: Profile(5, 180, active_share=0.05, varies=True),
}
