"""Makes the endpoints from the settings. Replays go to these, and to no others."""

import os
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from .. import providers
from ..model import Api, InputError
from ..providers import directory
from ..settings.replay import DEFAULT_ENDPOINT, EndpointSettings, ReplaySettings
from . import official
from .credentials import credentials_of, google_project
from .endpoint import Endpoint, Source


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
    apis = (Api.CHAT, Api.RESPONSES, *(providers.HOSTS["ollama"].apis if is_ollama else ()))
    if directory.at(url.hostname or "") != "openai":  # It would see the prompt, and has no such route.
        apis += (Api.MESSAGES,)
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
