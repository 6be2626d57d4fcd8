"""Simulated raters who write down what they were told, and who behave as people do when a page fails."""

import random
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from benchmarks.harness.adequa import HIDDEN_FIELD, SHOW_NEXT, TASK_FORM
from benchmarks.harness.client import UNREACHABLE, Client, Reply
from benchmarks.harness.study import LABELS

OUTPUT = re.compile(r'class="card output">.*?<p class="text"[^>]*>([^<]*)', re.DOTALL)
PATIENCE_SECONDS = 120


class Judgment(NamedTuple):
    rater: str
    output: str
    label: str
    reason: str


class Page(NamedTuple):
    action: str
    number: int
    output: str


class Rater:
    """Each request goes to one of the web servers at random."""

    def __init__(self, ports: Sequence[int], rater_path: str, name: str) -> None:
        self.clients = [Client(port, timeout=PATIENCE_SECONDS) for port in ports]
        self.link, self.name, self.random = f"{rater_path}?pid={name}", name, random.Random(name)
        self.home = ""
        self.page: Page | None = None
        self.acknowledged: list[Judgment] = []
        self.failures: Counter[str] = Counter()
        self.problems: list[str] = []
        self.longest_wait = 0.0

    def request(self, path: str, form: dict[str, str] | None = None) -> Reply | None:
        """None if the server could not be reached, or said that it cannot serve."""
        client, start = self.random.choice(self.clients), time.monotonic()
        try:
            reply = client.send("GET", path) if form is None else client.send_form(path, form)
        except UNREACHABLE as error:
            self.failures["refused" if isinstance(error, ConnectionRefusedError) else "cut off"] += 1
            return None
        finally:
            self.longest_wait = max(self.longest_wait, time.monotonic() - start)
        if reply.status < 400:
            return reply
        self.failures[str(reply.status)] += 1
        if reply.status != 503:
            self.problems.append(f"{self.name} got status {reply.status}")
        elif form and not form.items() <= dict(HIDDEN_FIELD.findall(reply.text)).items():
            self.problems.append(f"{self.name} was not given back what they typed")
        return None

    def insist(self, path: str, form: dict[str, str] | None = None) -> Reply:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (reply := self.request(path, form)) is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.name} gave up after {dict(self.failures)}")
            time.sleep(0.1)
        return reply

    def join(self) -> "Rater":
        self.insist(self.link)
        self.home = self.insist(self.link, {}).location
        self.insist(self.home, dict(HIDDEN_FIELD.findall(self.insist(self.home).text)))
        self.page = self.look()
        return self

    def look(self) -> Page | None:
        reply = self.insist(self.home)
        if not (form := TASK_FORM.search(reply.body)):
            return None
        action = form[1].decode()
        return Page(action, int(action.split("/")[-2]), OUTPUT.findall(reply.text)[0])

    def typed(self, page: Page) -> dict[str, str]:
        reason = f"Page {page.number} of {self.name}."
        draw = random.Random(reason)
        return {"adequacy": draw.choice(LABELS), "reason": reason, **draw.choice([SHOW_NEXT, {}])}

    def answer(self, page: Page) -> None:
        """After a failure, some send the form again and some reload. A few click twice."""
        form = self.typed(page)
        is_saved = self.request(page.action, form) is not None
        if not is_saved and self.random.random() < 0.5:
            is_saved = self.look() != page
        if not is_saved or self.random.random() < 0.05:
            self.insist(page.action, form)
        self.acknowledged.append(Judgment(self.name, page.output, form["adequacy"], form["reason"]))
        self.page = self.look()
        if self.page and self.page.number != page.number + 1:
            self.problems.append(f"{self.name} came from page {page.number} to page {self.page.number}")

    def work(self, stop: threading.Event, pause: float = 0) -> None:
        while self.page and not stop.wait(pause):
            self.answer(self.page)

    def leave(self) -> None:
        for client in self.clients:
            client.connection.close()


@contextmanager
def at_work(raters: Sequence[Rater], pause: float) -> Iterator[None]:
    stop = threading.Event()
    with ThreadPoolExecutor(len(raters)) as pool:
        running = [pool.submit(rater.work, stop, pause) for rater in raters]
        try:
            yield
        finally:
            stop.set()
        for future in running:
            future.result()
