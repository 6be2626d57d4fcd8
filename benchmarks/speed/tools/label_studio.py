"""Label Studio as its own Docker Compose file runs it: PostgreSQL, and uWSGI with two processes a core."""

import json
import os
import random
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.harness import study
from benchmarks.harness.client import Client
from benchmarks.harness.processes import Service, free_port, plain_environment, timed
from benchmarks.harness.services import Postgres
from benchmarks.speed.tools.installing import installed

VERSION = "1.23.2"
PAGE = f"""<View><Text name="source" value="$source"/><Text name="output" value="$output"/>
<Choices name="adequacy" toName="output" required="true">
{"".join(f'<Choice value="{label}"/>' for label in study.LABELS)}</Choices>
<TextArea name="reason" toName="output" required="true"/></View>"""
SETTINGS = {
    "DJANGO_SETTINGS_MODULE": "label_studio.core.settings.label_studio",
    "DJANGO_DB": "default",
    "POSTGRE_HOST": "127.0.0.1",
    "POSTGRE_USER": "adequa",
    "LOG_LEVEL": "ERROR",
    # No telemetry and no update check.
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
UWSGI = (
    "--master --lazy-apps --enable-threads --single-interpreter --thunder-lock --need-app --disable-logging"
)


def signed_up(port: int, name: str) -> Client:
    client = Client(port)
    client.get("/user/signup/").ok()
    form = {"email": f"{name}@example.org", "password": "a benchmark 1", "how_find_us": "Other"}
    client.send_form("/user/signup/", form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}).ok()
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


class Rater:
    """Only the two API calls that a judgment needs. The browser's app makes several more."""

    def __init__(self, port: int, project: int, name: str) -> None:
        self.client, self.random = signed_up(port, f"{name}-{project}"), random.Random(name)
        self.next = f"/api/projects/{project}/next/"
        self.task = self.client.get(self.next).ok()

    def judge(self) -> bool:
        if self.task.status == 404:
            return False
        label = self.random.choice(study.LABELS)
        result = [
            {"from_name": "adequacy", "to_name": "output", "type": "choices", "value": {"choices": [label]}},
            {
                "from_name": "reason",
                "to_name": "output",
                "type": "textarea",
                "value": {"text": [study.REASON]},
            },
        ]
        self.client.send_json(f"/api/tasks/{self.task.json()['id']}/annotations/", {"result": result}).ok()
        self.task = self.client.get(self.next)
        return True


class LabelStudio:
    name = f"Label Studio {VERSION}"

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder, self.port = folder, free_port()
        self.programs = installed("label-studio", f"label-studio[uwsgi]=={VERSION}")

    def __enter__(self) -> "LabelStudio":
        with ExitStack() as stack:
            self.postgres = stack.enter_context(Postgres(self.folder))
            package = next(self.programs.parent.glob("lib/*/site-packages/label_studio"))
            environment = plain_environment() | SETTINGS | {"POSTGRE_PORT": str(self.postgres.port)}
            environment |= dict.fromkeys(["HOME", "BASE_DATA_DIR"], str(self.folder)) | {
                "PYTHONPATH": str(package)
            }
            migrate = [self.programs / "django-admin", "migrate"]
            subprocess.run(migrate, env=environment, cwd=self.folder, check=True, capture_output=True)
            command = [self.programs / "uwsgi", "--http-socket", f"127.0.0.1:{self.port}", *UWSGI.split()]
            command += ["--module", "core.wsgi:application", "--processes", 2 * (os.cpu_count() or 1)]
            command += ["--add-header", "Connection: close"]
            self.server = Service(command, self.folder / "label-studio.log", environment).start()
            stack.callback(self.server.kill)
            self.server.wait_until(lambda: Client(self.port).get("/health/").ok())
            self.owner = signed_up(self.port, "owner")
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    @property
    def web(self) -> psutil.Process:
        return self.server.process

    @property
    def processes(self) -> list[psutil.Process]:
        return [self.web, self.postgres.process]

    def prepare(self, tasks: int) -> None:
        self.data = json.dumps(list(study.output_rows(tasks))).encode()
        project = {"title": "Benchmark", "label_config": PAGE, "maximum_annotations": study.RATERS_PER_TASK}
        self.project = self.owner.send_json("/api/projects/", project).json()["id"]

    def import_study(self) -> float:
        path = f"/api/projects/{self.project}/import"
        seconds = timed(lambda: self.owner.send("POST", path, self.data, "application/json").ok())
        self.postgres.query("ANALYZE")  # As autovacuum would within a minute.
        return seconds

    def rater(self, name: str) -> Rater:
        return Rater(self.port, self.project, name)

    def judge_every_task(self) -> None:
        """Copies one real annotation to every task that has none."""
        names = "SELECT column_name FROM information_schema.columns WHERE table_name = 'task_completion'"
        copied = [
            name for (name,) in self.postgres.query(names) if name not in ("id", "task_id", "unique_id")
        ]
        self.postgres.query(
            f"INSERT INTO task_completion (task_id, {', '.join(copied)}) "
            f"SELECT t.id, {', '.join(f'a.{name}' for name in copied)} FROM task t, "
            f"(SELECT * FROM task_completion WHERE project_id = {self.project} LIMIT 1) a "
            f"WHERE t.project_id = {self.project} AND t.total_annotations = 0"
        )
        self.postgres.query("ANALYZE")

    def export(self) -> int:
        return (
            self.owner.get(f"/api/projects/{self.project}/export?exportType=JSON")
            .ok()
            .body.count(b'"choices":')
        )
