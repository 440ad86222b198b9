"""Where the processor listens, and who may call it."""

from pathlib import Path

from pydantic import Field, SecretStr

from .section import Address, HostPort, Section


class AccessSettings(Section):
    otlp_http: Address = Field(HostPort("127.0.0.1", 4318), description="Where OTLP over HTTP is received.")
    otlp_grpc: Address = Field(HostPort("127.0.0.1", 4317), description="Where OTLP over gRPC is received.")
    http: Address = Field(
        HostPort("127.0.0.1", 9464), description="Where /metrics, /healthz, /readyz and the inspector are."
    )
    ingest_token: SecretStr | None = Field(None, description="The bearer token for spans and outcomes.")
    read_token: SecretStr | None = Field(None, description="The token for the inspector and its API.")
    tls_cert: Path | None = Field(None, description="A PEM certificate chain. Turns on TLS on all listeners.")
    tls_key: Path | None = Field(None, description="The PEM key of tls_cert.")
    allowed_hosts: tuple[str, ...] = Field((), description="Host names of the inspector, beside loopback.")
    allow_unauthenticated: bool = Field(False, description="Listen beyond loopback with no token.")
