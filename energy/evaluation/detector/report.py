"""The detector's tables, each line as soon as it is measured."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from energy.detection.cnn.detector import shipped
from energy.detection.cnn.glitches import corrupted, repaired
from energy.detection.cnn.injection import injected
from energy.detection.cnn.inputs import Scale
from energy.detection.cnn.labelling import label
from energy.detection.cnn.scores import Confusion
from energy.detection.cnn.training import SCHEDULE, train
from energy.evaluation.detector import tables
from energy.evaluation.detector.classifiers import FOLDS, cross_validated, held_out
from energy.evaluation.detector.left_out import left_out

HIMEUR_TRAINED_SHARE = 0.7


def report(datasets: Path, parts: Sequence[str], development: bool) -> Iterator[str]:
    later_month = "2012-07" if development else "2012-08"
    months = tables.eco_months(datasets, later_month) if {"eco", "later-days"} & set(parts) else []
    if {"himeur", "eco"} & set(parts):
        yield f"| Data | Classifier | {FOLDS}-fold accuracy | Macro-F1 | By time: accuracy | Macro-F1 |"
        yield "|---|---|--:|--:|--:|--:|"
        if "himeur" in parts:
            yield from _himeur(datasets)
        if "eco" in parts:
            yield from _eco(months)
        yield ""
    if "himeur" in parts:
        yield (
            "Himeur's tables are as published, with nothing injected. "
            f"By time, their first {HIMEUR_TRAINED_SHARE:.0%} of rows train and the rest test."
        )
    if "eco" in parts:
        yield (
            f"ECO gives at most {tables.MOST_OF_A_LABEL:,} seconds of each label a month, with an absence and an "
            f"overload injected for each day. The folds are of {tables.TRAINING_MONTH}; by time, {later_month} tests."
        )
    if "later-days" in parts:
        yield ""
        yield from _later_days(months, later_month)
    if "left-out" in parts:
        yield ""
        yield from left_out(datasets, "eco-1" if development else "eco-4")


def _himeur(datasets: Path) -> Iterator[str]:
    for name in ("DRED", "QUD"):
        table = tables.himeur(datasets, name)
        rows = np.arange(len(table.labels))
        by_time = held_out(table, *np.split(rows, [round(HIMEUR_TRAINED_SHARE * len(rows))]))
        yield from _comparison(f"Himeur {name}", cross_validated(table, rows), by_time)


def _eco(appliances: list[tables.Months]) -> Iterator[str]:
    for months in appliances:
        table, earlier = tables.sampled(months)
        first, second = np.split(np.arange(len(table.labels)), [earlier])
        yield from _comparison(f"ECO {months.name}", cross_validated(table, first), held_out(table, first, second))


def _comparison(data: str, folded: dict[str, Confusion], by_time: dict[str, Confusion]) -> Iterator[str]:
    for name in folded:
        cells = (f"{split[name].accuracy:.2%} | {split[name].macro_f1:.4f}" for split in (folded, by_time))
        yield f"| {data} | {name} | {' | '.join(cells)} |"


def _later_days(appliances: list[tables.Months], later_month: str) -> Iterator[str]:
    yield "| Appliance | Input | Macro-F1 | Wrong seconds | The shipped CNN's | The filter's | The rules' |"
    yield "|---|---|--:|--:|--:|--:|--:|"
    for months in appliances:
        limits, rng = months.limits, np.random.default_rng(2)
        detector, _ = train([(months.earlier, limits)], Scale.of(months.earlier.power_w, limits), SCHEDULE)
        eventful = injected(months.later, limits, rng)
        inputs = {
            "as recorded": (months.later, months.later),
            "injected": (eventful, eventful),
            "injected, corrupted": (eventful, corrupted(eventful, limits, rng)),
        }
        for name, (clean, seen) in inputs.items():
            truth = clean.rule_labels(limits)
            answers = [label(network, seen, limits) for network in (detector, shipped())]
            answers += [signal.rule_labels(limits) for signal in (repaired(seen, limits), seen)]
            scores = [Confusion.of(truth, each) for each in answers]
            errors = " | ".join(f"{score.errors:,}" for score in scores)
            yield f"| {months.name} | {name} | {scores[0].macro_f1:.4f} | {errors} |"
    yield ""
    yield (
        f"Its own model, trained on {tables.TRAINING_MONTH} and tested on every known second of {later_month}, "
        "against the rules' labels of the uncorrupted input. Injected: an absence and an overload for each day."
    )
