"""The evaluation's headline and tables, in Markdown."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from statistics import median

from energy.alerts.wording import duration
from energy.evaluation.alerts.faults import FAULTS
from energy.evaluation.alerts.leaving_out import baseline_rule_for, margin_for, missed, needless
from energy.evaluation.alerts.trials import MARGINS, MONTH_DAYS, HomeTrials, Outcome, Score
from energy.evaluation.markdown import table

_FIGURES = ("Faults", "As one alert", "Other alerts", "A home-month")


def report(homes: Sequence[HomeTrials], devices: HomeTrials) -> Iterator[str]:
    others = {home: [each for each in homes if each is not home] for home in homes}
    margins = {home: margin_for(others[home]) for home in homes}
    scores = {home: [trial.by_margin[margins[home]] for trial in home.trials] for home in homes}
    pooled, months = [score for home in homes for score in scores[home]], sum(home.months for home in homes)
    _, found, _, rate = _figures(pooled, months)
    yield f"{found} at {rate} other alerts a home-month, in {len(homes)} homes, each left out in turn"

    yield from table(
        ("Home left out", "Appliances", "Months", "Margin", *_FIGURES),
        (
            [
                home.name,
                str(len(home.trials)),
                f"{home.months:.1f}",
                f"{margins[home]:g}",
                *_figures(scores[home], home.months),
            ]
            for home in homes
        ),
    )
    trials = [trial for home in homes for trial in home.trials]
    rules = [(trial, baseline_rule_for(trial.kind, others[home])) for home in homes for trial in home.trials]
    baseline = sum(t.baseline_missed[rule] for t, rule in rules), sum(t.baseline_others[rule] for t, rule in rules)
    yield from table(
        ("All homes", *_FIGURES),
        [
            ["Wattward, each home left out", *_figures(pooled, months)],
            ["Wattward as shipped", *_figures([trial.by_margin[MARGINS[0]] for trial in trials], months)],
            ["The same, faults and all in one upload", *_figures([trial.uploaded for trial in trials], months)],
            ["A fixed power and time for each kind", *_cells(len(_outcomes(pooled)), *baseline, months)],
        ],
    )
    apart = [trial.by_margin[MARGINS[0]] for trial in devices.trials]
    yield from table(
        ("Fault", "In homes", "As one alert", "Median delay", f"In {devices.name}", "As one alert"),
        ([fault.capitalize(), *_of_fault(fault, pooled), *_of_fault(fault, apart)[:2]] for fault in FAULTS),
    )
    device_months = sum(trial.days for trial in devices.trials) / MONTH_DAYS
    faults, found, alerts, rate = _figures(apart, device_months)
    yield (
        f"{devices.name}, {len(apart)} devices: {found} of {faults} faults as one alert, "
        f"and {alerts} other alerts, {rate} an appliance-month."
    )
    rows = (row for home, each in (*scores.items(), (devices, apart)) for row in _untouched(home, each))
    yield from table(("Alert on untouched readings", "Kind", "Start, UTC", "Lasted", "Peak", "Energy"), rows)


def _figures(scores: Sequence[Score], months: float) -> list[str]:
    return _cells(len(_outcomes(scores)), sum(map(missed, scores)), sum(map(needless, scores)), months)


def _cells(faults: int, misses: int, alerts: int, months: float) -> list[str]:
    return [f"{faults:,}", f"{1 - misses / faults:.1%}" if faults else "", f"{alerts:,}", f"{alerts / months:.2f}"]


def _outcomes(scores: Sequence[Score]) -> list[Outcome]:
    return [outcome for score in scores for outcome in score.outcomes]


def _of_fault(fault: str, scores: Sequence[Score]) -> list[str]:
    outcomes = [outcome for outcome in _outcomes(scores) if outcome.fault == fault]
    delays_s = [outcome.delay_s for outcome in outcomes if outcome.delay_s is not None]
    share = f"{len(delays_s) / len(outcomes):.1%}" if outcomes else ""
    return [str(len(outcomes)), share, duration(median(delays_s)) if delays_s else ""]


def _untouched(home: HomeTrials, scores: Sequence[Score]) -> Iterator[list[str]]:
    for trial, score in zip(home.trials, scores, strict=True):
        for alert in score.others:
            start = f"{datetime.fromtimestamp(alert.start, UTC):%Y-%m-%d %H:%M}"
            amounts = duration(alert.duration_s), f"{alert.peak_w:.0f} W", f"{alert.energy_wh:.0f} Wh"
            yield [f"{home.name} {trial.name}", alert.kind, start, *amounts]
