"""The fixed-threshold baseline gets the best rule for each appliance that the development data can show."""

from collections.abc import Sequence

from energy.evaluation.alerts.detectors import HeldRule
from energy.evaluation.alerts.trials import MONTH_DAYS, Trial


def tuned_rules(trials: Sequence[Trial], alerts_per_month: float) -> dict[str, HeldRule]:
    """For each appliance, the rule that finds most faults within this many needless alerts; then the quietest."""
    return {trial.part.appliance: _best(trial, alerts_per_month) for trial in trials if not trial.part.held_out}


def _best(trial: Trial, alerts_per_month: float) -> HeldRule:
    allowed = alerts_per_month * len(trial.part.recording.days()) / MONTH_DAYS

    def merit(rule: HeldRule) -> tuple[float, int, int, int]:
        score = trial.held[rule]
        found, once = sum(o.found for o in score.outcomes), sum(o.found_once for o in score.outcomes)
        return min(allowed - score.untouched, 0), found, -score.untouched, once

    return max(trial.held, key=merit)
