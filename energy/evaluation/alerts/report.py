"""The evaluation's tables, in Markdown."""

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from statistics import median

from energy.evaluation.alerts.faults import FAULTS
from energy.evaluation.alerts.trials import Outcome, Score, Trial, alerts_day_by_day
from energy.evaluation.alerts.tuning import tuned_rules
from energy.evaluation.markdown import table

QUIET_ALERTS_PER_MONTH = 0.5


def report(trials: Sequence[Trial]) -> Iterator[str]:
    quiet, keen = tuned_rules(trials, QUIET_ALERTS_PER_MONTH), tuned_rules(trials, math.inf)
    detectors: dict[str, Callable[[Trial], Score]] = {
        "Wattward": lambda trial: trial.wattward,
        "Published rules and limits": lambda trial: trial.published,
        "Fixed threshold, tuned for recall": lambda trial: trial.held[keen[trial.part.appliance]],
        "Fixed threshold, tuned for quiet": lambda trial: trial.held[quiet[trial.part.appliance]],
    }
    for title, held_out in (("Development", False), ("Held out", True)):
        chosen = [trial for trial in trials if trial.part.held_out == held_out]
        if not chosen:
            continue
        months = sum(trial.months for trial in chosen)
        yield f"## {title}: {months:.1f} appliance-months"
        yield from table(
            ("Detector", "Found", "As exactly one alert", "Alerts on untouched data", "Per appliance-month"),
            (_totals(name, chosen, score_of, months) for name, score_of in detectors.items()),
        )
        yield from table(
            ("Fault", "Injected", "Wattward, one alert", "Median delay", "Published, found", "Fixed, found"),
            (_by_fault(fault, chosen, list(detectors.values())[:3]) for fault in FAULTS),
        )
        yield from table(("Alert on untouched data", "Kind", "Start, UTC", "Lasted", "Peak", "Limit"), _left(chosen))
        stuck = [trial.stuck for trial in chosen if trial.stuck]
        found = [outcome.found_once for score in stuck for outcome in score.outcomes]
        flags = sum(score.untouched for score in stuck)
        yield f"Stuck presence sensors: {sum(found)} of {len(found)} flagged once; {flags} flags on untouched presence."
        if held_out:
            count = alerts_day_by_day([trial.part for trial in trials])
            yield f"Judging each day by the days before it alone: {count} alerts, {count / months:.2f} a month."


def _totals(name: str, trials: Sequence[Trial], score_of: Callable[[Trial], Score], months: float) -> list[str]:
    outcomes = [outcome for trial in trials for outcome in score_of(trial).outcomes]
    untouched = sum(score_of(trial).untouched for trial in trials if not trial.part.stand_in)
    found, once = _share([o.found for o in outcomes]), _share([o.found_once for o in outcomes])
    return [name, found, once, f"{untouched:,}", f"{untouched / months:,.2f}"]


def _by_fault(fault: str, trials: Sequence[Trial], detectors: Sequence[Callable[[Trial], Score]]) -> list[str]:
    def outcomes(score_of: Callable[[Trial], Score]) -> list[Outcome]:
        return [outcome for trial in trials for outcome in score_of(trial).outcomes if outcome.fault == fault]

    ours, *baselines = map(outcomes, detectors)
    delays_s = [outcome.delay_s for outcome in ours if outcome.delay_s is not None]
    return [
        fault.capitalize(),
        str(len(ours)),
        _share([outcome.found_once for outcome in ours]),
        _duration(median(delays_s)) if delays_s else "",
        *(_share([outcome.found for outcome in baseline]) for baseline in baselines),
    ]


def _left(trials: Sequence[Trial]) -> Iterator[list[str]]:
    for trial in trials:
        for episode in trial.remaining:
            unit = "W" if episode.kind == "overload" else "min"
            yield [
                trial.part.appliance,
                episode.kind,
                f"{datetime.fromtimestamp(episode.start, UTC):%Y-%m-%d %H:%M}",
                _duration(episode.duration_s),
                f"{episode.peak_w:.0f} W",
                "" if episode.limit is None else f"{episode.limit:.0f} {unit}",
            ]


def _share(successes: Sequence[bool]) -> str:
    return f"{sum(successes) / len(successes):.1%}" if successes else ""


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
