"""Anthropic's own endpoint, and those that follow its conventions."""

from urllib.parse import urlsplit

from ...model import Api, Request
from ..spec import Host


class AnthropicHost(Host):
    apis = (Api.MESSAGES,)

    def address(self, request: Request, path: str) -> str:
        return self.join(self.url.path.removesuffix("/v1") + "/v1" + path)

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        return ({"x-api-key": self.key} if self.key else {}) | version_header(address)


def version_header(address: str) -> dict[str, str]:
    """The header that Messages demands, if the address is that API's."""
    return {"anthropic-version": "2023-06-01"} if urlsplit(address).path.endswith("/messages") else {}
