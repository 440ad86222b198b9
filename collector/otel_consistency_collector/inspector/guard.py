"""Who may ask: a known Host, a request from our own pages or from no browser, and a token."""

import hashlib
import hmac
import ipaddress
import re
import time

from aiohttp import web
from pydantic import SecretStr

from ..access import Role, bearer_matches, tokens
from ..settings import AccessSettings

COOKIE = "otel_consistency_session"
SESSION_SECONDS = 12 * 3600

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With `no-referrer`, our own forms would send `Origin: null`.
}

_HOST = re.compile(r"(?:\[(?P<address>[^\]]+)\]|(?P<name>[^:\[\]]+?)\.?)(?::\d{1,5})?")


def _host_name(host: str) -> str:
    found = _HOST.fullmatch(host.lower())
    return found["address"] or found["name"] if found else ""


def is_known_host(host: str, settings: AccessSettings) -> bool:
    """Another site can point a name of its own at us (DNS rebinding). It can't do that with an address."""
    name = _host_name(host)
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return bool(name) and name in map(
            _host_name, ("localhost", settings.http.host, *settings.allowed_hosts)
        )
    return True


def is_from_another_site(request: web.Request) -> bool:
    """A browser sends one of these headers with every POST, and a page can't forge either."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2].lower() != request.host.lower()


def role(request: web.Request, settings: AccessSettings) -> Role | None:
    """None where the request has neither a token nor a session."""
    if not tokens(settings):
        return Role.REVIEWER
    authorization, cookie = request.headers.get("Authorization"), request.cookies.get(COOKIE, "")
    for found, token in tokens(settings).items():
        if bearer_matches(authorization, token) or is_session(cookie, token):
            return found
    return None


def only_views(request: web.Request) -> bool:
    """Every other method counts as an action, so that a new route is closed to viewers by default."""
    return request.method in ("GET", "HEAD")


def new_session(token: SecretStr) -> str:
    """A cookie that does not hold the token. Every replica accepts it, and a new token ends it."""
    return _session(int(time.time()) + SESSION_SECONDS, token)


def is_session(cookie: str, token: SecretStr) -> bool:
    found = re.fullmatch(r"([0-9]{1,12})\.[0-9a-f]{64}", cookie)
    until = int(found[1]) if found else 0
    return until > time.time() and hmac.compare_digest(cookie, _session(until, token))


def _session(until: int, token: SecretStr) -> str:
    signed = hmac.new(token.get_secret_value().encode(), f"session until {until}".encode(), hashlib.sha256)
    return f"{until}.{signed.hexdigest()}"
