"""Noting what arrived and was not stored, for the Connect page. A hub sends hundreds of such entities all day."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet

from energy.live.models import Unused
from energy.series.spans import DAY_S
from households.models import Household

MOST_KEPT = 500
_KEPT_S = 7 * DAY_S
_NOTE_EVERY_S = 3600
_LONGEST_NAME = 200
_MOST_REMEMBERED = 200_000

_noted_s: dict[int, int] = {}  # when this process last noted each, by a hash of its household, name and reason


def note(household: Household, reasons: Mapping[str, str], now_s: int) -> None:
    """Writes to the database only for what this process has not noted lately."""
    keys = {name: hash((household.pk, household.created_at, name, why)) for name, why in reasons.items()}
    new = {name: key for name, key in keys.items() if now_s - _noted_s.get(key, 0) >= _NOTE_EVERY_S}
    if not new:
        return
    shown = {_shown(name): reasons[name] for name in list(new)[:MOST_KEPT]}
    rows = [Unused(household=household, name=name, why=why, seen_s=now_s) for name, why in sorted(shown.items())]
    with transaction.atomic():
        Unused.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["household", "name"], update_fields=["why", "seen_s"]
        )
        kept = recent(household, now_s).order_by("-seen_s", "pk").values("pk")[:MOST_KEPT]
        household.unused.exclude(pk__in=kept).delete()
    if len(_noted_s) > _MOST_REMEMBERED:
        _noted_s.clear()
    _noted_s.update(dict.fromkeys(new.values(), now_s))


def recent(household: Household, now_s: int) -> QuerySet[Unused]:
    return household.unused.filter(seen_s__gt=now_s - _KEPT_S)


def _shown(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name[:_LONGEST_NAME])
