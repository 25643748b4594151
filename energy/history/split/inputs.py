"""Which of a household's days can be split, and a digest of all that each one's findings depend on.

The digests come from the rollups' contents. So an import, an undo, a repair or a new role is followed alike, and a
relabelling that leaves the power as it was costs nothing.
"""

import hashlib
from collections import defaultdict

import numpy as np

from energy.history.days import THREE_HOURS_S
from energy.history.models import Day
from energy.history.split.upkeep import fast_days
from energy.history.split.use import MARGIN_S, daylight_of, window_of
from energy.history.split.version import version
from energy.series.spans import Spans
from energy.series.trace import CELL
from households.models import Appliance, Household
from households.roles import Role

_MARGIN_CELLS = -(-MARGIN_S // THREE_HOURS_S)
_NEARLY_NOTHING_W = 10


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


class Inputs:
    def __init__(self, household: Household) -> None:
        self.household = household
        self.channels = [each for each in Appliance.objects.filter(household=household).order_by("pk") if each.counts]
        self.days = fast_days(self.channels)
        self.daylight = Spans.of()
        self._rollups: dict[int, dict[int, tuple[int, bytes]]] = defaultdict(dict)
        if not self.days:
            return
        rows = Day.objects.filter(appliance__in=self.channels, day__range=(self.days[0] - 1, self.days[-1] + 1))
        for pk, day, step_s, cells in rows.values_list("appliance", "day", "step_s", "three_hourly"):
            self._rollups[pk][day] = step_s, bytes(cells)
        if self._may_make_power():
            period = window_of(self.days[0])[0], window_of(self.days[-1])[1]
            self.daylight = daylight_of(self.channels, household.zone, *period)

    def digest_of(self, day: int) -> str:
        margin, read = _MARGIN_CELLS * CELL.itemsize, []
        for each in self.channels:
            before, own, after = (self._rollups[each.pk].get(day + n, (0, b"")) for n in (-1, 0, 1))
            if before[1] or own[1] or after[1]:
                placed = each.role, each.flow, each.phase, each.register, each.supply, each.part_of_id
                read.append((each.pk, placed, before[1][-margin:], own, after[1][:margin]))
        return digest(version(), read, list(self.daylight & Spans.of([window_of(day)])))

    def plugged_kinds(self, day: int) -> list[str]:
        """The kinds of which a plug measures one, from its first day with readings to its last."""
        plugs = ((each.kind, self._rollups[each.pk]) for each in self.channels if each.role == Role.APPLIANCE)
        return sorted({kind for kind, read in plugs if read and min(read) <= day <= max(read)})

    def _may_make_power(self) -> bool:
        supplies = (each.pk for each in self.channels if each.role in (Role.GRID, Role.SOLAR))
        cells = np.frombuffer(b"".join(cells for pk in supplies for _, cells in self._rollups[pk].values()), CELL)
        return any(each.role == Role.SOLAR for each in self.channels) or bool(
            (cells["min_w"] < _NEARLY_NOTHING_W).any()
        )
