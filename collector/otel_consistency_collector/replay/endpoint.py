"""The places that replays may go to: those in the settings, and no others."""

import os
import secrets
import ssl
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

from .. import providers
from ..model import Api, IncompleteRequestError, InputError, Request, Skip, marks
from ..providers import directory, routes
from ..providers.spec import Host
from ..providers.translation import split_prefix, translate
from ..settings.replay import DEFAULT_ENDPOINT, EndpointSettings, ReplaySettings
from . import official
from .credentials import Credentials, credentials_of, google_project

_JSON = {"accept": "application/json", "content-type": "application/json"}
_CACHE_BYPASS = {
    "cache-control": "no-cache, no-store",
    "cf-aig-skip-cache": "true",
    "x-openrouter-cache": "false",
    "x-portkey-cache-force-refresh": "true",
    "x-portkey-cache-namespace": "otel-consistency",  # A refresh must not overwrite what production reads.
}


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
        """Whether it could replay the request. `routing` says whether it may."""
        can_speak = self._speaks(request.api, request) or self._speaks(request.upstream.api, request)
        as_sent = split_prefix(request.model)[1] if request.upstream.api else request.model
        return can_speak and (self.takes(service, request.model) or self.takes(service, as_sent))

    def _speaks(self, api: Api | None, request: Request) -> bool:
        if self.settings.apis:
            return api in self.settings.apis
        is_own = request.upstream.provider in self.providers or bool(self.settings.providers)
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


def endpoints_of(settings: ReplaySettings) -> tuple[Endpoint, ...]:
    """The endpoints, in the order in which they are tried. Raises InputError for a bad key or CA bundle."""
    listed = [(Source.ENTRY, entry) for entry in settings.endpoints]
    by_name = {entry.name: entry for entry in map(official.settings_of, settings.provider)}
    listed += [(Source.PROVIDER, entry) for entry in by_name.values()]
    endpoints = [_resolve(source, entry, _required_key(entry), settings) for source, entry in listed]
    if settings.replay_url:
        endpoints.append(_resolve(Source.REPLAY_URL, _catch_all(settings), _key("OPENAI_API_KEY"), settings))
    return tuple(endpoints)


def _catch_all(settings: ReplaySettings) -> EndpointSettings:
    url = urlsplit(settings.replay_url or "")
    is_ollama = url.port == directory.OLLAMA_PORT and url.path == "/v1"
    apis = (Api.CHAT, Api.RESPONSES, Api.MESSAGES, *(providers.HOSTS["ollama"].apis if is_ollama else ()))
    return EndpointSettings(
        name=DEFAULT_ENDPOINT,
        url=url.geturl(),
        kind="ollama" if is_ollama else "openai",
        apis=apis,
        headers=settings.replay_headers,
    )


def _resolve(source: Source, own: EndpointSettings, key: str, defaults: ReplaySettings) -> Endpoint:
    if unknown := [name for name in own.providers if not directory.named(name)]:
        known = ", ".join(directory.PROVIDERS)
        raise InputError(f"endpoints, at {own.name}.providers: {unknown[0]!r} is none of {known}.")
    host = providers.host_for(own, key)
    credentials = credentials_of(host)
    if credentials and host.provider == "vertex" and not (own.project or "/projects/" in own.url):
        host = providers.host_for(own.model_copy(update={"project": google_project(own.name)}), key)
    bundle = own.ca_bundle or defaults.replay_ca_bundle
    return Endpoint(
        name=own.name,
        source=source,
        concurrency=own.concurrency or defaults.replay_concurrency,
        per_minute=own.per_minute or defaults.replay_per_minute,
        timeout=own.timeout or defaults.replay_timeout,
        settings=host.settings,
        conventions=host,
        credentials=credentials,
        tls=_trusting(bundle, "ca_bundle" if own.ca_bundle else "replay_ca_bundle") if bundle else None,
    )


def _required_key(endpoint: EndpointSettings) -> str:
    if endpoint.key_variable is None:
        return ""
    if key := _key(endpoint.key_variable):
        return key
    # Someone may have written the key itself there.
    shown = endpoint.key_variable if endpoint.key_variable.isupper() else "the variable that it names"
    raise InputError(
        f"endpoints, at {endpoint.name}.key_variable: {shown} is not set. "
        "Set it to the key, or leave key_variable out if the endpoint needs none."
    )


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that no key has. Copy the key again.")
    return key


def _trusting(bundle: Path, option: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(bundle.expanduser())
    except OSError as error:
        raise InputError(
            f"{option}: {bundle} can't be read ({error}). Give a file of PEM certificates."
        ) from None
    return context
