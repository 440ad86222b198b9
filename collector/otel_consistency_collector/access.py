"""Who may call a listener: TLS, bearer tokens, and the refusal to listen in the open by accident."""

import hmac
import ipaddress
import ssl
from enum import Enum

from pydantic import SecretStr

from .model import InputError
from .settings import AccessSettings


class Role(Enum):
    """What the holder of a token may do in the inspector and its API."""

    REVIEWER = "read_token"
    VIEWER = "view_token"


def tokens(settings: AccessSettings) -> dict[Role, SecretStr]:
    """The inspector's tokens. With none, anyone who reaches it is a reviewer."""
    return {role: token for role in Role if (token := getattr(settings, role.value)) is not None}


def role_of(offered: str, settings: AccessSettings) -> Role | None:
    return next((role for role, token in tokens(settings).items() if token_matches(offered, token)), None)


def is_loopback(host: str) -> bool:
    """Any name but `localhost` may resolve to anything, so it does not count."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_exposure(settings: AccessSettings) -> None:
    """Raises InputError where a listener beyond loopback has no token."""
    if settings.allow_unauthenticated:
        return
    listeners = (
        ("--otlp-http", settings.otlp_http, settings.ingest_token, "INGEST", "spend the token budget"),
        ("--otlp-grpc", settings.otlp_grpc, settings.ingest_token, "INGEST", "spend the token budget"),
        ("--http", settings.http, settings.read_token or settings.view_token, "READ", "read prompts"),
    )
    problems = [
        f"{flag} {address} is beyond loopback and has no token, so anyone who reaches it could {risk}. "
        f"Set OTEL_CONSISTENCY_{purpose}_TOKEN, or pass --allow-unauthenticated."
        for flag, address, token, purpose, risk in listeners
        if token is None and not is_loopback(address.host)
    ]
    if problems:
        raise InputError("\n".join(problems))


def token_matches(offered: str, token: SecretStr) -> bool:
    """Compares in constant time."""
    return hmac.compare_digest(offered.encode(errors="surrogatepass"), token.get_secret_value().encode())


def bearer_matches(authorization: str | None, token: SecretStr | None) -> bool:
    """Whether an Authorization header lets its sender in. With no token set, anyone may enter."""
    if token is None:
        return True
    scheme, _, offered = (authorization or "").strip().partition(" ")
    return scheme.lower() == "bearer" and token_matches(offered.strip(), token)


def tls_context(settings: AccessSettings) -> ssl.SSLContext | None:
    """None where TLS is off. Raises InputError where the certificate or key can't be used."""
    if settings.tls_cert is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # With no password at all, OpenSSL would wait for one on the terminal.
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except OSError as error:
        raise InputError(
            f"--tls-cert {settings.tls_cert} and --tls-key {settings.tls_key} can't be used: {error}. "
            "Give a PEM certificate chain and its unencrypted PEM key."
        ) from None
    return context
