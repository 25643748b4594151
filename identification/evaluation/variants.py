"""What is scored for each method: the variants that run on every set, and the rest of its paper's ablation."""

from typing import Any

import numpy as np

from identification.methods.steady_features import FEATURES, FREQUENCY_FEATURES, TIME_FEATURES
from identification.methods.trajectory_knn import VARIANTS

Variants = dict[str, dict[str, Any]]

_PLAIN_ELM = {"select": False, "evolve": False}
_RANDOM_FEATURES = tuple(np.random.default_rng(0).choice(FEATURES, 15, replace=False).tolist())

EVERYWHERE: dict[str, Variants] = {
    "gaf": {"image alone": {"use_power": False}},
    "svm-gmm": {"without the mixtures": {"mixtures": False}},
}
ABLATIONS: dict[str, Variants] = {
    "knn": {name: parameters for name, parameters in VARIANTS.items() if not all(parameters.values())},
    "gaf": {
        "image alone, GASF": {"use_power": False, "field": "gasf"},
        **{f"as published, single cycles: {count}": {"use_power": False, "cycles": count} for count in (1, 2, 5, 10)},
    },
    "elm": {
        "without the GA": {"evolve": False},
        "without selection": {"select": False},
        "with neither": _PLAIN_ELM,
        "with neither, 16 time features": _PLAIN_ELM | {"features": TIME_FEATURES},
        "with neither, 13 frequency features": _PLAIN_ELM | {"features": FREQUENCY_FEATURES},
        "with neither, 15 random features": _PLAIN_ELM | {"features": _RANDOM_FEATURES},
    },
}


def variants(method: str, *, ablation: bool) -> Variants:
    """Parameters by the table's name for them, the method as it ships first."""
    others = EVERYWHERE.get(method, {}) | (ABLATIONS.get(method, {}) if ablation else {})
    return {f"**{method}**": {}} | {f"{method}, {name}": parameters for name, parameters in others.items()}
