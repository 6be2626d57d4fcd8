"""OpenAI-compatible endpoints, which the operator lists in the TOML file that ADEQUA_ENDPOINTS names.

Users choose one by name and never give an address, so they cannot make the server call anywhere else.
"""

import logging
import os
import tomllib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr, TypeAdapter, ValidationError

from inference.errors import ModelError
from inference.prediction import Prediction, Row

if TYPE_CHECKING:
    import openai

logger = logging.getLogger(__name__)

FILE_VARIABLE = "ADEQUA_ENDPOINTS"
Conversation = list[Any]  # Messages, as the chat completions API takes them.


class Endpoint(BaseModel):
    """Without a prompt it can judge outputs, but is no system."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    base_url: str = Field(pattern=r"^https?://[^\s/]+\S*$", repr=False)
    model: str = Field(min_length=1)
    key: SecretStr = SecretStr("")
    key_variable: str = ""
    prompt: str = ""
    options: dict[str, Any] = {"temperature": 0}
    parallel: int = Field(4, ge=1, le=64)
    retries: int = Field(4, ge=0, le=20)
    timeout_seconds: float = Field(120, gt=0)

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(Template(self.prompt).get_identifiers())

    def predict(self, rows: Sequence[Row], *, seed: int = 0) -> list[Prediction]:
        if missing := {name for row in rows for name in self.needs if name not in row}:
            raise ModelError(f"The prompt of {self.name!r} needs {min(missing)!r}, which this data lacks.")
        prompts = [
            Template(self.prompt).safe_substitute({name: as_text(row[name]) for name in self.needs})
            for row in rows
        ]
        return list(self.complete([[{"role": "user", "content": prompt}] for prompt in prompts]))

    def complete(self, conversations: Sequence[Conversation]) -> Iterator[Prediction]:
        """Each one's reply, in order. An endpoint that is down or set up wrongly raises ModelError."""
        import openai

        # Given no key, the client would send OPENAI_API_KEY to this address.
        client = openai.OpenAI(
            base_url=self.base_url,
            api_key=self._key() or "none",
            max_retries=self.retries,
            timeout=self.timeout_seconds,
        )
        with client, ThreadPoolExecutor(self.parallel) as pool:
            yield from pool.map(partial(self._reply, client), conversations)

    def _key(self) -> str:
        key = (os.environ.get(self.key_variable, "") or self.key.get_secret_value()).strip()
        if self.key_variable and not key:
            raise ModelError(f"The key of the endpoint {self.name!r} is missing: set {self.key_variable}.")
        if not (key.isascii() and key.isprintable()):  # The HTTP library's refusal would quote it.
            raise ModelError(f"The key of the endpoint {self.name!r} has a character that no key has.")
        return key

    def _reply(self, client: "openai.OpenAI", conversation: Conversation) -> Prediction:
        import openai

        create = partial(client.chat.completions.create, model=self.model, extra_body=self.options)
        try:
            try:
                return prediction_of(create(messages=conversation).choices[0])
            except openai.BadRequestError as refusal:
                # If a trivial request passes, the fault lies with this text, such as its length.
                create(messages=[{"role": "user", "content": "Say OK."}])
                return Prediction(None, f"{self.name} refused the text: {self._cause(refusal)}")
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            # Not chained, because a traceback would print what the server said, which may quote the key.
            raise ModelError(f"The endpoint {self.name!r} failed: {self._cause(error)}") from None

    def _cause(self, error: Exception) -> str:
        import openai

        match error:
            case openai.AuthenticationError() | openai.PermissionDeniedError():
                return f"it did not accept the key (HTTP {error.status_code})."
            case openai.APIStatusError():
                said = error.body.get("message", "") if isinstance(error.body, dict) else error.body or ""
                said = str(said).replace(self._key(), "[key]") if self._key() else str(said)
                return f"HTTP {error.status_code}. {' '.join(said.split()):.300}".replace("\0", "").strip()
            case openai.APITimeoutError():
                return f"it did not answer within {self.timeout_seconds:g} seconds."
            case openai.APIConnectionError():
                return f"it cannot be reached ({type(error.__cause__).__name__})."
        return "its answer is not a chat completion. A base_url usually ends in /v1."


def as_text(value: object) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)


def prediction_of(choice: Any) -> Prediction:
    if choice.finish_reason == "length":
        return Prediction(None, "The reply was cut off at the limit of tokens")
    text = (choice.message.content or "").strip()
    return Prediction(text) if text else Prediction(None, "The reply was empty")


ENDPOINTS = TypeAdapter(dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,59}$")], Endpoint])


def read_endpoints() -> dict[str, Endpoint]:
    if not (path := os.environ.get(FILE_VARIABLE)):
        return {}
    try:
        tables = tomllib.loads(Path(path).read_text("utf-8-sig"))
        return ENDPOINTS.validate_python(
            {name: own | {"name": name} if isinstance(own, dict) else own for name, own in tables.items()}
        )
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise ModelError(f"The file that {FILE_VARIABLE} names cannot be used: {cause}")


def listed_endpoints() -> dict[str, Endpoint]:
    """For lists to choose from, where a faulty file must not take the other systems with it."""
    try:
        return read_endpoints()
    except ModelError as error:
        logger.error("%s", error)
        return {}


def find_endpoint(name: str) -> Endpoint:
    endpoints = read_endpoints()
    if name not in endpoints:
        raise ModelError(
            f"There is no endpoint named {name!r}. Set up are: {', '.join(endpoints) or 'none'}."
        )
    return endpoints[name]
