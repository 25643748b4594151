"""Plain rows. Building queries and model instances would cost more than all the rest of a live write."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet


def select(query: Callable[..., QuerySet[Any, Any]], *keys: int) -> list[tuple[Any, ...]]:
    """The rows of a `values_list` whose parameters are `keys`, as the database gives them: JSON is still text."""
    with connection.cursor() as cursor:
        cursor.execute(_statement(query, len(keys)), keys)
        return cursor.fetchall()


@cache
def _statement(query: Callable[..., QuerySet[Any, Any]], keys: int) -> str:
    statement, parameters = query(*range(keys)).query.sql_with_params()
    assert parameters == tuple(range(keys)), "The query must use each key once, in order, and no other value."
    return statement


def insert(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    names, marks = ", ".join(map(connection.ops.quote_name, columns)), ", ".join(["%s"] * len(columns))
    _execute(f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({marks})", rows)


def update(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row ends with its primary key."""
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    _execute(f"UPDATE {model._meta.db_table} SET {changes} WHERE {model._meta.pk.column} = %s", rows)


def _execute(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(statement, rows)
