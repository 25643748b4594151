"""Removing visitors' demos. It stays in the worker's memory, so it is apart from the code that simulates them."""

from datetime import timedelta

from django.utils import timezone

from households.models import Household
from households.models.people import DEMO_PREFIX

_KEPT_FOR = timedelta(days=1)


def remove_old() -> None:
    old = Household.objects.filter(slug__startswith=DEMO_PREFIX, created_at__lt=timezone.now() - _KEPT_FOR)
    for household in old:
        household.delete()
