"""What a household's readings were checked for in a period, what they were not, and what would help."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Count, Max, Min, Sum
from django.urls import reverse

from energy.alerts import wording
from energy.detection.drift import rises
from energy.detection.drift.measures import jobs_of
from energy.detection.meter.drift import FEWEST_HISTORY_DAYS
from energy.detection.meter.long_loads import LONG_HOURS
from energy.detection.meter.usual import FEWEST_DAYS, RECENT_DAYS
from energy.detection.profiles import PROFILES
from energy.detection.rules import COARSEST_UNBROKEN_S
from energy.history import profiles
from energy.history.buckets import buckets
from energy.history.meter.loads import COARSEST_S, FAST_S, meter_among
from energy.history.models import Connection, Day, SplitDay
from energy.history.split.channels import HOT, shown_estimates
from energy.history.split.coverage import unsplit
from energy.series.spans import DAY_S
from households.kinds import Kind
from households.models import Appliance, Household, Sensor
from households.roles import Role

_WELL_COVERED = 0.9
_MOST_NAMES = 6


@dataclass(frozen=True)
class Gap:
    what: str
    why: str
    help: str = ""
    page: str = ""  # where to act on `help`
    slug: str = ""

    @property
    def url(self) -> str:
        """Found only when a page asks, as the first of them imports every view."""
        return reverse(self.page, args=[self.slug]) if self.page else ""


@dataclass(frozen=True)
class Watch:
    """Each entry of `checked` completes "Wattward looked for"."""

    checked: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)


def watched(household: Household, start: int, end: int, only: Appliance | None = None) -> Watch:
    """For the whole household, or for `only` one of its channels."""
    channels = list(Appliance.objects.filter(household=household).select_related("profile"))
    survey = _Survey(household, start, end)
    if only and only.estimated:
        survey.estimate(only)
        return survey.watch
    if only is None or meter_among([only]):
        survey.whole_home(channels)
    if only is None or only.role == Role.APPLIANCE:
        survey.appliances([each for each in channels if each.role == Role.APPLIANCE and only in (None, each)])
    if only is None or meter_among([only]):
        survey.estimates(channels)
    if waiting := [each for each in channels if each.role is None and only in (None, each)]:
        survey.gap(_names(waiting), "It is not clear what is measured.", "Say what it is", "devices")
    return survey.watch


class _Survey:
    def __init__(self, household: Household, start: int, end: int) -> None:
        self.household, self.start, self.end, self.watch = household, start, end, Watch()
        self.days = start // DAY_S, (end - 1) // DAY_S
        sensors = Sensor.objects.filter(household=household, segments__from_s__lt=end, segments__until_s__gt=start)
        sensed = list(sensors.distinct())
        self.sensed_rooms = {sensor.room_id for sensor in sensed if sensor.room_id}
        self.knows_absences = (  # of the whole home
            household.aways.filter(start_s__lt=end, end_s__gt=start).exists()
            or household.usual_absences.exists()
            or any(sensor.whole_home for sensor in sensed)
        )

    def gap(self, what: str, why: str, help: str = "", page: str = "") -> None:
        self.watch.gaps.append(Gap(what, why, help, page, self.household.slug))

    def whole_home(self, channels: Sequence[Appliance]) -> None:
        meters = [each for each in channels if meter_among([each])]
        rows = Day.objects.filter(appliance__in=meters, day__range=(self.days[0] - 2 * RECENT_DAYS, self.days[1]))
        day, step_s = np.array(rows.values_list("day").annotate(Min("step_s")).order_by("day"), int).reshape(-1, 2).T
        inside, fine = day >= self.days[0], day[step_s <= COARSEST_S]
        if not inside.any():
            why = "Its meter has no readings in this period." if meters else "Nothing measures all of it."
            return self.gap("The home as a whole", why, "Upload your utility's download", "uploads")
        if coarse := np.count_nonzero(inside & (step_s > COARSEST_S)):
            self.gap(
                "Loads left on, and a rise in the always-on load" + ("" if coarse == inside.sum() else _days(coarse)),
                "Daily or monthly readings give bills, but cannot give these alerts: that takes a reading every hour.",
                "Upload a download by the hour or half hour",
                "uploads",
            )
        if coarse == inside.sum():
            return None

        shown = fine[fine >= self.days[0]]
        judged = np.count_nonzero(
            np.searchsorted(fine, shown) - np.searchsorted(fine, shown - RECENT_DAYS) >= FEWEST_DAYS
        )
        if (missing := self.days[1] + 1 - self.days[0] - inside.sum()) > 1:
            self.gap(
                f"The home as a whole{_days(missing)}", "Its meter has no readings then.", "Upload them", "uploads"
            )
        if learning := len(shown) - judged:
            why = f"Wattward needs {FEWEST_DAYS} earlier days to know what is usual."
            self.gap(f"Loads left on{_days(learning) if judged else ''}", why, "Upload earlier readings", "uploads")
        if judged:
            self._loads(channels, fast=bool((step_s[inside] <= FAST_S).any()))
        if len(fine) >= FEWEST_HISTORY_DAYS:
            self.watch.checked.append("a lasting rise in the always-on load")
        else:
            why = f"That takes {FEWEST_HISTORY_DAYS // 7} weeks of readings."
            self.gap("A rise in the always-on load", why, "Upload earlier readings", "uploads")
        return self._supply_limit(meters, int(step_s[inside].max()))

    def appliances(self, appliances: Sequence[Appliance]) -> None:
        if not appliances:
            return self.gap(
                "Single appliances",
                "Too much power, or a run too long, shows only on a plug.",
                "Connect a plug",
                "connect",
            )
        rows = Day.objects.filter(appliance__in=appliances, day__range=self.days).values_list("appliance").order_by()
        read = {pk: rest for pk, *rest in rows.annotate(Sum("known_s"), Min("step_s"), Max("step_s"))}
        so_far = Day.objects.filter(appliance__in=appliances, day__lte=self.days[1]).values_list("appliance")
        days_read = dict(so_far.order_by().annotate(Count("day")))
        checked: dict[str, list[Appliance]] = defaultdict(list)
        gaps: dict[tuple[str, str, str, str], list[Appliance]] = defaultdict(list)
        for each in appliances:
            if each.pk not in read:
                gaps["", "There are no readings in this period.", "", ""].append(each)
                continue
            known_s, finest_s, coarsest_s = read[each.pk]
            if known_s < _WELL_COVERED * (self.end - self.start):
                gaps["Part of the time: ", "Readings are missing.", "", ""].append(each)
            for fault, why_not in self._faults(each, finest_s, coarsest_s, days_read[each.pk]).items():
                (gaps[f"{fault.capitalize()}: ", *why_not] if why_not else checked[fault]).append(each)
        self.watch.checked.extend(f"{fault} ({_names(those)})" for fault, those in checked.items())
        for (what, *rest), those in gaps.items():
            self.gap(what + _names(those), *rest)
        return None

    def estimates(self, channels: Sequence[Appliance]) -> None:
        if not meter_among(channels):
            return
        if left := unsplit(self.household, self.start, self.end):
            what = "Appliances estimated from the meter" + ("" if left.wholly else ", part of the time")
            self.gap(what, left.why, left.help, left.page)
            if left.wholly:
                return
        for each in shown_estimates(self.household):
            self.estimate(each)
        found = Appliance.estimates.filter(household=self.household).exclude(estimate=Appliance.Estimate.UNSEEN)
        if all(each.kind != Kind.FRIDGE for each in (*channels, *found)):
            self.gap(_FRIDGE_FAULTS.capitalize(), "No fridge has been found in the meter's readings.", *_PLUG)

    def estimate(self, channel: Appliance) -> None:
        estimated = channel.days.filter(day__range=self.days).values("day")
        split = SplitDay.objects.filter(household=self.household, day__in=estimated)
        if channel.kind in HOT and split.exists():
            self.watch.checked.append(f"{channel} being left on")
        elif channel.kind == Kind.FRIDGE:
            days = list(split.values_list("fridge_watched", flat=True))
            if any(days):
                self.watch.checked.append(f"{_FRIDGE_FAULTS}, as far as the meter shows it")
            if missed := days.count(False):
                why = "Wattward first needs two days on which the meter clearly shows it switching on and off."
                self.gap(_FRIDGE_FAULTS.capitalize() + (_days(missed) if any(days) else ""), why, *_PLUG)

    def _faults(
        self, appliance: Appliance, finest_s: int, coarsest_s: int, days_read: int
    ) -> dict[str, tuple[str, str, str] | None]:
        """Each fault that it could have, with the reason, the help and its page if it was not checked for that."""
        learned = profiles.learned_in(getattr(appliance, "profile", None), appliance.judged_as)
        learned = learned.overridden(appliance.chosen_thresholds)
        no_limit = "No limit has been learned or set.", "Set one", "thresholds"
        coarse = "The readings are too far apart to show it.", "", ""
        timed = finest_s <= COARSEST_UNBROKEN_S or learned.habits.times_long_means
        faults = {
            "too much power": None if learned.thresholds.active_max_w else no_limit,
            "running too long": coarse if not timed else None if learned.thresholds.max_run_minutes else no_limit,
        }
        if learned.thresholds.active_max_w and coarsest_s > COARSEST_UNBROKEN_S:
            faults["brief peaks"] = coarse
        if appliance.attended:
            sensed = self.knows_absences or appliance.room_id in self.sensed_rooms
            faults["being left on with nobody there"] = None if sensed else _NO_ABSENCE
        if PROFILES[appliance.judged_as].cools:
            unlearned = "Wattward has not yet learned how long it usually rests.", "", ""
            faults["no longer cooling"] = None if learned.habits.max_rest_minutes else unlearned
        if jobs_of(appliance.judged_as):
            young = f"That takes {rises.FEWEST_DAYS} days of readings.", "Upload earlier readings", "uploads"
            faults["a lasting rise in what it uses"] = None if days_read >= rises.FEWEST_DAYS else young
        return faults

    def _loads(self, channels: Sequence[Appliance], *, fast: bool) -> None:
        self.watch.checked.append(f"a load left on for {LONG_HOURS} hours or more, or a large one for a few hours")
        if not fast:
            why = "These readings cannot tell them from cooking, washing or charging."
            self.gap("Most loads that were on for only a few hours", why, "Connect a live meter", "connect")
        if self.knows_absences:
            self.watch.checked.append("use while the home was empty")
        else:
            self.gap("Use while the home was empty", *_NO_ABSENCE)
        grid = buckets([each.pk for each in channels if each.role == Role.GRID], np.array([self.start, self.end]))
        exports = any(each.export_wh.any() for each in grid.values())
        if exports and not any(each.role in (Role.SOLAR, Role.HOME) for each in channels):
            why = "The meter does not see what your own panels supply."
            self.gap("Loads in sunny hours", why, "Upload your inverter's readings", "uploads")

    def _supply_limit(self, meters: Sequence[Appliance], step_s: int) -> None:
        what = "coming near the main fuse or contracted power"
        contracted = Connection.objects.filter(household=self.household, contracted_kw__isnull=False)
        if any(each.active_max_w for each in meters) or contracted.exists():
            self.watch.checked.append(
                what + (f", as a mean over {wording.duration(step_s)}" if step_s > FAST_S else "")
            )
        elif any(each.role == Role.GRID for each in meters):
            self.gap(what.capitalize(), "Wattward has not been told the limit.", "Give the limit", "connection")


_NO_ABSENCE = "Wattward knows of no time when the home was empty.", "Say when you were away", "presence"
_PLUG = "Put it on a plug", "connect"
_FRIDGE_FAULTS = "a fridge that stops or never rests"


def _days(days: int | np.integer) -> str:
    return f" ({days:,} day{'' if days == 1 else 's'})"


def _names(channels: Sequence[Appliance]) -> str:
    more = len(channels) - _MOST_NAMES
    return ", ".join(each.label for each in channels[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
