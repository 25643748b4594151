"""The alert filters that the list page and the API share."""

from django.db.models import QuerySet
from django.utils import timezone
from django_filters import CharFilter, ChoiceFilter, FilterSet

from energy.alerts.models import Alert, AlertQuerySet
from households.times import parse_second

STATES = [("open", "Open"), ("ongoing", "Still going on"), ("snoozed", "Snoozed"), ("acknowledged", "Acknowledged")]


def _second(text: str) -> int:
    return parse_second(text, timezone.get_current_timezone())


class AlertFilter(FilterSet):
    kind = ChoiceFilter(choices=Alert.Kind.choices, empty_label="Any kind")
    appliance = CharFilter("channel__name", "iexact", label="Appliance")
    state = ChoiceFilter(choices=STATES, method="in_state", label="State", empty_label="Any state")
    to = CharFilter(method="starting_before", label="To")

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
