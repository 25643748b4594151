"""Bringing a household's estimates up to date with its rollups.

Each day is first examined by the finders, which is the long part. Its estimates are then made from what they found and
what the home is believed to have. Both steps store a digest of their inputs with their results, so a crash or two
splits at once leave nothing that the next split does not mend.
"""

from collections.abc import Sequence

import numpy as np
from django.db import transaction

from energy.disaggregation.features import slot_means
from energy.disaggregation.targets import MARGIN_SLOTS, SLOT_S
from energy.history.models import Finding, SplitDay
from energy.history.split.alerts import judge_estimates
from energy.history.split.channels import lock, show_what_is_found
from energy.history.split.estimating import estimate, withdraw_days
from energy.history.split.finders import FINDERS
from energy.history.split.inputs import Inputs
from energy.history.split.use import MARGIN_S, unmeasured
from energy.series import store
from energy.series.codec import zstd
from energy.series.spans import DAY_S
from households.jobs import Progress
from households.models import Household

_STAGE = "Finding appliances in the meter's readings"


def split_days(household: Household, progress: Progress) -> None:
    inputs = Inputs(household)
    stored = dict(SplitDay.objects.filter(household=household).values_list("day", "examined"))
    wanted = {day: inputs.digest_of(day) for day in inputs.days}
    withdraw_days(household, sorted(stored.keys() - wanted.keys()))
    stale = [day for day in wanted if wanted[day] != stored.get(day)]
    for start, end in store.windows(stale):
        days = range(start // DAY_S, end // DAY_S)
        progress(0.7 * stale.index(days[0]) / len(stale), _STAGE)
        _examine(inputs, days, [wanted[day] for day in days])
    estimate(inputs, inputs.days, lambda share, _: progress(0.7 + 0.3 * share, _STAGE))
    show_what_is_found(household)
    judge_estimates(inputs)


def _examine(inputs: Inputs, days: range, digests: Sequence[str]) -> None:
    period = days.start * DAY_S - MARGIN_S, days.stop * DAY_S + MARGIN_S
    traces = store.traces([each.pk for each in inputs.channels], *period)
    rows, findings = [], []
    for day, examined in zip(days, digests, strict=True):
        use = unmeasured(inputs.channels, traces, day, inputs.daylight)
        rest_w = slot_means(use.rest_w)[MARGIN_SLOTS:-MARGIN_SLOTS].astype("<f4")
        known_s = SLOT_S * int(np.isfinite(rest_w).sum())
        row = SplitDay(household=inputs.household, day=day, examined=examined, known_s=known_s)
        row.rest_w = zstd.compress(rest_w.tobytes())
        rows.append(row)
        details: dict[str, bytes] = {}
        for finder in FINDERS if known_s else ():
            summary, details[finder.name] = finder.examine(use, details)
            findings.append(Finding(split_day=row, finder=finder.name, summary=summary, detail=details[finder.name]))
    with transaction.atomic():
        lock(inputs.household)
        SplitDay.objects.filter(household=inputs.household, day__in=days).delete()
        SplitDay.objects.bulk_create(rows)
        Finding.objects.bulk_create(findings)
