"""Bringing the database up to date, so that nobody has to remember to."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from evaluation_site.home import HOME

MIGRATION_LOCK = 0x616465717561  # Any number that nothing else locks.


def prepare_database() -> None:
    if is_current():
        return
    with only_migrator():
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


@contextmanager
def only_migrator() -> Iterator[None]:
    """Web processes and workers often start together."""
    if connection.vendor == "sqlite":
        with FileLock(HOME / "migrating"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
