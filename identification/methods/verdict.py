"""From confidences to what may be said: a name, only a family, or "not sure" with its reason."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from identification.methods.builtin import KindModel
from identification.methods.families import FAMILIES
from identification.waveform.cleaning import LEAST_POWER_FACTOR

SURE_OF_TAUGHT = 0.5
CANDIDATES = 5
_LIKE_NOTHING = 0.05


@dataclass(frozen=True)
class Verdict:
    """`taught` means that `label` is one of the household's own, not merely of that kind.

    Where no `label` is sure, a `family` may be, and `doubt` tells a resident why there is no label.
    """

    label: str | None
    candidates: tuple[tuple[str, float], ...]
    taught: bool = False
    family: str | None = None
    family_confidence: float | None = None
    doubt: str | None = None

    @property
    def confidence(self) -> float:
        return self.candidates[0][1]


def library_verdict(model: KindModel, taught: Mapping[str, float]) -> Verdict:
    """Judge the answer of a method that only chooses among the library's names."""
    candidates = _ranked(taught, dict.fromkeys(model.kinds.tolist(), 0.0))
    best, confidence = candidates[0]
    if confidence > SURE_OF_TAUGHT:
        return Verdict(best, candidates, taught=True)
    return Verdict(None, candidates, doubt=f"No name in the library reaches over {SURE_OF_TAUGHT:.0%}.")


def default_verdict(model: KindModel, signature: np.ndarray, taught: Mapping[str, float] | None = None) -> Verdict:
    """Judge a load by its taught names' confidences, leaving the rest of the chance to the built-in model."""
    taught, found = taught or {}, model.confidences(signature[None])
    kinds = found.kinds[0] * max(0, 1 - sum(taught.values()))
    candidates = _ranked(taught, dict(zip(model.kinds.tolist(), kinds.tolist(), strict=True)))
    best, confidence = candidates[0]
    if taught.get(best, 0) > SURE_OF_TAUGHT:
        return Verdict(best, candidates, taught=True)
    if signature[0] < LEAST_POWER_FACTOR * np.hypot(*signature[:2]):
        doubt = (
            "It draws almost no real power, so the capture cannot show which way round the current probe was. "
            "Teach it, and keep the probe the same way round."
        )
        return Verdict(None, candidates, doubt=doubt)
    bar = dict(zip(model.kinds.tolist(), found.kind_bars[0].tolist(), strict=True)).get(best.casefold())
    if bar and confidence >= bar:
        return Verdict(best, candidates)
    doubt = _doubt(best, confidence, bar, taught.get(best))
    family_confidence, family = max(zip(found.families[0].tolist(), FAMILIES, strict=True))
    if family_confidence >= found.family_bar[0]:
        return Verdict(None, candidates, family=family, family_confidence=family_confidence, doubt=doubt)
    return Verdict(None, candidates, doubt=doubt)


def _doubt(best: str, confidence: float, bar: float | None, as_taught: float | None) -> str:
    """Why the first candidate is not named. It has a `bar` if it is a kind, and a share `as_taught` if it is taught."""
    if confidence < _LIKE_NOTHING:
        return "It is like none of the kinds that Wattward knows, and nothing that you have taught."
    closest = f"The closest is {best}, at {confidence:.0%}."
    named = f"An appliance that you have taught is named from {SURE_OF_TAUGHT:.0%}."
    if bar is None:
        return f"{closest} {named}"
    if as_taught is not None:
        return f"{closest} That counts any {best}, and yours has only {as_taught:.0%}. {named}"
    when = f"from {bar:.0%}, or from {SURE_OF_TAUGHT:.0%} once" if bar < 1 else "once"
    return f"{closest} Other appliances look like that kind, so it is named only {when} you have taught yours."


def _ranked(taught: Mapping[str, float], kinds: Mapping[str, float]) -> tuple[tuple[str, float], ...]:
    """The likeliest names, at least three. A taught name and the kind that is spelt the same are one."""
    spelling = {label.casefold(): label for label in taught}
    confidences = defaultdict(float, taught)
    for kind, confidence in kinds.items():
        confidences[spelling.get(kind, kind)] += confidence
    ranked = sorted(confidences.items(), key=lambda candidate: -candidate[1])
    return tuple(ranked[: max(3, sum(share >= 0.0005 for _, share in ranked[:CANDIDATES]))])
