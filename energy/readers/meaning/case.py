"""One series while the decision on it is being made."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from energy.readers.meaning import curves
from energy.readers.meaning.claims import Claim, claimed
from energy.readers.meaning.curves import DAY_S, Curve, Floats
from energy.readers.meaning.evidence import OF_ENERGY, Evidence
from energy.readers.meaning.units import SCALES, less_unit
from energy.readers.meaning.words import words_in
from energy.readers.options import Number
from households.refusal import Question
from households.roles import Flow, Role

SAME_AS_ANOTHER = "another column measures the same"
MOST_MEAN_W = 25_000  # that a home keeps up
_LEAST_BILLED_STEP_S = 300
_LEAST_SOLAR_PEAK_W = 150


class Case:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.meaning, self.claim = claimed(evidence)
        self.words = words_in(less_unit(evidence.title)[0])
        if self.meaning.skipped or self.meaning.sense:
            self.update(role=None if self.meaning.sense else Role.IGNORED)
        self._curves: dict[tuple[Number, float], Curve] = {}

    def update(self, **changes: Any) -> None:
        self.meaning = replace(self.meaning, **changes)

    def settle(self, role: Role, flow: Flow | None = None, **changes: Any) -> None:
        self.claim = Claim.ROLE
        self.update(role=role, flow=flow or self.meaning.flow, **changes)

    def ignore(self, reason: str) -> None:
        self.settle(Role.IGNORED, skipped=reason, question=None)

    def ask_role(self, text: str, *choices: str) -> None:
        self.claim = Claim.ROLE
        self.update(role=None, question=Question(text, "column", choices, self.meaning.title))

    def ask_unit(self, text: str, *choices: str) -> None:
        self.update(question=self.meaning.question or Question(text, "unit", choices, self.meaning.title))

    def has(self, role: Role, *flows: Flow) -> bool:
        return self.meaning.role is role and (not flows or self.meaning.flow in flows)

    @property
    def is_read(self) -> bool:
        """Whether it is, so far, a series of power or energy."""
        return not (self.meaning.skipped or self.meaning.sense)

    @property
    def feeds(self) -> bool:
        return self.meaning.flow is Flow.FEEDS

    @cached_property
    def known(self) -> Floats:
        values = self.evidence.values
        return np.empty(0) if values is None else values[~np.isnan(values)]

    @cached_property
    def known_at_ms(self) -> NDArray[np.int64]:
        at_ms, values = self.evidence.at_ms, self.evidence.values
        return np.empty(0, np.int64) if at_ms is None or values is None else at_ms[~np.isnan(values)]

    @cached_property
    def peak(self) -> float:
        return float(max(self.known.max(initial=0), -self.known.min(initial=0)))

    @cached_property
    def step_s(self) -> float:
        at_ms = self.evidence.at_ms
        if at_ms is None or len(at_ms) < 2:
            return DAY_S if self.evidence.by_date else 0
        return float(np.median(np.diff(at_ms[:2000]))) / 1000

    @property
    def may_be_billed(self) -> bool:
        """Whether its bare numbers could be the energy of each interval, as in a utility's download."""
        bare = self.meaning.number is None and not (self.evidence.of_a_hub or self.evidence.live)
        return bare and self.step_s >= _LEAST_BILLED_STEP_S

    @property
    def curve(self) -> Curve | None:
        """In its unit, or while that is open, in the unit that would make it a home's."""
        if len(self.known) < 2 or self.evidence.at_ms is None:
            return None
        number, unit = self.meaning.number, self.meaning.unit
        if number is None:
            by_day = self.step_s > 0.9 * DAY_S
            number = Number.ENERGY if self.may_be_billed and (by_day or self.peak <= 50) else Number.POWER
        if unit or number not in OF_ENERGY:
            return self._curve(number, SCALES[unit or "W"])
        return self._curve(number, 1 if abs(self._curve(number, 1000).mean_w) > MOST_MEAN_W else 1000)

    @cached_property
    def goes_both_ways(self) -> bool:
        return bool((self.known < -0.02 * self.peak).any() and (self.known > 0.02 * self.peak).any())

    @property
    def rests_at_night(self) -> bool:
        return bool((curve := self.curve) and curves.rests_at_night(curve, self.evidence.utc_offset_s))

    @property
    def idle_share_by_night(self) -> float:
        return curves.idle_share_by_night(curve, self.evidence.utc_offset_s or 0) if (curve := self.curve) else 0

    @property
    def rounds_standby_to_zero(self) -> bool:
        curve = self.curve if self.meaning.number in OF_ENERGY else None
        return bool(curve and curves.rounds_standby_to_zero(curve, self.evidence.utc_offset_s or 0))

    @property
    def is_busy_at_night(self) -> bool:
        return bool((curve := self.curve) and curves.is_busy_at_night(curve))

    @property
    def is_sunny(self) -> bool:
        curve = self.curve
        if not curve or not curves.follows_the_sun(curve, self.evidence.utc_offset_s):
            return False
        return bool(np.abs(curve.sample_w).max() >= _LEAST_SOLAR_PEAK_W and (self.meaning.number or self.peak > 50))

    def runs_like_a_home(self, *, strictly: bool = False) -> bool:
        curve = self.curve
        if not curve or self.evidence.of_a_hub or (not self.meaning.unit and curve.mean_w > MOST_MEAN_W / 2):
            return False
        # A meter gives its power as means of a quarter hour or more. Anything quicker is as likely a plug.
        slow = curve.number in OF_ENERGY or curve.step_s >= 900
        if not strictly and curve.mean_w >= curves.LEAST_HOME_W and self.rounds_standby_to_zero:
            return slow
        return slow and curves.runs_like_a_home(curve, strictly=strictly)

    def _curve(self, number: Number, scale: float) -> Curve:
        if (number, scale) not in self._curves:
            at_ms, values = self.evidence.at_ms, self.evidence.values
            if number is Number.COUNTER or at_ms is None or values is None:
                at_ms, values = self.known_at_ms, self.known
            self._curves[number, scale] = Curve(at_ms, values, number, scale, self.evidence.of_a_hub)
        return self._curves[number, scale]


def curves_of(cases: list[Case]) -> list[Curve]:
    return [curve for case in cases if (curve := case.curve)]


def claiming(cases: list[Case], *claims: Claim) -> list[Case]:
    return [case for case in cases if case.claim in claims]


def having(cases: list[Case], role: Role, *flows: Flow) -> list[Case]:
    return [case for case in cases if case.has(role, *flows)]


def imports(cases: list[Case]) -> list[Case]:
    return having(cases, Role.GRID, Flow.DRAWS, Flow.BOTH)


def alike(first: list[Case], second: list[Case]) -> bool:
    ours, theirs = curves_of(first), curves_of(second)
    return bool(ours and theirs) and abs(curves.mean_ratio(ours, theirs) - 1) < 0.03


def gives_way(cases: list[Case], to: Case) -> bool | None:
    found = {curves.gives_way(curve, other) for curve in curves_of(cases) for other in curves_of([to])}
    return True if True in found else False if False in found else None
