"""The endpoints that follow OpenAI's conventions."""

from ...model import Api, Request
from ..messages.host import version_header
from ..spec import Host, segment


class OpenAIHost(Host):
    """OpenAI itself, or a gateway or local server, which may serve Anthropic's API as well."""

    apis = (Api.CHAT, Api.RESPONSES)
    is_openai_style = True

    @property
    def stores_by_default(self) -> bool:
        return (self.url.hostname or "").endswith(".openai.com")

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        anthropics = version_header(address)
        if anthropics and self.key:
            anthropics["x-api-key"] = self.key
        return super().headers(address, content) | anthropics


class AzureHost(OpenAIHost):
    """Azure OpenAI: its v1 API or, with an api-version, the one that has the deployment in the URL."""

    def address(self, request: Request, path: str) -> str:
        given, by_deployment = self.url.path, request.api is Api.CHAT
        if given.endswith("/v1") or ("/deployments/" in given and by_deployment):
            return self.join(given + path)
        root = given.partition("/deployments/")[0].removesuffix("/openai") + "/openai"
        if "api-version" not in self.query():
            root += "/v1"
        elif by_deployment:
            root += f"/deployments/{segment(request.model)}"
        return self.join(root + path)

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        return ({"api-key": self.key} if self.key else {}) | version_header(address)
