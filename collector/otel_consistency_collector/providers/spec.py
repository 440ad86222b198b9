"""The two things that a folder of `providers/` supplies: an `ApiSpec`, and any `Host` of its own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from ..model import Api, Decision, IncompleteRequestError, Json, Request, Skip, Usage
from ..settings.replay import EndpointSettings
from . import directory, thinking
from .logprobs import Logprobs
from .rebuilding.transcript import Transcript
from .safety import DELIVERY_FIELDS
from .shapes import table
from .streams import Streaming
from .thinking import Thinking
from .turn import Turn


def _not_rebuilt(transcript: Transcript) -> Json:
    raise IncompleteRequestError(Skip.UNSUPPORTED_API)


@dataclass(frozen=True, slots=True, kw_only=True)
class ApiSpec:
    """All that we know of one API. Only `check`, `with_system_prompt` and the two that rebuild may raise."""

    api: Api
    path: str  # Under a base URL that ends in the API's version.
    id_prefix: str = ""  # Of a reply's id.
    provider_names: tuple[str, ...] = ()  # How the provider's name begins, in spans of this API.

    # For prompts of our own, where this API takes only one text in the model's template.
    chat_api: Api | None = None

    # Requests
    from_wire: Callable[[Json], Json] = lambda body: body  # Where one request can be spelled in several ways.
    history_field: str
    history_may_be_text: bool = False  # Or absent.
    large_fields: tuple[str, ...] = ("tools", "system", "instructions", "response_format")  # Stored apart.
    turns: Callable[[Json], list[Turn]]
    tools: Callable[[Json], dict[str, Json]]
    built_in_tools: Callable[[Json], int] = lambda body: 0  # Those whose definition the provider adds.
    # Whether it names earlier input or reasoning, which the provider holds and adds to the prompt.
    names_held_input: Callable[[Json], bool] = lambda body: False
    chain_field: str = ""  # Names the reply whose whole history the request continues.
    chain_providers: tuple[str, ...] = ()  # Those that only read that history for a replay.
    with_system_text: Callable[[Json, str], Json]
    with_system_prompt: Callable[[Json, str], Json]  # In place of the one that it has. May raise InputError.
    tools_holder: str = ""  # The table that holds `tools`, if they are not at the top of the body.
    check: Callable[[Json, Collection[str]], None]  # Raises Unsafe.
    # From a redacted body and the original, if that is known: takes out what a signature no longer covers.
    after_redaction: Callable[[Json, Json | None], Json] = lambda body, original: body

    # How a replay is delivered and billed
    delivery_fields: frozenset[str] = DELIVERY_FIELDS  # A replay goes without them.
    # Asks the provider to cache the whole prompt. Returns the body itself where that takes no change.
    with_cache_marks: Callable[[Json], Json] = lambda body: body
    cache_marks: Callable[[Json], list[Json]] = lambda body: []  # Those that it holds. One may have a `ttl`.
    flex_fields: Json = field(default_factory=dict)  # They ask for the cheaper, slower tier.
    streaming: Streaming | None = None

    # Sampling settings, which a replay may change
    sampling_field: str = ""  # The table that holds them, if they are not at the top of the body.
    cap_fields: tuple[str, ...]  # All that limit a reply's length.
    cap_fields_to_try: Callable[[str], tuple[str, ...]] | None = None  # By model. Default: the first.
    thinking: Callable[[Json], Thinking] = thinking.of_request
    choices_field: str = ""  # Asks for several choices in one request.
    # Whether the provider keeps a reply unless `store` is false.
    stores: Literal["always", "sometimes", "never"] = "never"

    # Replies
    decisions: Callable[[Json], list[Decision | None]]  # A rejected tool call is `Decision.malformed`.
    usage: Callable[[Json], Usage]
    id_field: str = "id"
    model_field: str = "model"
    logprobs: Logprobs | None = None  # For canaries, where the API has a field for them.

    # Rebuilding a request. These raise IncompleteRequestError.
    write: Callable[[Transcript], Json] = _not_rebuilt
    check_transcript: Callable[[Transcript], None] = lambda transcript: None
    stray_result: Skip | None = None  # What a tool's result without its call shows.

    # The simulated provider
    simulate: Callable[[str, Sequence[Decision], Usage], Json]  # A model's reply.
    simulate_stream: Callable[[Json, Json], Iterator[bytes]] | None = None  # From the request and that reply.

    def sampling(self, body: Json) -> Json:
        """The table that holds the request's temperature, seed, cap and number of choices."""
        return table(body.get(self.sampling_field)) if self.sampling_field else body

    def with_sampling(self, body: Json, sampling: Json) -> Json:
        """A copy of `body` in which `sampling` takes the place of that table."""
        return {**body, self.sampling_field: sampling} if self.sampling_field else sampling


# Claude on Bedrock and Vertex takes these in the body. Anywhere else they are headers.
_CLOUD_FIELDS = ("anthropic_version", "anthropic_beta")


class Host:
    """One kind of endpoint: where it takes a request, and how it is told who asks."""

    apis: ClassVar[tuple[Api, ...]]  # Those that it serves by default. Our own prompts use the first.
    hosted_apis: ClassVar[tuple[Api, ...]] = ()  # Others' APIs, which it serves for its own steps alone.
    providers: ClassVar[tuple[str, ...]]  # Those that an endpoint of this kind stands for, at any address.
    cloud: ClassVar[Literal["bedrock", "google", "azure", ""]] = ""  # The extra that has its credentials.
    is_openai_style: ClassVar[bool] = False  # The official `openai` client can call it.

    def __init__(self, settings: EndpointSettings, key: str) -> None:
        self.settings = settings
        self.key = key
        self.url = urlsplit(settings.url)
        self.provider = directory.at(self.url.hostname or "")  # Empty at a gateway or a local server.

    @property
    def stores_by_default(self) -> bool:
        """Whether it may keep a reply to a request that does not mention `store`."""
        return False

    def takes_cloud_credentials(self, address: str) -> bool:
        return bool(self.cloud)

    def names_model_in_url(self, request: Request) -> bool:
        return False

    def address(self, request: Request, path: str) -> str:
        """The URL for a request. `path` is the API's usual one."""
        return self.join(self.url.path + path)

    def body(self, request: Request, body: Json) -> Json:
        """The last changes to a replay's body, such as taking out a model that goes in the URL."""
        return {name: value for name, value in body.items() if name not in _CLOUD_FIELDS}

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        """Credentials and versions for one request, with names in lower case."""
        return {"authorization": f"Bearer {self.key}"} if self.key else {}

    def query(self) -> dict[str, str]:
        query = dict(parse_qsl(self.url.query))
        return query | ({"api-version": self.settings.api_version} if self.settings.api_version else {})

    def join(self, path: str, query: dict[str, str] | None = None) -> str:
        return self.url._replace(path=path, query=urlencode(self.query() | (query or {}))).geturl()


def segment(name: str) -> str:
    """A name from a span, as one segment of a URL's path."""
    return quote(name.lstrip(".") or "-", safe="@", errors="replace")
