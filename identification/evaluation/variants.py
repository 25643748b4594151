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
        "as published, 1 cycle": {"use_power": False, "cycles": 1},
        "as published, 2 cycles": {"use_power": False, "cycles": 2},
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
SLOW_ABLATIONS: dict[str, Variants] = {
    "gaf": {f"as published, {count} cycles": {"use_power": False, "cycles": count} for count in (5, 10)},
}
DEPTHS = {"none": [], "quick": [ABLATIONS], "all": [ABLATIONS, SLOW_ABLATIONS]}


def variants(method: str, ablations: str) -> Variants:
    """Parameters by the table's name for them, the method as it ships first."""
    others = [variant for table in (EVERYWHERE, *DEPTHS[ablations]) for variant in table.get(method, {}).items()]
    return {f"**{method}**": {}} | {f"{method}, {name}": parameters for name, parameters in others}
