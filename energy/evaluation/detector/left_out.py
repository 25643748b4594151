"""The shipped CNN, the glitch filter and the rules on every plug of one home."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np

from energy.detection.cnn.detector import shipped
from energy.detection.cnn.glitches import corrupted, repaired
from energy.detection.cnn.injection import injected
from energy.detection.cnn.labelling import label
from energy.detection.cnn.scores import Confusion
from energy.detection.learning import learn
from energy.evaluation.detector import faults
from energy.evaluation.detector.homes import plugs, signal_of
from energy.series.spans import DAY_S

LEARNING_DAYS, TESTED_DAYS = 14, 14
_FAULTS = {
    "dropouts and flips": corrupted,
    "stuck values": faults.stuck,
    "spikes": faults.spiked,
    "noise": faults.noisy,
}


def left_out(datasets: Path, home: str) -> Iterator[str]:
    scores: dict[str, list[list[Confusion]]] = defaultdict(list)
    rng, tested_from = np.random.default_rng(0), LEARNING_DAYS * DAY_S
    for plug in plugs(datasets, home, LEARNING_DAYS + TESTED_DAYS):
        limits = learn(plug.between(0, tested_from).days(), plug.kind).thresholds
        recorded = signal_of(plug.between(tested_from, plug.power.end))
        if not recorded.known.any():
            continue
        eventful = injected(recorded, limits, rng)
        truths = {clean: clean.rule_labels(limits) for clean in (recorded, eventful)}
        inputs = {"as recorded": (recorded, recorded), "injected": (eventful, eventful)}
        inputs |= {f"injected, {name}": (eventful, fault(eventful, limits, rng)) for name, fault in _FAULTS.items()}
        for name, (clean, seen) in inputs.items():
            answers = label(shipped(), seen, limits), repaired(seen, limits).rule_labels(limits)
            scores[name].append([Confusion.of(truths[clean], each) for each in (*answers, seen.rule_labels(limits))])

    yield "| Input | Macro-F1 | Of the worst plug | Wrong seconds | The filter's | The rules' |"
    yield "|---|--:|--:|--:|--:|--:|"
    for name, of_plugs in scores.items():
        pooled = [reduce(add, of_method) for of_method in zip(*of_plugs, strict=True)]
        errors = " | ".join(f"{each.errors:,}" for each in pooled)
        yield f"| {name} | {pooled[0].macro_f1:.4f} | {min(cnn.macro_f1 for cnn, *_ in of_plugs):.4f} | {errors} |"
    yield ""
    yield (
        f"The shipped CNN on {len(of_plugs)} plugs of {home}: {pooled[0].total:,} seconds of {TESTED_DAYS} days, with "
        f"thresholds learned from the {LEARNING_DAYS} days before, against the rules' labels of the sound input."
    )
