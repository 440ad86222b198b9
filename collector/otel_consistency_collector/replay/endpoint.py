"""The places that replays may go to: those in the settings, and no others."""

import os
import secrets
import ssl
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from .. import providers
from ..model import Api, InputError, Request, marks
from ..providers.spec import Host
from ..settings.replay import DEFAULT_ENDPOINT, EndpointSettings, ReplaySettings

_JSON = {"accept": "application/json", "content-type": "application/json"}
_CACHE_BYPASS = {
    "cache-control": "no-cache, no-store",
    "cf-aig-skip-cache": "true",
    "x-openrouter-cache": "false",
    "x-portkey-cache-force-refresh": "true",
    "x-portkey-cache-namespace": "otel-consistency",  # A refresh must not overwrite what production reads.
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoint:
    """One configured place to replay to, with its limits resolved."""

    name: str
    concurrency: int
    per_minute: float | None
    timeout: float
    settings: EndpointSettings = field(repr=False, compare=False)
    conventions: Host = field(repr=False, compare=False)  # Those of its kind.
    tls: ssl.SSLContext | None = field(repr=False, compare=False)  # None trusts the system's authorities.

    @property
    def host(self) -> str:
        return self.conventions.url.hostname or ""

    @property
    def api(self) -> Api:
        """The API for prompts of our own, such as a judge's."""
        return (self.settings.apis or self.conventions.apis)[0]

    def takes(self, service: str, model: str) -> bool:
        """Whether it is meant for this service and model, in any API."""
        return any(fnmatchcase(model, pattern) for pattern in self.settings.models) and any(
            fnmatchcase(service, pattern) for pattern in self.settings.services
        )

    def serves(self, service: str, request: Request) -> bool:
        apis = self.settings.apis or self.conventions.apis
        return request.api in apis and self.takes(service, request.model)

    def address(self, request: Request, path: str = "") -> str:
        """The URL for a request. `path` names another route of its API, such as /embeddings."""
        return self.conventions.address(request, path or providers.path(request.api))

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        """All the headers of one request, with names in lower case."""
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
    endpoints = [_resolve(listed, _required_key(listed), settings) for listed in settings.endpoints]
    if settings.replay_url:
        catch_all = EndpointSettings(
            name=DEFAULT_ENDPOINT, url=settings.replay_url, apis=tuple(Api), headers=settings.replay_headers
        )
        endpoints.append(_resolve(catch_all, _key("OPENAI_API_KEY"), settings))
    return tuple(endpoints)


def _resolve(own: EndpointSettings, key: str, defaults: ReplaySettings) -> Endpoint:
    bundle = own.ca_bundle or defaults.replay_ca_bundle
    return Endpoint(
        name=own.name,
        concurrency=own.concurrency or defaults.replay_concurrency,
        per_minute=own.per_minute or defaults.replay_per_minute,
        timeout=own.timeout or defaults.replay_timeout,
        settings=own,
        conventions=providers.HOSTS[own.kind](own, key),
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
