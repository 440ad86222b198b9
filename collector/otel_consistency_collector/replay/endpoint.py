"""The places that replays may go to: those in the settings, and no others."""

import os
import secrets
import ssl
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from .. import providers
from ..model import Api, InputError, Request, marks
from ..settings.replay import DEFAULT_ENDPOINT, EndpointSettings, ReplaySettings

_APIS_OF_KIND = {
    "openai": (Api.CHAT, Api.RESPONSES),
    "azure": (Api.CHAT, Api.RESPONSES),
    "anthropic": (Api.MESSAGES,),
}
_ANTHROPIC_VERSION = "2023-06-01"
_JSON = {"accept": "application/json", "content-type": "application/json"}
_CACHE_BYPASS = {
    "cache-control": "no-cache, no-store",
    "cf-aig-skip-cache": "true",
    "x-openrouter-cache": "false",
    "x-portkey-cache-force-refresh": "true",
    "x-portkey-cache-namespace": "otel-consistency",  # A refresh must not overwrite what production reads.
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    name: str
    concurrency: int
    per_minute: float | None
    timeout: float
    settings: EndpointSettings = field(repr=False, compare=False)
    key: str = field(repr=False, compare=False)
    tls: ssl.SSLContext | None = field(repr=False, compare=False)  # None trusts the system's authorities.

    @property
    def host(self) -> str:
        return urlsplit(self.settings.url).hostname or ""

    def serves(self, service: str, request: Request) -> bool:
        return (
            request.api in (self.settings.apis or _APIS_OF_KIND[self.settings.kind])
            and any(fnmatchcase(request.model, pattern) for pattern in self.settings.models)
            and any(fnmatchcase(service, pattern) for pattern in self.settings.services)
        )

    def address(self, request: Request) -> str:
        url = urlsplit(self.settings.url)
        path, query = url.path, dict(parse_qsl(url.query))
        if self.settings.api_version:
            query["api-version"] = self.settings.api_version
        if self.settings.kind == "azure":
            path = _azure_path(path, request, dated="api-version" in query)
        elif self.settings.kind == "anthropic":
            path = path.removesuffix("/v1") + "/v1"
        return url._replace(path=path + providers.path(request.api), query=urlencode(query)).geturl()

    def headers(self, path: str) -> dict[str, str]:
        """For one request to `path`, with names in lower case."""
        is_messages = path.endswith(providers.path(Api.MESSAGES))
        headers = {**_JSON, **_CACHE_BYPASS, **self._credentials(is_messages)}
        if is_messages:
            headers["anthropic-version"] = _ANTHROPIC_VERSION
        for name, value in self.settings.headers.items():
            headers[name.lower()] = value.get_secret_value().strip()
        # Gateways differ in what they copy into their spans, so a replay is marked in three ways.
        headers[marks.HEADER] = "1"
        headers["baggage"] = ",".join(filter(None, [headers.get("baggage"), f"{marks.BAGGAGE}=1"]))
        trace_id = marks.TRACE_ID_PREFIX + secrets.token_hex(10)
        headers["traceparent"] = f"00-{trace_id}-{secrets.token_hex(8)}-01"
        return headers

    def _credentials(self, is_messages: bool) -> dict[str, str]:
        if not self.key:
            return {}
        if self.settings.kind != "openai":
            return {"api-key" if self.settings.kind == "azure" else "x-api-key": self.key}
        bearer = {"authorization": f"Bearer {self.key}"}
        return {**bearer, "x-api-key": self.key} if is_messages else bearer


def _azure_path(given: str, request: Request, dated: bool) -> str:
    if given.endswith("/v1") or ("/deployments/" in given and request.api is Api.CHAT):
        return given
    root = given.partition("/deployments/")[0].removesuffix("/openai") + "/openai"
    if not dated:
        return f"{root}/v1"
    if request.api is not Api.CHAT:
        return root
    # The name comes from a span, so it must stay one segment of the path.
    deployment = quote(request.model.lstrip(".") or "-", safe="", errors="replace")
    return f"{root}/deployments/{deployment}"


def endpoints_of(settings: ReplaySettings) -> tuple[Endpoint, ...]:
    """In the order in which they are tried. Raises InputError for a bad key or CA bundle."""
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
        key=key,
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
