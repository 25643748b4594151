"""What residents say of estimates. Each takes effect at once, outlives rebuilding, and can be undone."""

from django.db import transaction

from energy.alerts.reconcile import withdraw
from energy.history.meter.marks import mark_from
from energy.history.models import RejectedRun, SplitDay, SplitState
from energy.history.runs import runs_of
from energy.history.split.channels import lock, show_what_is_found
from energy.history.split.marks import mark_split
from energy.history.split.version import version
from energy.series import store
from energy.series.spans import Spans
from households.models import Appliance
from households.refusal import Refusal


def deny(channel: Appliance) -> None:
    """The home has none. It is still estimated, out of sight, so that undoing this needs no work."""
    with transaction.atomic():
        lock(channel.household)
        Appliance.estimates.filter(pk=channel.pk).update(estimate=Appliance.Estimate.DENIED)
        if alerts := list(channel.alerts.all()):
            withdraw(alerts, channel)
            mark_from(channel.household_id)  # the meter's own may have given way to these
        mark_split(channel.household_id)


def undo_denial(channel: Appliance) -> None:
    with transaction.atomic():
        Appliance.estimates.filter(pk=channel.pk).update(estimate=Appliance.Estimate.UNSEEN)
        show_what_is_found(channel.household)
        SplitDay.objects.filter(household=channel.household).update(judged=False)
        mark_split(channel.household_id)


def reject(channel: Appliance, at_s: int) -> RejectedRun:
    """The run that was under way at this second was something else."""
    run = next(iter(runs_of(channel, at_s, at_s + 1)), None)
    if run is None:
        raise Refusal(f"{channel} has no run at that time. It may have been rejected already.")
    rejected, _ = RejectedRun.objects.get_or_create(appliance=channel, start_s=run.start_s, end_s=run.end_s)
    _estimate_again(rejected)
    return rejected


def undo_rejection(rejected: RejectedRun) -> None:
    rejected.delete()
    _estimate_again(rejected)


def _estimate_again(rejected: RejectedRun) -> None:
    # The finders are slow to import, and no page needs them otherwise.
    from energy.history.split.estimating import estimate
    from energy.history.split.inputs import Inputs

    household = rejected.appliance.household
    # Another version's findings cannot be read. The split that replaces them takes this decision up.
    if SplitState.objects.filter(pk=household.pk, version=version()).exists():
        estimate(Inputs(household), store.days_in(Spans.of([(rejected.start_s, rejected.end_s)])))
    mark_split(household.pk)  # a split under way may have read the decisions before this one
