"""Appliances and their thresholds."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from rest_framework import generics, serializers

from energy.history import profiles
from energy.history.configure import save_appliance
from energy.history.placement import choosing
from energy.history.refresh import refresh
from energy.history.split.naming import name_load
from households.access import Level
from households.api_schema import summaries
from households.kinds import Kind
from households.models import THRESHOLD_FIELDS, Appliance, Room
from households.names import LONGEST_NAME
from households.refusal import Refusal
from households.rest import HouseholdRoute
from households.roles import Role


class _OwnChannel(serializers.PrimaryKeyRelatedField[Appliance]):
    def get_queryset(self) -> QuerySet[Appliance]:
        return Appliance.objects.filter(household=getattr(self.context.get("view"), "household", None))


class ApplianceSerializer(serializers.ModelSerializer[Appliance]):
    """The four threshold fields are an admin's; null leaves one to be learned. `thresholds` are those in force."""

    room = serializers.CharField(max_length=LONGEST_NAME, allow_null=True, required=False)
    role = serializers.ChoiceField(
        [role.value for role in Role],
        allow_null=True,
        required=False,
        help_text="Null: not counted until one is chosen.",
    )
    part_of = _OwnChannel(allow_null=True, required=False, help_text="The id of the circuit that includes it.")
    estimated = serializers.BooleanField(read_only=True, help_text="Worked out from the meter, and not measured.")
    thresholds = serializers.SerializerMethodField()

    class Meta:
        model = Appliance
        fields = ["id", "name", "kind", "kind_guessed", "room", "needs_presence", "alert_source", "estimated"]
        fields += [*choosing.FIELDS, *THRESHOLD_FIELDS, "thresholds"]

    def get_thresholds(self, appliance: Appliance) -> dict[str, float | None]:
        return asdict(profiles.thresholds(appliance))


class _ApplianceRoute(HouseholdRoute):
    serializer_class: Any = ApplianceSerializer
    queryset: Any = Appliance.objects.none()
    write_level = Level.ADMIN

    def get_queryset(self) -> QuerySet[Appliance]:
        return Appliance.with_estimates.filter(household=self.household).select_related("room")


@summaries(get="List the appliances and meters")
class Appliances(_ApplianceRoute, generics.ListAPIView[Appliance]):
    pagination_class = None


@summaries(get="Read an appliance", put="Replace an appliance's settings", patch="Change an appliance's settings")
class OneAppliance(_ApplianceRoute, generics.RetrieveUpdateAPIView[Appliance]):
    """A change returns once the appliance's history is relabelled."""

    def perform_update(self, serializer: serializers.BaseSerializer[Appliance]) -> None:
        appliance, changes = serializer.instance, dict(serializer.validated_data)
        assert appliance is not None
        if appliance.estimated:
            return self._name(appliance, changes)
        by = f"the token {self.request.auth}" if self.request.auth else self.request.user.get_username()
        with transaction.atomic():
            if changes.get("room"):
                changes["room"] = Room.named(self.household, changes["room"])
            given = {name: changes.pop(name) for name in choosing.FIELDS if name in changes}
            # A client may send back all that it read, with only the kind or only the role changed.
            if changes.get("kind") == appliance.kind and given.get("role", appliance.role) != appliance.role:
                del changes["kind"]
            if placing := {name: value for name, value in given.items() if value != getattr(appliance, name)}:
                choosing.choose(appliance, placing, by=by)
            save_appliance(appliance, changes, by=by)
        refresh([appliance.pk])
        return None

    def _name(self, estimate: Appliance, changes: dict[str, Any]) -> None:
        changed = {field for field, value in changes.items() if value != getattr(estimate, field)}
        if not hasattr(estimate, "large_load") or changed - {"name", "kind"}:
            raise Refusal(f"{estimate} is worked out from the meter's readings, and has no settings.")
        if changed:
            name_load(estimate, changes.get("name", estimate.name), Kind(changes.get("kind", estimate.kind)))
