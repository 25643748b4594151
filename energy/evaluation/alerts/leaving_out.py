"""Each detector's settings for one home, chosen on the other homes alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from energy.evaluation.alerts.trials import MARGINS, HomeTrials, Score, Trial
from households.kinds import Kind

# The goal, which is also the rate at which a missed fault is traded against another alert.
MISSED_SHARE, ALERTS_PER_MONTH = 0.02, 1


def margin_for(others: Sequence[HomeTrials]) -> float:
    def cost(margin: float) -> float:
        scores = [trial.by_margin[margin] for trial in _trials(others)]
        return float(_cost(others, sum(map(missed, scores)), sum(map(needless, scores))))

    return min(MARGINS, key=cost)


def baseline_rule_for(kind: Kind, others: Sequence[HomeTrials]) -> tuple[np.intp, ...]:
    """The index of the best rule for this kind, or for all kinds if the other homes have none like it."""
    trials = [trial for trial in _trials(others) if trial.kind is kind] or _trials(others)
    costs = _cost(others, sum(each.baseline_missed for each in trials), sum(each.baseline_others for each in trials))
    return np.unravel_index(costs.argmin(), costs.shape)


def missed(score: Score) -> int:
    return sum(outcome.delay_s is None for outcome in score.outcomes)


def needless(score: Score) -> int:
    """Its alerts on untouched readings. Use during an absence that the residents reported is a right alert."""
    return sum(alert.kind != "vacancy" for alert in score.others)


def _cost(homes: Sequence[HomeTrials], missed: Any, alerts: Any) -> Any:
    faults = sum(len(trial.by_margin[MARGINS[0]].outcomes) for trial in _trials(homes))
    return missed / faults / MISSED_SHARE + alerts / sum(home.months for home in homes) / ALERTS_PER_MONTH


def _trials(homes: Sequence[HomeTrials]) -> list[Trial]:
    return [trial for home in homes for trial in home.trials]
