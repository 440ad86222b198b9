"""Where the processor listens, and who may call it."""

from pathlib import Path
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from .section import Address, HostPort, Section


class AccessSettings(Section):
    otlp_http: Address = Field(HostPort("127.0.0.1", 4318), description="Where OTLP over HTTP is received.")
    otlp_grpc: Address = Field(HostPort("127.0.0.1", 4317), description="Where OTLP over gRPC is received.")
    http: Address = Field(
        HostPort("127.0.0.1", 9464), description="Where /metrics, /healthz, /readyz and the inspector are."
    )
    ingest_token: SecretStr | None = Field(None, description="The bearer token for spans and outcomes.")
    read_token: SecretStr | None = Field(None, description="The token for the inspector and its API.")
    view_token: SecretStr | None = Field(None, description="A token for them that can view, and not act.")
    tls_cert: Path | None = Field(None, description="A PEM certificate chain. Turns on TLS on all listeners.")
    tls_key: Path | None = Field(None, description="The PEM key of tls_cert.")
    allowed_hosts: tuple[str, ...] = Field((), description="Host names of the inspector, beside loopback.")
    allow_unauthenticated: bool = Field(False, description="Listen beyond loopback with no token.")

    @field_validator("ingest_token", "read_token", "view_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        text = token.get_secret_value().strip()  # A secret that was saved to a file ends in a newline.
        if not (text and text.isascii() and text.isprintable()):
            raise ValueError("a token is one or more printable ASCII characters")
        return SecretStr(text)

    @model_validator(mode="after")
    def _viewers_can_only_view(self) -> Self:
        if self.view_token is not None and self.view_token in (self.read_token, self.ingest_token):
            raise ValueError("view_token must differ from read_token and ingest_token, which can do more")
        return self

    @model_validator(mode="after")
    def _tls_is_whole(self) -> Self:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("--tls-cert and --tls-key go together: set both or neither")
        return self
