"""The alert filters that the list page and the API share."""

from django.db.models import Q, QuerySet
from django.utils import timezone
from django_filters import CharFilter, ChoiceFilter, FilterSet

from energy.alerts.models import Alert, AlertQuerySet
from households.models import Channel
from households.models.channels import MARK
from households.times import parse_second

STATES = [("open", "Open"), ("ongoing", "Still going on"), ("snoozed", "Snoozed"), ("acknowledged", "Acknowledged")]


def _second(text: str) -> int:
    return parse_second(text, timezone.get_current_timezone())


def filter_value(channel: Channel) -> str:
    """What `appliance` takes to match it: its exact name, marked if it is an estimate."""
    return channel.name + str(channel).removeprefix(channel.label)


class AlertFilter(FilterSet):
    kind = ChoiceFilter(choices=Alert.Kind.choices, empty_label="Any kind")
    appliance = CharFilter(
        method="of_appliance", label="Appliance", help_text=f"Its name. Add “{MARK}” for the estimate alone."
    )
    state = ChoiceFilter(choices=STATES, method="in_state", label="State", empty_label="Any state")
    to = CharFilter(method="starting_before", label="To")

    @property
    def backwards(self) -> bool:
        start, end = (self.form.cleaned_data.get(name) for name in ("from", "to"))
        return bool(start and end and _second(start) >= _second(end))

    def of_appliance(self, alerts: AlertQuerySet, name: str, text: str) -> QuerySet[Alert]:
        estimate = Q(channel__name__iexact=text.removesuffix(MARK), channel__appliance__estimate__gt="")
        return alerts.filter(Q(channel__name__iexact=text) | estimate)

    def in_state(self, alerts: AlertQuerySet, name: str, state: str) -> QuerySet[Alert]:
        now = timezone.now()
        return {
            "open": alerts.open(),
            "ongoing": alerts.filter(live_until_s__gt=now.timestamp()),
            "snoozed": alerts.filter(snoozed_until__gt=now),
            "acknowledged": alerts.exclude(acknowledged_at=None),
        }[state]

    def ending_after(self, alerts: AlertQuerySet, name: str, text: str) -> QuerySet[Alert]:
        return alerts.filter(end_s__gt=_second(text))

    def starting_before(self, alerts: AlertQuerySet, name: str, text: str) -> QuerySet[Alert]:
        return alerts.filter(start_s__lt=_second(text))


# A keyword cannot name an attribute.
AlertFilter.base_filters["from"] = CharFilter("end_s", method="ending_after", label="From")
AlertFilter.base_filters.move_to_end("to")
