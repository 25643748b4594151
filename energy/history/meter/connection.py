"""Turning a main fuse and a contracted power into the limits of a household's meters."""

from django.db import transaction

from energy.history.configure import save_appliance
from energy.history.meter.marks import mark_from
from energy.history.models import Connection
from households.models import Appliance
from households.roles import Role


@transaction.atomic
def save_connection(connection: Connection, *, by: str) -> None:
    """The caller then refreshes the household."""
    connection.save()
    for meter in Appliance.objects.filter(household=connection.household_id, role=Role.GRID):
        if not meter.only_feeds:
            save_appliance(meter, {"active_max_w": _limit_w(connection, meter)}, by=by)
    mark_from(connection.household_id)


def _limit_w(connection: Connection, meter: Appliance) -> float | None:
    """A fuse limits each phase, and a contract all of them together."""
    phase_w = connection.fuse_a and connection.fuse_a * connection.volts
    if meter.phase:
        return phase_w
    limits_w = phase_w and phase_w * connection.phases, connection.contracted_kw and 1000 * connection.contracted_kw
    return min(filter(None, limits_w), default=None)
