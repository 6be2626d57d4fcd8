"""Plain SQL for the rater's path and for large imports, where building ORM queries would cost far more than
running them. Every statement works on both SQLite and PostgreSQL."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from typing import Any, TypeVar

from django.db import connection, models, transaction

from annotations.models import Study

M = TypeVar("M", bound=models.Model)
# SQLite makes a waiting writer sleep and poll. Threads that queue here instead follow each other at once.
SQLITE_WRITER = threading.RLock()


def run(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    adapted = [connection.ops.adapt_datetimefield_value(v) if isinstance(v, datetime) else v for v in values]
    with connection.cursor() as cursor:
        cursor.execute(statement, adapted)
        return cursor.fetchall() if cursor.description else []


def load(model: type[M], condition: str, *values: Any) -> list[M]:
    return list(model._default_manager.raw(f"SELECT * FROM {model._meta.db_table} WHERE {condition}", values))


def iso_time(column: str) -> str:
    """A time as text, in UTC, which spares an export from building a million datetimes."""
    if connection.vendor == "sqlite":
        return f"replace(substr({column}, 1, 19), ' ', 'T') || 'Z'"
    return f"""to_char({column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')"""


def insert_many(table: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
    statement = f"INSERT INTO {table} ({columns}) VALUES "
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(statement + f"({', '.join(['%s'] * len(columns.split(',')))})", rows)  # type: ignore[arg-type]
        else:
            from psycopg2.extras import execute_values

            execute_values(cursor, statement + "%s", rows, page_size=2000)


@contextmanager
def changing(study: Study, *, results: bool = True) -> Iterator[None]:
    """A transaction in which nobody else changes the study, and `study` holds its present rules.

    One lock for each study gives both databases the same behaviour, and leaves no room for a deadlock.
    With `results=False`, a stored report stays valid.
    """
    turn: AbstractContextManager[Any] = SQLITE_WRITER if connection.vendor == "sqlite" else nullcontext()
    with turn, transaction.atomic():
        found = run(
            "UPDATE study SET revision = revision + %s WHERE id = %s RETURNING state, definition_json, revision",
            int(results),
            study.pk,
        )
        if not found:
            raise Study.DoesNotExist
        study.state, study.definition_json, study.revision = found[0]
        yield
