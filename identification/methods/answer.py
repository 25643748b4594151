"""From a file's bytes to what was plugged in. Pages, the API and commands need nothing else for that.

    identifier = Identifier("wattward", taught_loads, taught_labels)    # once a batch
    for member in archive.members(path_or_bytes, name):
        found = examine(member.read(), member.name, Hints(rate_hz=6400))    # either may raise a Refusal
        entry = identifier.answer(found).entry(member.name)

To teach, keep `found.load` (`waveform.stored.pack`) with its label. For figures, see `waveform.plots`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from households.refusal import Refusal
from identification.methods import DEFAULT, METHODS
from identification.methods.builtin import load_model
from identification.methods.likeness import Taught
from identification.methods.verdict import Verdict, default_verdict, library_verdict
from identification.waveform.cleaning import NO_HINTS, Hints, clean
from identification.waveform.formats import read_recording
from identification.waveform.load import Load
from identification.waveform.signature import signature
from identification.waveform.survey import Survey, survey


def examine(data: bytes, name: str = "", hints: Hints = NO_HINTS) -> Survey:
    """Read, correct and survey one capture. A `Question` names the hint that it lacks."""
    return survey(clean(read_recording(data, name), hints))


@dataclass(frozen=True, eq=False)
class Answer:
    """`event_verdicts` go with `survey.events`, in order."""

    survey: Survey
    verdict: Verdict
    event_verdicts: tuple[Verdict, ...]

    def entry(self, file: str) -> dict[str, Any]:
        """This capture's entry in `identify --json`."""
        return {
            "file": file,
            "label": self.verdict.label,
            "confidence": round(self.verdict.confidence, 3),
            "family": self.verdict.family,
            "family_confidence": self.verdict.family_confidence and round(self.verdict.family_confidence, 3),
            "doubt": self.verdict.doubt,
            "power_w": round(self.survey.load.power_w, 1),
            "candidates": [{"label": label, "confidence": round(share, 3)} for label, share in self.verdict.candidates],
            "events": [
                {
                    "at_s": round(event.at_s, 3),
                    "direction": event.direction,
                    "label": verdict.label,
                    "family": verdict.family,
                    "power_w": round(event.load.power_w, 1),
                }
                for event, verdict in zip(self.survey.events, self.event_verdicts, strict=True)
            ],
            "taught": self.verdict.taught,
            "corrections": list(self.survey.capture.corrections),
        }


class Identifier:
    """A method that has learnt a household's library. Only the default method can do with an empty one."""

    def __init__(self, method: str = DEFAULT, loads: Sequence[Load] = (), labels: Sequence[str] = ()) -> None:
        if method not in METHODS:
            raise Refusal(f"There is no method called {method}. Choose from {', '.join(METHODS)}.")
        self._taught = Taught.of(loads, labels) if method == DEFAULT and len(loads) else None
        self._published = None if method == DEFAULT else METHODS[method].create().fit(loads, labels)

    def answer(self, found: Survey) -> Answer:
        verdicts = {load: self.verdict(load) for load in {found.load, *(event.load for event in found.events)}}
        return Answer(found, verdicts[found.load], tuple(verdicts[event.load] for event in found.events))

    def verdict(self, load: Load) -> Verdict:
        if self._published is not None:
            shares = self._published.predict_proba([load])[0]
            return library_verdict(load_model(), _by_label(self._published.classes_, shares))
        taught = {}
        if self._taught:
            shares, known = self._taught.match(load)
            taught = _by_label(self._taught.labels, shares * known)
        return default_verdict(load_model(), signature(load), taught)


def _by_label(labels: np.ndarray, shares: np.ndarray) -> dict[str, float]:
    return dict(zip(labels.tolist(), shares.tolist(), strict=True))
