"""The ways that a message can travel. A new one is a `Medium`, and a line in an `AppConfig`'s `media`."""

from functools import cache

from django.utils.module_loading import import_string

from energy.notifications.media.medium import Medium
from households.jobs import declared


@cache
def media() -> dict[str, Medium]:
    return {name: import_string(path)() for name, path in declared("media").items()}
