"""The endpoints that follow OpenAI's conventions."""

from ...model import Api, Json, Request
from .. import routes
from ..messages.host import version_headers
from ..spec import Host, segment


class OpenAIHost(Host):
    """OpenAI itself, or a gateway or local server, which may serve Anthropic's API as well."""

    apis = (Api.CHAT, Api.RESPONSES)
    providers = ("openai",)
    is_openai_style = True

    @property
    def stores_by_default(self) -> bool:
        return self.provider == "openai"

    def body(self, request: Request, body: Json) -> Json:
        sent = super().body(request, body)
        return sent | {"model": _deployment(request)} if self.provider == "azure" else sent

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        anthropics = version_headers(address, content)
        if anthropics and self.key:
            anthropics["x-api-key"] = self.key
        return super().headers(address, content) | anthropics


class AzureHost(OpenAIHost):
    """Azure OpenAI: its v1 API or, with an api-version, the one that has the deployment in the URL."""

    hosted_apis = (Api.MESSAGES,)
    providers = ("azure",)
    cloud = "azure"

    def address(self, request: Request, path: str) -> str:
        given, by_deployment = self.url.path, request.api is Api.CHAT
        root = given.partition("/deployments/")[0].removesuffix("/v1").removesuffix("/openai")
        if request.api is Api.MESSAGES and not given.endswith("/anthropic/v1"):  # Claude in Foundry.
            return self.join(root.removesuffix("/anthropic") + "/anthropic/v1" + path)
        version = self._version(request)
        query = {"api-version": version} if version else {}
        if given.endswith("/v1") or ("/deployments/" in given and by_deployment):
            return self.join(given + path, query)
        if not version:
            return self.join(f"{root}/openai/v1{path}")
        deployment = f"/deployments/{segment(_deployment(request))}" if by_deployment else ""
        return self.join(f"{root}/openai{deployment}{path}", query)

    def body(self, request: Request, body: Json) -> Json:
        sent = Host.body(self, request, body)
        is_in_url = request.api is Api.CHAT and "/deployments/" in self.address(request, "")
        return sent if is_in_url else sent | {"model": _deployment(request)}

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        anthropics = version_headers(address, content)
        names = ("api-key", "x-api-key") if anthropics else ("api-key",)
        return dict.fromkeys(names if self.key else (), self.key) | anthropics

    def _version(self, request: Request) -> str:
        """The endpoint's own, else the step's, if that is a date: the v1 API has `preview`."""
        recorded = routes.read(request.upstream.route).version
        is_dated = recorded[:1].isdigit() and not self.url.path.endswith("/v1")
        return self.query().get("api-version", recorded if is_dated else "")


def _deployment(request: Request) -> str:
    """A client's `azure_deployment` overrides the model that the body names."""
    return routes.read(request.upstream.route).deployment or request.model
