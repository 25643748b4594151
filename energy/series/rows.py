"""Plain rows. Building queries and model instances would cost more than all the rest of a live write."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

_STAND_IN = 31_207  # for the first key while a query is compiled: no query's constant, and it fits a small integer
_IDS_AT_ONCE = 32  # a query is compiled, and kept, for each number of ids


def select(query: Callable[..., QuerySet[Any, Any]], *keys: int) -> list[tuple[Any, ...]]:
    """The rows of a `values_list`, as the database gives them: JSON is still text.

    `query` is called only once, so it must put its keys into the query as they are, and depend on nothing else.
    """
    statement, parameters = _compiled(query, len(keys))
    with connection.cursor() as cursor:
        cursor.execute(statement, [constant if place is None else int(keys[place]) for place, constant in parameters])
        return cursor.fetchall()


def select_among(query: Callable[..., QuerySet[Any, Any]], ids: Iterable[int], *keys: int) -> list[tuple[Any, ...]]:
    """As `select`, for a query that takes any number of ids after its keys."""
    listed = list(ids)
    lots = (listed[first : first + _IDS_AT_ONCE] for first in range(0, len(listed), _IDS_AT_ONCE))
    return [row for lot in lots for row in select(query, *keys, *lot)]


@cache
def _compiled(query: Callable[..., QuerySet[Any, Any]], keys: int) -> tuple[str, list[tuple[int | None, Any]]]:
    places = {_STAND_IN + 101 * place: place for place in range(keys)}
    statement, parameters = query(*places).query.sql_with_params()
    assert set(places) <= set(parameters), "The query has changed or dropped a key."
    return statement, [(places.get(value), value) for value in parameters]


def insert(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    names, marks = ", ".join(map(connection.ops.quote_name, columns)), ", ".join(["%s"] * len(columns))
    _execute(f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({marks})", rows)


def update(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row ends with its primary key."""
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    _execute(f"UPDATE {model._meta.db_table} SET {changes} WHERE {model._meta.pk.column} = %s", rows)


def delete(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> int:
    """Delete those with these values, which nothing may refer to. Gives how many there were."""
    matching = " AND ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    return _execute(f"DELETE FROM {model._meta.db_table} WHERE {matching}", rows)


def _execute(statement: str, rows: Sequence[Sequence[Any]]) -> int:
    if not rows:
        return 0
    with connection.cursor() as cursor:
        cursor.executemany(statement, rows)
        return int(cursor.rowcount)
