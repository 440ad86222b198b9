"""Anthropic's own endpoint, and those that follow its conventions."""

import re
from urllib.parse import urlsplit

from ...model import Api, Json, Request
from ..spec import Host
from .betas import beta_header

_BEDROCK_NAME = re.compile(r".*anthropic\.(claude-.+?)(?:-v\d+(?::\d+)?)?")


class AnthropicHost(Host):
    apis = (Api.MESSAGES,)
    providers = ("anthropic",)

    def address(self, request: Request, path: str) -> str:
        return self.join(self.url.path.removesuffix("/v1") + "/v1" + path)

    def body(self, request: Request, body: Json) -> Json:
        sent = super().body(request, body)
        if self.provider != "anthropic":
            return sent
        # A step that an entry brings here from Bedrock or Vertex has that cloud's name for the model.
        on_bedrock = _BEDROCK_NAME.fullmatch(request.model)
        return sent | {"model": on_bedrock[1] if on_bedrock else request.model.replace("@", "-")}

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        return ({"x-api-key": self.key} if self.key else {}) | version_headers(address, content)


def version_headers(address: str, content: bytes) -> dict[str, str]:
    """The headers that Messages demands, if the address is that API's."""
    if not urlsplit(address).path.endswith("/messages"):
        return {}
    return {"anthropic-version": "2023-06-01"} | beta_header(content)
