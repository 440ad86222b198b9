"""One place to replay to: which steps it may take, and how it is called."""

import secrets
import ssl
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatchcase

from .. import providers
from ..model import Api, IncompleteRequestError, Request, Skip, marks
from ..providers import directory, routes
from ..providers.spec import Host
from ..providers.translation import split_prefix, translate
from ..settings.replay import EndpointSettings
from .credentials import Credentials

_JSON = {"accept": "application/json", "content-type": "application/json"}
_CACHE_BYPASS = {
    "cache-control": "no-cache, no-store",
    "cf-aig-skip-cache": "true",
    "x-openrouter-cache": "false",
    "x-portkey-cache-force-refresh": "true",
    "x-portkey-cache-namespace": "otel-consistency",  # A refresh must not overwrite what production reads.
}


_COMMON_APIS = (Api.CHAT, Api.RESPONSES, Api.MESSAGES)
_NO_MAKERS = ("bedrock", "vertex", "azure", "ollama")  # Before a model's name, these can only be its server.


class Fit(Enum):
    """Why an endpoint may take a step."""

    OWN = auto()  # It stands for the step's provider, or the step names none.
    SECOND_BEST = auto()  # It is a gateway, or another provider whose entry lists the model.


class Source(Enum):
    """The setting that an endpoint comes from."""

    ENTRY = auto()
    PROVIDER = auto()
    REPLAY_URL = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoint:
    """One configured place to replay to, with its limits resolved."""

    name: str
    source: Source
    concurrency: int
    per_minute: float | None
    timeout: float
    settings: EndpointSettings = field(repr=False, compare=False)
    conventions: Host = field(repr=False, compare=False)  # Those of its kind.
    credentials: Credentials | None = field(repr=False, compare=False)  # A cloud's, in place of a key.
    tls: ssl.SSLContext | None = field(repr=False, compare=False)  # None trusts the system's authorities.

    @property
    def host(self) -> str:
        return self.conventions.url.hostname or ""

    @property
    def api(self) -> Api:
        """The API for prompts of our own, such as a judge's."""
        return (self.settings.apis or self.conventions.apis)[0]

    @property
    def providers(self) -> set[str]:
        """Those whose steps are its own: the one at its host, else those of its kind."""
        host = self.conventions
        names = {host.provider} if host.provider else set(host.providers)
        return names | {directory.PROVIDERS[name].company for name in names} - {""}

    @property
    def maker(self) -> str:
        """Whose closed models its provider serves, if it is a public one."""
        name = self.conventions.provider
        return directory.PROVIDERS[name].maker if name else ""

    def takes(self, service: str, model: str) -> bool:
        """Whether it is meant for this service and model, in any API."""
        return any(fnmatchcase(model, pattern) for pattern in self.settings.models) and any(
            fnmatchcase(service, pattern) for pattern in self.settings.services
        )

    def serves(self, service: str, request: Request) -> bool:
        return self.can_replay(service, request) and self.fit(request) is not None

    def fit(self, request: Request) -> Fit | None:
        """None where the step would reach a public provider that has not seen it, unasked."""
        settings, made_at = self.settings, self._made_at(request)
        if settings.providers:
            return Fit.OWN if made_at in map(directory.named, settings.providers) else None
        if made_at in self.providers:
            return Fit.OWN
        if "models" in settings.model_fields_set:
            return Fit.SECOND_BEST if made_at and self.conventions.provider else Fit.OWN
        if self.source is Source.PROVIDER:  # It takes a step that names no provider by its model or API.
            is_its_own = directory.maker_of(request.model) == self.maker or request.api not in _COMMON_APIS
            return Fit.OWN if is_its_own and not made_at else None
        if not made_at:
            return Fit.OWN
        return None if self.conventions.provider else Fit.SECOND_BEST

    def _made_at(self, request: Request) -> str:
        """The step's provider, by its model's name where its span did not say."""
        if request.upstream.provider:
            return request.upstream.provider
        if directory.maker_of(request.model) == "bedrock":
            return "bedrock"
        prefix, model = split_prefix(request.model)
        if self.maker or not (public := self.conventions.provider):
            return prefix if self.maker else ""
        # Those who serve open models put the maker before the name, as OpenRouter does for closed ones too.
        is_closed = directory.maker_of(model) and public != "openrouter"
        return prefix if is_closed or prefix in _NO_MAKERS else ""

    def can_replay(self, service: str, request: Request) -> bool:
        """Whether it is meant for this service, model and API, whichever provider the step was made to."""
        can_speak = self._speaks(request.api, request) or self._speaks(request.upstream.api, request)
        as_sent = split_prefix(request.model)[1] if request.upstream.api else request.model
        return can_speak and (self.takes(service, request.model) or self.takes(service, as_sent))

    def _speaks(self, api: Api | None, request: Request) -> bool:
        if self.settings.apis:
            return api in self.settings.apis
        is_own = self._made_at(request) in self.providers or bool(self.settings.providers)
        return api in self.conventions.apis or (is_own and api in self.conventions.hosted_apis)

    def adapt(self, request: Request) -> Request:
        """The request as a library would have sent it here. Raises IncompleteRequestError.

        A gateway takes a library's call as it was recorded. The provider itself needs its own API and name.
        """
        sent_in, is_own = request.upstream.api, request.upstream.provider in self.providers
        if sent_in and self._speaks(sent_in, request) and (is_own or not self._speaks(request.api, request)):
            request = translate(request, sent_in)
        elif sent_in and is_own:
            request = request.with_body({**request.body, "model": split_prefix(request.model)[1]})
        if self.conventions.names_model_in_url(request) and not routes.is_plain_name(request.model):
            raise IncompleteRequestError(Skip.MALFORMED)
        return request

    def address(self, request: Request, path: str = "") -> str:
        """The URL for a request. `path` names another route of its API, such as /embeddings."""
        return self.conventions.address(request, path or providers.path(request.api))

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        """The headers of one request but for `credentials`, with names in lower case."""
        headers = {**_JSON, **_CACHE_BYPASS, **self.conventions.headers(address, content)}
        for name, value in self.settings.headers.items():
            headers[name.lower()] = value.get_secret_value().strip()
        # Gateways differ in what they copy into their spans, so a replay is marked in three ways.
        headers[marks.HEADER] = "1"
        headers["baggage"] = ",".join(filter(None, [headers.get("baggage"), f"{marks.BAGGAGE}=1"]))
        trace_id = marks.TRACE_ID_PREFIX + secrets.token_hex(10)
        headers["traceparent"] = f"00-{trace_id}-{secrets.token_hex(8)}-01"
        return headers
