"""Bedrock's endpoints: `bedrock-runtime`, and `bedrock-mantle`, which has OpenAI's and Anthropic's routes."""

from ...model import Api, Json, Request
from .. import routes
from ..messages.host import version_headers
from ..spec import Host, segment

_STREAMED = {"converse": "-stream", "invoke": "-with-response-stream"}


class BedrockHost(Host):
    apis = (Api.CONVERSE, Api.INVOKE)
    hosted_apis = (Api.MESSAGES, Api.CHAT, Api.RESPONSES)
    providers = ("bedrock",)
    cloud = "bedrock"

    @property
    def is_mantle(self) -> bool:
        return "bedrock-mantle" in (self.url.hostname or "")

    def names_model_in_url(self, request: Request) -> bool:
        return bool(self._method(request))

    def address(self, request: Request, path: str) -> str:
        root = self.url.path.removesuffix("/v1").removesuffix("/openai").removesuffix("/anthropic")
        if method := self._method(request):
            method += _STREAMED[method] if request.body.get("stream") else ""
            return self.join(f"{root}/model/{segment(request.model)}/{method}")
        family = "/anthropic" if request.api is Api.MESSAGES else "" if self.is_mantle else "/openai"
        return self.join(f"{root}{family}/v1{path}")

    def body(self, request: Request, body: Json) -> Json:
        if not self.names_model_in_url(request):
            return super().body(request, body)
        sent = {name: value for name, value in body.items() if name not in ("model", "stream")}
        return sent | {"anthropic_version": "bedrock-2023-05-31"} if request.api is Api.MESSAGES else sent

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        return super().headers(address, content) | version_headers(address, content)

    def _method(self, request: Request) -> str:
        """The route's last word, where the route names the model."""
        was_invoked = routes.read(request.upstream.route).method.startswith("invoke")
        if self.is_mantle:
            return ""
        if was_invoked or request.api in (Api.MESSAGES, Api.INVOKE):
            return "invoke"
        return "converse" if request.api is Api.CONVERSE else ""
