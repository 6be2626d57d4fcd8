"""A PostgreSQL and a Redis of the run's own, on loopback, with their stock durability settings."""

import os
import shutil
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self

import psycopg2
import redis

from benchmarks.harness.processes import Service, free_port, plain_environment


def program(name: str) -> str | None:
    """Debian keeps PostgreSQL's server off the PATH."""
    folders = [os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    return shutil.which(name, path=os.pathsep.join(folders))


def required(name: str) -> str:
    if found := program(name):
        return found
    raise SystemExit(f"This needs the program {name}. Install PostgreSQL and Redis.")


class Server(Service):
    def __enter__(self) -> Self:
        self.start().wait_until(self.is_up)
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Postgres(Server):
    def __init__(self, folder: Path) -> None:
        # PostgreSQL refuses to run as root, and another user cannot enter the run's own folder.
        self.data = Path(tempfile.mkdtemp(prefix="adequa-postgres-"))
        options: dict[str, Any] = {"cwd": self.data}
        if os.geteuid() == 0:
            options["user"] = "nobody"
            shutil.chown(self.data, "nobody")
        create = [
            required("initdb"),
            "-D",
            ".",
            "-U",
            "adequa",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "-N",
        ]
        subprocess.run(create, check=True, capture_output=True, env=plain_environment(), **options)
        self.port = free_port()
        self.url = f"postgres://adequa@127.0.0.1:{self.port}/postgres"
        command = [required("postgres"), "-D", ".", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        # A killed server cannot give back POSIX shared memory, but files go with the folder.
        command += ["-c", "dynamic_shared_memory_type=mmap"]
        super().__init__(command, folder / "postgres.log", plain_environment(), **options)

    def query(self, statement: str) -> list[tuple[Any, ...]]:
        with closing(psycopg2.connect(self.url)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def is_up(self) -> bool:
        with suppress(psycopg2.OperationalError):
            return bool(self.query("SELECT 1"))
        return False

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.process.send_signal(3)  # SIGQUIT ends it at once, and frees its shared memory.
            self.process.wait()
        shutil.rmtree(self.data)


class Redis(Server):
    """Keeps nothing on disk, as in docker-compose.yml, so a kill loses every queued message."""

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = [required("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        super().__init__(command, folder / "redis.log")

    def is_up(self) -> bool:
        with suppress(redis.ConnectionError), redis.Redis("127.0.0.1", self.port, retry=None) as client:
            return bool(client.ping())
        return False
