"""A household's channels as they would be with some files imported, and the questions that this raises."""

from dataclasses import dataclass, field

import numpy as np

from energy.history.placement.clamps import last_hours
from energy.history.placement.likeness import Values, misses_some
from energy.imports.overlaps import Overlap
from energy.imports.spool import Spool, Spooled, trace_with
from energy.readers.options import Correction
from energy.readers.readings import Origin
from energy.series import store
from energy.series.channels import find_channel, new_appliance
from energy.series.spans import DAY_S, Seconds
from energy.series.trace import Trace
from households.models import Appliance, Household, Sensor
from households.refusal import Question, Refusal
from households.roles import Flow, Role

_SAMPLE_S = 28 * DAY_S
# A home always uses some electricity, whereas its gas meter, or one circuit, rests for much of the day.
_IDLE_W = 20
_RESTING_SHARE, _HOME_IDLE_SHARE = 0.25, 0.02
_WITHIN_THE_HOME = (Role.APPLIANCE, Role.GRID, Role.HOME)


@dataclass(eq=False)
class Slot:
    """A channel, with the readings that the files would add to it. One that is not stored has a negative id."""

    channel: Appliance | Sensor
    parts: list[Spooled] = field(default_factory=list)

    @property
    def stored(self) -> bool:
        return bool(self.channel.pk > 0)

    def overlap(self, part: Spooled) -> Overlap:
        return Overlap(part, self.channel, self.parts)


class Outlook:
    def __init__(self, household: Household) -> None:
        self.household = household
        self.slots = {each.key: Slot(each) for each in Appliance.with_merged.filter(household=household)}
        self._by_origin: dict[Origin, Slot] = {}

    def slot(self, origin: Origin) -> Slot:
        if origin not in self._by_origin:
            self._by_origin[origin] = self._found(origin)
        return self._by_origin[origin]

    def _found(self, origin: Origin) -> Slot:
        channel = find_channel(self.household, origin)
        if channel is None:
            channel = Sensor(name=origin.name) if origin.sense else new_appliance(origin)
            channel.key = Sensor.key_for(origin.name, origin.room) if origin.sense else Appliance.key_for(origin.name)
            channel.pk = -1 - len(self.slots)
        return self.slots.setdefault(channel.key, Slot(channel))

    def add(self, spool: Spool) -> None:
        for origin, part in spool.channels.items():
            self.slot(origin).parts.append(part)

    def alike(self, own: Slot) -> list[Slot]:
        """For a meter, an inverter or a battery that is new, the others that may measure the same."""
        measured = _measures(own.channel)
        if own.stored or own.parts or not measured:
            return []
        return [slot for slot in self.slots.values() if slot is not own and _measures(slot.channel) == measured]

    def check(self, spool: Spool) -> None:
        """Raises a `Question` where the readings known so far put in doubt whose a file's are."""
        accepted_before = self.household.sources.filter(digest=spool.digest).exists()
        for origin, part in spool.channels.items():
            if origin.sense:
                continue
            self._check_role(spool, origin)
            known = self.slot(origin).channel
            # Readings that their channel's role will turn round cannot be compared as they are.
            turned = part.read_as_feeding and isinstance(known, Appliance) and not known.only_feeds
            if origin.assumed and not (accepted_before or turned):
                self._check_readings(spool, origin, part)
                if spool.account.clamp and origin.role is Role.GRID and not (part.read_as_feeding or origin.phase):
                    self._check_clamp(spool, origin, part)

    def _check_role(self, spool: Spool, origin: Origin) -> None:
        """An import never changes a stored role, so one that a person gave would be silently overruled."""
        if not any(spool.options.columns.get(title, Correction()).role for title in spool.titles_of(origin)):
            return
        known = self.slot(origin).channel
        if isinstance(known, Appliance) and known.role and known.role != new_appliance(origin).role:
            raise Refusal(
                f"“{known}” already counts as “{Role(known.role).label}”, and an import does not change that. Give "
                "these readings another name, undo the earlier import, or have an admin change the role on Devices."
            )

    def _check_readings(self, spool: Spool, origin: Origin, part: Spooled) -> None:
        own, meter = self.slot(origin), new_appliance(origin).role == Role.GRID
        column = next(iter(spool.titles_of(origin)), "")
        # Under a name that its file or a person gives it, a meter may well be a second one.
        named = origin.name.casefold() in column.casefold() or spool.options.columns.get(column, Correction()).role
        column = "" if spool.account.clamp else column  # a clamp's import and export take one name
        if meter and not (spool.account.clamp or named) and _was_a_clamps(own):
            raise Question(
                f"“{own.channel}” is the name of a meter on one circuit. What should the meter in {spool.name} be "
                "called? A name such as “grid” makes it the whole home's.",
                "appliance",
                column=column,
            )
        for slot in [own, *(self.alike(own) if meter and not named else ())]:
            overlap = slot.overlap(part)
            if meter and (overlap.contradicts or (not overlap.common_s and _rests_unlike(part, slot))):
                finding = (
                    "has quite other readings for that time" if overlap.common_s else "hardly ever reads so little"
                )
                raise Question(
                    f"{spool.name} does not seem to come from the meter “{slot.channel}”, which {finding}. "
                    "If it is gas or water, leave it out. Otherwise, what does it measure? A circuit or a second meter "
                    f"needs a name of its own; the name “{slot.channel}” adds these readings to that one's, in place "
                    "of any it has.",
                    "appliance",
                    column=column,
                )
            if overlap.contradicts:
                raise Question(
                    f"{spool.name} does not say whose readings it holds, and “{slot.channel}” already has others for "
                    "that time. Which appliance is it?",
                    "appliance",
                    column=column,
                )

    def _check_clamp(self, spool: Spool, origin: Origin, part: Spooled) -> None:
        """A meter that may be on one circuit is the whole home's only if no other channel reads more."""
        own, known = self.slot(origin), [slot for slot in self.slots.values() if slot.stored or slot.parts]
        roles = {slot: slot.channel.role for slot in known if isinstance(slot.channel, Appliance)}
        if Role.BATTERY in roles.values() or (own in roles and roles[own] != Role.GRID):
            return
        edges, hours = last_hours(part.period, self.household)
        meter_w = _hourly_w(part.trace(int(edges[0]), int(edges[-1])), edges)
        with_solar = Role.SOLAR in roles.values() or any(each.read_as_feeding for each in spool.channels.values())
        for slot in (slot for slot, role in roles.items() if role in _WITHIN_THE_HOME and slot is not own):
            other_w = _hourly_w(trace_with(slot.channel.pk, slot.parts, int(edges[0]), int(edges[-1])), edges)
            if misses_some(meter_w, [other_w], hours, with_solar=with_solar):
                raise Question(
                    f"{spool.name} reads less than “{slot.channel}” does, so it may not be of the whole home. If it is "
                    f"of one appliance or circuit, what is that called? The name “{origin.name}” makes it the meter.",
                    "appliance",
                )


