"""Any model's rows as lines of JSON that mean the same on SQLite and PostgreSQL."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps.registry import Apps
from django.db import connection, models, transaction

Table = type[models.Model]

# A session's row is its cookie, so a backup that held one would be a key to the running site.
_PASSING = {"sessions.session", "operations.tally", "operations.sentform"}
_BATCH_BYTES = 2**22


def tables_of(apps: Apps) -> dict[str, Table]:
    every = apps.get_models(include_auto_created=True)
    stored = (model for model in every if model._meta.managed and not model._meta.proxy)
    return {model._meta.label_lower: model for model in stored if model._meta.label_lower not in _PASSING}


def fields_of(table: Table) -> dict[str, Any]:
    return {field.attname: field for field in table._meta.local_concrete_fields if not field.generated}


def files_of(tables: Iterable[Table]) -> list[str]:
    names = (
        name
        for table in tables
        for column, field in fields_of(table).items()
        if isinstance(field, models.FileField)
        for name in table._base_manager.values_list(column, flat=True)
    )
    return sorted(set(filter(None, names)))


@contextmanager
def snapshot() -> Iterator[None]:
    """A transaction that sees one instant, and holds up no writer."""
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    try:
        with transaction.atomic(durable=True):
            if connection.vendor == "postgresql":
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    finally:
        connection.close()


def dump(table: Table) -> Iterator[bytes]:
    fields = fields_of(table)
    heavy = any(isinstance(field, models.BinaryField) for field in fields.values())
    rows = table._base_manager.order_by(table._meta.pk.attname).values_list(*fields)
    for row in rows.iterator(20 if heavy else 500):
        yield json.dumps(row, default=_text, separators=(",", ":")).encode() + b"\n"


def load(table: Table, columns: list[str], lines: Iterable[bytes]) -> None:
    """Plain inserts, so that no signal fires and no `auto_now` field takes a new time."""
    fields, quote = [fields_of(table)[column] for column in columns], connection.ops.quote_name
    name, names = quote(table._meta.db_table), ", ".join(quote(field.column) for field in fields)
    insert = f"INSERT INTO {name} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {name}")
        batch, size = [], 0
        for line in lines:
            batch.append([_stored(field, value) for field, value in zip(fields, json.loads(line), strict=True)])
            if (size := size + len(line)) > _BATCH_BYTES:
                cursor.executemany(insert, batch)
                batch, size = [], 0
        cursor.executemany(insert, batch)


def last_id(table: Table) -> int | None:
    """Of a deleted row too: jobs and links still name those, so their numbers must not be given out again."""
    if not isinstance(table._meta.pk, models.AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", _sequence(table))
        given = cursor.fetchone()[0] or 0
    return int(max(given, table._base_manager.aggregate(last=models.Max("pk"))["last"] or 0))


def count_on_from(table: Table, last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table._meta.db_table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_sequence(table), last])


def _sequence(table: Table) -> list[Any]:
    return [connection.ops.quote_name(table._meta.db_table), table._meta.pk.column]


def _text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _stored(field: Any, value: Any) -> Any:
    return None if value is None and field.null else field.get_db_prep_value(field.to_python(value), connection)
