"""One light HTTP client for every tool, so that the server is what is measured. It talks to loopback only."""

import http.client
import json
import select
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

BOUNDARY = "benchmark-0f3c9a71e5"
# What a client sees of a server that is down, or that dies in mid-answer.
UNREACHABLE = (OSError, http.client.HTTPException)


@dataclass(frozen=True)
class Reply:
    status: int
    path: str
    body: bytes
    location: str

    @property
    def text(self) -> str:
        return self.body.decode()

    def json(self) -> Any:
        return json.loads(self.ok().body)

    def ok(self) -> "Reply":
        if self.status >= 400:
            raise RuntimeError(f"{self.path} answered {self.status}: {self.body[:1000]!r}")
        return self


class Client:
    """Keeps its connection and its cookies, as a browser does."""

    def __init__(self, port: int, headers: Mapping[str, str] = {}, timeout: float = 600) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
        self.headers = dict(headers)
        self.cookies: dict[str, str] = {}

    def send(self, method: str, path: str, body: bytes | None = None, kind: str = "") -> Reply:
        """One request. A redirect is not followed."""
        try:
            response = self.open(method, path, body, kind)
            return Reply(response.status, path, response.read(), response.getheader("Location", ""))
        except UNREACHABLE:
            self.connection.close()
            raise

    def open(self, method: str, path: str, body: bytes | None, kind: str) -> http.client.HTTPResponse:
        if self.was_closed():
            self.connection.close()
        headers = self.headers | ({"Content-Type": kind} if kind else {})
        if self.cookies:
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        self.connection.request(method, path, body, headers)
        response = self.connection.getresponse()
        for cookie in response.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name] = value
        return response

    def was_closed(self) -> bool:
        """An idle connection has something to read only if the server has hung up."""
        if not self.connection.sock:
            return False
        poll = select.poll()
        poll.register(self.connection.sock, select.POLLIN)
        return bool(poll.poll(0))

    def follow(self, reply: Reply) -> Reply:
        while reply.location and 300 <= reply.status < 400:
            target = urlsplit(urljoin(reply.path, reply.location))
            reply = self.send("GET", target._replace(scheme="", netloc="").geturl())
        return reply

    def get(self, path: str) -> Reply:
        return self.follow(self.send("GET", path))

    def send_form(self, path: str, form: Mapping[str, str]) -> Reply:
        return self.send("POST", path, urlencode(form).encode(), "application/x-www-form-urlencoded")

    def post(self, path: str, form: Mapping[str, str] = {}) -> Reply:
        return self.follow(self.send_form(path, form))

    def send_json(self, path: str, value: object, method: str = "POST") -> Reply:
        return self.send(method, path, json.dumps(value).encode(), "application/json")

    def upload(
        self, path: str, files: Mapping[str, tuple[str, bytes]], form: Mapping[str, str] = {}
    ) -> Reply:
        parts = [(f'name="{field}"', value.encode()) for field, value in form.items()]
        parts += [(f'name="{field}"; filename="{name}"', data) for field, (name, data) in files.items()]
        pieces = []
        for label, data in parts:
            pieces += [
                f"--{BOUNDARY}\r\nContent-Disposition: form-data; {label}\r\n\r\n".encode(),
                data,
                b"\r\n",
            ]
        body = b"".join([*pieces, f"--{BOUNDARY}--\r\n".encode()])
        return self.send("POST", path, body, f"multipart/form-data; boundary={BOUNDARY}")

    def download(self, path: str, take: Callable[[bytes], object] = len) -> int:
        """Hands a large answer to `take` piece by piece, and returns its size."""
        response, size = self.open("GET", path, None, ""), 0
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {response.read()[:1000]!r}")
        while piece := response.read(1 << 20):
            size += len(piece)
            take(piece)
        return size
