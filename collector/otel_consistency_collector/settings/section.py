"""What all sections of the settings share."""

from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    """A group of options. Each is a flag, a variable and a config key; `description` is its help."""

    # Most sections only lend their fields to `Settings`, and building each would slow every command's start.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, defer_build=True
    )


class HostPort(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _host_port(value: object) -> object:
    if isinstance(value, HostPort):
        return value
    host, _, port = str(value).strip().rpartition(":")
    if not port.isdecimal() or int(port) > 65535 or "/" in host:
        raise ValueError("write it as HOST:PORT, such as 127.0.0.1:4318")
    return HostPort(host.strip("[]") or "127.0.0.1", int(port))


def check_otlp_url(endpoint: str | None, headers_option: str) -> str | None:
    if endpoint is not None:
        url = urlsplit(endpoint)
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError("write it as a URL, such as http://collector:4318")
        if url.username is not None:
            raise ValueError(f"put credentials in {headers_option}, not in the address")
    return endpoint


Address = Annotated[HostPort, BeforeValidator(_host_port)]