def _hourly_w(trace: Trace, edges: Seconds) -> Values:
    """NaN for an hour that is not wholly known, and for all of them if a longer mean hides when power was drawn."""
    cells = trace.cells(edges)
    fine = trace.step_s[trace.known].max(initial=0) <= edges[1] - edges[0]
    return np.where(fine & (cells["known_s"] >= np.diff(edges)), cells["energy_wh"], np.nan)


def _was_a_clamps(slot: Slot) -> bool:
    """Whether a channel was named as the home's meter, and has turned out to be on one circuit."""
    channel = slot.channel
    is_circuit = isinstance(channel, Appliance) and channel.role == Role.APPLIANCE
    return is_circuit and slot.stored and channel.segments.filter(source__summary__clamp=True).exists()


def _measures(channel: Appliance | Sensor) -> tuple[object, ...]:
    if isinstance(channel, Sensor) or channel.role not in (Role.GRID, Role.SOLAR, Role.BATTERY):
        return ()
    return channel.role, channel.flow == Flow.FEEDS, channel.phase, channel.register, channel.supply


def _rests_unlike(part: Spooled, meter: Slot) -> bool:
    """Whether readings often stand near zero where the meter's nearest ones never do."""
    start, end = part.period
    if _idle_share(part.trace(start, min(end, start + _SAMPLE_S))) <= _RESTING_SHARE:
        return False
    if meter.parts:
        first = meter.parts[0].period[0]
        return _idle_share(meter.parts[0].trace(first, first + _SAMPLE_S)) < _HOME_IDLE_SHARE
    days_ms = store.affecting([meter.channel.pk], *store.ALL_TIME).values_list("first_ms", flat=True)
    nearest = min((ms // 1000 for ms in days_ms), key=lambda second: abs(second - start), default=None)
    return (
        nearest is not None
        and _idle_share(store.trace(meter.channel.pk, nearest - _SAMPLE_S // 4, nearest + _SAMPLE_S // 4))
        < _HOME_IDLE_SHARE
    )


def _idle_share(trace: Trace) -> float:
    """Of the known time, the share in which next to nothing was drawn."""
    known_s = trace.lengths_s[trace.known].sum()
    return float(trace.lengths_s[trace.values <= _IDLE_W].sum() / known_s) if known_s else np.nan
