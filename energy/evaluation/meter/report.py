"""The tables of docs/results/meter.md, in Markdown."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from energy.detection.meter.load import HOUR_S, Load
from energy.detection.meter.resting import always_on_w
from energy.detection.meter.windows import trailing_least
from energy.evaluation.markdown import table
from energy.evaluation.meter import homes, trials
from energy.evaluation.meter.homes import DEVELOPMENT, Home
from energy.evaluation.meter.trials import Outcome, Size, baseline, months, outcomes, target_size, wattward

_POWERS_W = 150, 300, 500, 1000, 2000
_HOURS = 4, 8, 16, 48


def report(datasets: Path, seed: int, repeats: int) -> Iterator[str]:
    hourly = homes.hourly(datasets)
    yield from _headline(hourly, seed, repeats)
    yield from _curve(hourly, seed, max(repeats // 3, 1))
    yield from _drift(hourly, seed, repeats)
    yield from _fast(homes.fast(datasets), seed, repeats)


def _headline(hourly: Sequence[Home], seed: int, repeats: int) -> Iterator[str]:
    detectors = wattward, baseline
    added = {home: [outcomes(home, each, target_size, seed, repeats) for each in detectors] for home in hourly}
    others = {home: [len(each(home.load)) / months(home.load) for each in detectors] for home in hourly}

    def row(name: str, group: Sequence[Home]) -> list[str]:
        cells = [name, str(sum(len(added[home][0]) for home in group))]
        for place in range(len(detectors)):
            once, at_all = np.mean([(_once(added[home][place]), _at_all(added[home][place])) for home in group], axis=0)
            cells.append(f"{once:.1%} ({at_all:.1%})")
            cells.append(f"{np.mean([others[home][place] for home in group]):.2f}")
        errors = np.abs([each.error for home in group for each in added[home][0] if each.alerts == 1])
        return [*cells, *(f"{error:.0%}" for error in np.quantile(errors, [0.5, 0.9]))]

    yield "## Added loads of 16 hours to 4 days, at 1 to 2 times the larger of 500 W and the recent mean"
    yield from table(
        (
            *("Home", "Loads", "Found as exactly one alert (at all)", "Other alerts a month"),
            *("Baseline: found", "Baseline: other alerts", "Error of the excess, median", "Nine in ten under"),
        ),
        [
            *(row(_named(home), [home]) for home in hourly),
            row("Mean of the checked homes", [home for home in hourly if home.name not in DEVELOPMENT]),
            row("Mean of all homes", hourly),
        ],
    )


def _curve(hourly: Sequence[Home], seed: int, repeats: int) -> Iterator[str]:
    def cell(size: Size) -> str:
        found = ([_once(outcomes(home, each, size, seed, repeats)) for home in hourly] for each in (wattward, baseline))
        return "{:.0%} ({:.0%})".format(*map(np.mean, found))

    yield "## Found as exactly one alert, by size: mean of all homes (baseline)"
    yield from table(
        ("Load", *(f"{hours} h" for hours in _HOURS)),
        [(f"{power_w:,} W", *(cell(_fixed(power_w, hours)) for hours in _HOURS)) for power_w in _POWERS_W],
    )


def _drift(hourly: Sequence[Home], seed: int, repeats: int) -> Iterator[str]:
    def a_year(load: Load) -> float:
        return 12 * len(trials.drift_dues(load)) / months(load)

    def row(home: Home) -> list[str]:
        found, level_w = trials.rises_found(home, seed, repeats), always_on_w(home.load, home.load.start) or 0
        flat = [trials.flattened(home.load, np.random.default_rng([seed, repeat])) for repeat in range(repeats)]
        yearly = np.mean(list(map(a_year, flat))), a_year(home.load)
        share = f"{sum(found)} of {len(found)}" if found else "never under 300 W"
        return [_named(home), f"{level_w:,.0f} W", share, *(f"{alerts:.1f}" for alerts in yearly)]

    yield "## Lasting rises of 40 W in an always-on load under 300 W"
    header = "Home", "Always on", "Found within a month", "Alerts a year, weeks shuffled", "Alerts a year, as it was"
    yield from table(header, map(row, hourly))


def _fast(fast: Sequence[Home], seed: int, repeats: int) -> Iterator[str]:
    def row(home: Home) -> list[str]:
        load, added = home.load, outcomes(home, wattward, _fixed(1000, 4), seed, repeats)
        most_w = np.nanmax(trailing_least(load.least_w, 10)) - (always_on_w(load, load.start) or 0)
        found = f"{sum(each.delay_s <= 3 * HOUR_S for each in added)} of {len(added)}"
        return [_named(home), f"{most_w:,.0f} W", found, f"{len(wattward(load)) / months(load):.2f}"]

    yield "## A steady 1 kW, from readings a minute apart or less"
    header = "Home", "Most that it ever holds for 2.5 h itself", "Due within 3 h", "Other alerts a month"
    yield from table(header, map(row, fast))


def _fixed(power_w: float, hours: float) -> Size:
    return lambda random, recent_w: (power_w, hours)


def _once(added: Sequence[Outcome]) -> float:
    return float(np.mean([each.alerts == 1 for each in added]))


def _at_all(added: Sequence[Outcome]) -> float:
    return float(np.mean([each.alerts > 0 for each in added]))


def _named(home: Home) -> str:
    return f"{home.name} (development)" if home.name in DEVELOPMENT else home.name
