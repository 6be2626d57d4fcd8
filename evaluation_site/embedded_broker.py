"""Looking after kombu's SQLite broker, which workers use where there is no Redis."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing

from celery import Celery
from filelock import FileLock
from kombu.transport.sqlalchemy import Transport

from evaluation_site.home import BROKER_FILE


def is_in_use(app: Celery) -> bool:
    return app.conf.broker_url.endswith(str(BROKER_FILE))


def prepare(app: Celery, queues: Iterable[str]) -> None:
    # The broker passes its options on to SQLAlchemy, so this cannot be one of them.
    Transport.polling_interval = 0.2
    # Workers that start together would each try to create the tables.
    with FileLock(f"{BROKER_FILE}.lock"), app.connection() as connection:
        for queue in queues:
            connection.default_channel.queue_declare(queue)


def forget_delivered_messages() -> None:
    """kombu only hides them, and would read past them all at every poll."""
    with closing(sqlite3.connect(BROKER_FILE, timeout=30)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
