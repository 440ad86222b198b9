import pytest
from pydantic import SecretStr

from otel_consistency_collector.access import bearer_matches, check_exposure, tls_context
from otel_consistency_collector.model import InputError
from otel_consistency_collector.settings import AccessSettings
from otel_consistency_collector.settings.loading import load


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "192.0.2.1", "localhost.example"])
@pytest.mark.parametrize(
    ("listener", "token", "other"),
    [("otlp_http", "ingest", "read"), ("otlp_grpc", "ingest", "read"), ("http", "read", "ingest")],
)
def test_a_listener_beyond_loopback_needs_its_own_token_or_consent(host, listener, token, other):
    exposed = {listener: f"{host}:1"}
    with pytest.raises(InputError, match=f"OTEL_CONSISTENCY_{token.upper()}_TOKEN"):
        check_exposure(AccessSettings(**exposed, **{f"{other}_token": "t"}))
    check_exposure(AccessSettings(**exposed, **{f"{token}_token": "t"}))
    check_exposure(AccessSettings(**exposed, allow_unauthenticated=True))


def test_any_header_can_be_compared():
    assert not bearer_matches("Bearer \udcff é", SecretStr("?"))
    assert not bearer_matches("Bearer \udcff", SecretStr("?"))
    assert not bearer_matches(None, SecretStr("t"))
    assert bearer_matches(None, None)


def test_a_certificate_that_cannot_be_used_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.pem"):
        tls_context(AccessSettings(tls_cert=tmp_path / "absent.pem", tls_key=tmp_path / "key.pem"))


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ({"tls_cert": "c.pem"}, "--tls-key"),
        ({"ingest_token": " "}, "--ingest-token"),
        ({"forward_endpoint": "host:1"}, "--forward-endpoint"),
    ],
)
def test_a_bad_setting_is_named(flags, named):
    with pytest.raises(InputError, match=named):
        load(flags)
