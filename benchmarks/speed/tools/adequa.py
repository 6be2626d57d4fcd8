"""Adequa, as its users reach it: by its commands, its API and its rater pages."""

import json
import random
import re
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from benchmarks.speed import study
from benchmarks.speed.client import Client, Reply
from benchmarks.speed.large_studies import grow
from benchmarks.speed.processes import Service, free_port, plain_environment, wait_until

ADEQUA = [sys.executable, "-P", "-m", "evaluation_site"]
TASK_FORM = re.compile(rb'<form method="post" action="([^"]+)" data-task')
# The page's script adds this field, and gets the next task in place of a redirect to it.
SHOW_NEXT = {"show-next": ""}
HIDDEN_FIELD = re.compile(r'type="hidden" name="([^"]+)" value="([^"]*)"')


class Installation:
    """A data folder, and the commands that use it."""

    def __init__(self, folder: Path, **environment: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.environment = plain_environment() | {"ADEQUA_HOME": str(folder / "home")} | environment

    @property
    def database_file(self) -> Path:
        return Path(self.environment["ADEQUA_HOME"]) / "adequa.sqlite3"

    def run(self, *arguments: object) -> str:
        command = [*ADEQUA, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"adequa {arguments[0]} failed: {done.stderr}")
        return done.stdout.strip()

    def service(self, *arguments: object, **options: Any) -> Service:
        return Service(
            [*ADEQUA, *arguments], self.folder / f"{arguments[0]}.log", self.environment, **options
        )


def signed_in(installation: Installation, port: int) -> Client:
    client = Client(port)
    client.get("/link/" + installation.run("login").partition("/link/")[2]).ok()
    return client


class Api(Client):
    def __init__(self, port: int, token: str) -> None:
        super().__init__(port, {"Authorization": f"Bearer {token}"})

    def submit(self, data: bytes, name: str = "data.jsonl", **definition: object) -> Reply:
        text = json.dumps({"title": "Benchmark", "raters_per_task": study.RATERS_PER_TASK, **definition})
        return self.upload("/api/studies/", {"data": (name, data)}, {"definition": text})

    def create(self, data: bytes, **definition: object) -> dict[str, Any]:
        """An open study, with its tasks in place."""
        slug = self.submit(data, **definition).json()["slug"]
        self.send_json(f"/api/studies/{slug}/state/", {"action": "open"}).ok()
        return self.settled(slug)

    def status(self, slug: str) -> dict[str, Any]:
        return dict(self.get(f"/api/studies/{slug}/").json())

    def settled(self, slug: str) -> dict[str, Any]:
        def done() -> dict[str, Any] | None:
            status = self.status(slug)
            if status["jobs_failed"]:
                raise RuntimeError(status["jobs_failed"])
            return None if status["jobs_pending"] else status

        return wait_until(done, f"the jobs of {slug}")

    def result(self, reply: Reply) -> Reply:
        """Waits for what a worker is computing."""
        while reply.status == 202:
            reply = self.get("/api/" + reply.json()["url"].partition("/api/")[2])
        return reply.ok()


class Rater:
    """Goes through consent and the instructions, then answers one page at a time."""

    def __init__(self, port: int, rater_path: str, name: str, *, javascript: bool = True) -> None:
        self.client, self.random = Client(port), random.Random(name)
        self.extra = SHOW_NEXT if javascript else {}
        self.page = self.client.get(f"{rater_path}?pid={name}").ok()
        for _ in ("consent", "instructions"):
            self.page = self.client.post(self.page.path, dict(HIDDEN_FIELD.findall(self.page.text))).ok()

    def judge(self) -> bool:
        if not (form := TASK_FORM.search(self.page.body)):
            return False
        answer = {"adequacy": self.random.choice(study.LABELS), "reason": study.REASON}
        self.page = self.client.post(form[1].decode(), answer | self.extra).ok()
        return True


class Adequa(Installation):
    """`adequa serve` with no configuration, unless `environment` gives some."""

    name = "Adequa"
    javascript = True

    def __init__(self, folder: Path, **environment: str) -> None:
        super().__init__(folder, **environment)
        self.port = free_port()
        self.server = self.service("serve", "--port", self.port)
        self.study: dict[str, Any] = {}

    def __enter__(self) -> "Adequa":
        self.server.start().wait_until(lambda: Client(self.port).get("/health/").status == 200)
        return self

    def __exit__(self, *_: object) -> None:
        self.server.kill()

    def children(self, command: str) -> list[psutil.Process]:
        return [child for child in self.server.process.children() if command in child.cmdline()]

    @property
    def web(self) -> psutil.Process:
        return self.children("web")[0]

    @property
    def processes(self) -> list[psutil.Process]:
        return [self.server.process]

    @cached_property
    def api(self) -> Api:
        return Api(self.port, self.run("login", "--token"))

    @cached_property
    def researcher(self) -> Client:
        return signed_in(self, self.port)

    def prepare(self, tasks: int) -> None:
        self.data = study.data_file(tasks)
        # A worker takes seconds to start, which is no part of an import.
        slug = self.api.create(study.data_file(7))["slug"]
        self.api.result(self.api.get(f"/api/studies/{slug}/report.json"))

    def import_study(self) -> float:
        start = time.perf_counter()
        self.study = self.api.create(self.data)
        return time.perf_counter() - start

    def rater(self, name: str) -> Rater:
        return Rater(self.port, self.study["rater_path"], name, javascript=self.javascript)

    def judge_every_task(self) -> None:
        self.import_study()
        grow(
            self.database_file, self.study["slug"], tasks=self.study["tasks"], done=1 / study.RATERS_PER_TASK
        )

    def export(self) -> int:
        return self.api.get(f"/api/studies/{self.study['slug']}/judgments.csv").ok().body.count(b"\n") - 1
