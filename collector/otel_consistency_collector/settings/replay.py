"""Where replays go, and what they may send."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from ..model import Api
from .section import Section

DEFAULT_ENDPOINT = "default"  # The name of `replay_url` in metrics and logs.


def _base_url(url: str) -> str:
    url = url.strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in url or not url.isprintable():
        raise ValueError("write a base URL with http:// or https://, such as http://127.0.0.1:8080/v1")
    if "@" in parts.netloc:
        raise ValueError("take the user name and password out of the URL, and set an Authorization header")
    # People paste the address of the call itself.
    path = re.sub(r"/(chat/completions|responses|messages)$", "", parts.path.rstrip("/"))
    return parts._replace(path=path, fragment="").geturl()


def _sendable(headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
    for name, secret in headers.items():
        value = secret.get_secret_value()
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII) or not (value.isascii() and value.isprintable()):
            raise ValueError("a header's name is one word, and its value one line of ASCII")
    return headers


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value


BaseUrl = Annotated[str, AfterValidator(_base_url)]
Headers = Annotated[dict[str, SecretStr], AfterValidator(_sendable)]
Names = Annotated[tuple[str, ...], BeforeValidator(_one_or_many)]
Patterns = Annotated[tuple[str, ...], BeforeValidator(_one_or_many), Field(min_length=1)]


class EndpointSettings(Section):
    """One place to replay to. A limit that is left out is that of the `replay_` option."""

    name: str = Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$", description="Its name in metrics and logs.")
    url: BaseUrl = Field(description="The base URL, as the provider's own client takes it.")
    kind: Literal["openai", "azure", "anthropic", "gemini", "bedrock", "ollama"] = Field(
        default="openai", description="Whose conventions it has."
    )
    key_variable: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z_][A-Za-z0-9_]*$",
        description="The environment variable that holds its key.",
    )
    models: Patterns = Field(
        default=("*",), description="The models that it serves, with * and ? as wildcards."
    )
    services: Patterns = Field(default=("*",), description="The services whose steps it takes, likewise.")
    apis: tuple[Api, ...] = Field(
        default=(), description="The APIs that it serves. Default: those of its kind."
    )
    providers: Names = Field(
        default=(), description="The providers whose steps it takes, and no others'. Default: its own."
    )
    api_version: str | None = Field(
        default=None, description="Azure's api-version. Default: the step's, else the v1 API."
    )
    project: str | None = Field(
        default=None, description="Vertex's project. Default: GOOGLE_CLOUD_PROJECT, else the credentials'."
    )
    region: str | None = Field(
        default=None, description="Bedrock's region or Vertex's location. Default: the one in the URL."
    )
    credentials: Literal["auto", "cloud", "none"] = Field(
        default="auto",
        description="Whether one with no key uses its cloud's credentials. "
        "With auto, only the cloud's own hosts and loopback do.",
    )
    headers: Headers = Field(default={}, description="Headers for this endpoint alone.")
    ca_bundle: Path | None = Field(default=None, description="PEM certificates to trust.")
    concurrency: int | None = Field(default=None, ge=1, le=4096, description="The most requests in flight.")
    per_minute: float | None = Field(default=None, gt=0, description="The most requests in a minute.")
    timeout: float | None = Field(default=None, gt=0, description="Seconds that one request may take.")
    flex: bool | None = Field(default=None, description="Whether steps are scored on its flex tier.")


class ReplaySettings(Section):
    replay_url: BaseUrl | None = Field(
        default=None,
        description="An OpenAI-style base URL, for every model. The key comes from OPENAI_API_KEY.",
    )
    provider: tuple[str, ...] = Field(
        default=(),
        description="Providers that replay their own steps, with their usual keys: anthropic,gemini.",
    )
    k: int = Field(default=5, ge=2, le=128, description="Candidates drawn for each step.")
    replay_concurrency: int = Field(
        default=32, ge=1, le=4096, description="The most requests in flight, by endpoint."
    )
    replay_per_minute: float | None = Field(
        default=None, gt=0, description="The most requests in a minute, by endpoint and process."
    )
    replay_timeout: float = Field(
        default=180, gt=0, description="Seconds that one replay request may take, or a stream be silent."
    )
    replay_flex: bool = Field(
        default=False, description="Score steps on the provider's flex tier: half the price, and slower."
    )
    replay_headers: Headers = Field(
        default={}, description='Headers for replay_url alone: {"x-team": "agents"}.'
    )
    replay_ca_bundle: Path | None = Field(default=None, description="PEM certificates to trust for replays.")
    output_cap: int = Field(
        default=1024, ge=16, description="The least output cap, in tokens, sent with a request that has none."
    )
    allowed_fields: tuple[str, ...] = Field(
        default=(), description="Request fields that are safe to replay, beside the built-in list."
    )
    endpoints: tuple[EndpointSettings, ...] = Field(
        default=(),
        description="Replay endpoints by model and service. They come before provider and replay_url.",
    )

    @model_validator(mode="after")
    def _endpoint_names_differ(self) -> Self:
        names = [endpoint.name for endpoint in self.endpoints] + [DEFAULT_ENDPOINT] * bool(self.replay_url)
        names += dict.fromkeys(self.provider)
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(
                f"endpoints: two are named {repeated[0]}. Rename one; replay_url is named {DEFAULT_ENDPOINT}"
            )
        return self
