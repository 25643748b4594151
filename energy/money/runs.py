"""What each run of an appliance cost."""

from collections.abc import Sequence

import numpy as np

from energy.detection.runs import Run
from energy.money.accrual import drawn_with_flags
from energy.money.charges import Priced
from energy.money.prices import Prices
from energy.series.spans import Spans, all_edges


def run_costs(prices: Prices, appliance_id: int, runs: Sequence[Run]) -> list[float | None]:
    """Price each run's energy as it was used. None where any of it has no price."""
    if not (prices.terms and runs):
        return [None] * len(runs)
    spans = Spans.of((run.start_s, run.end_s) for run in runs)
    changes, _ = prices.between(int(spans.start[0]), int(spans.end[-1]))
    bounds = np.array([(run.start_s, run.end_s) for run in runs])
    edges = all_edges(changes, bounds)
    energy_wh, per_kwh = drawn_with_flags(appliance_id, spans)[0].between(edges), prices.at(edges)[0]
    costs = []
    for run, (first, after) in zip(runs, edges.searchsorted(bounds), strict=True):
        shares = energy_wh[first:after] if energy_wh[first:after].any() else np.diff(edges[first : after + 1])
        costs.append(Priced(run.energy_wh * shares / shares.sum(), per_kwh[first:after]).cost)
    return costs
