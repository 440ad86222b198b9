"""An Ollama server, which has OpenAI's and Anthropic's routes beside its own."""

from ...model import Api, Json, Request
from ..spec import Host

APIS = (Api.OLLAMA, Api.OLLAMA_GENERATE)


class OllamaHost(Host):
    apis = APIS
    hosted_apis = (Api.CHAT, Api.RESPONSES, Api.MESSAGES)
    providers = ("ollama",)

    def address(self, request: Request, path: str) -> str:
        root = self.url.path.removesuffix("/v1").removesuffix("/api/chat").removesuffix("/api")
        return self.join(root + (path if request.api in APIS else f"/v1{path}"))

    def body(self, request: Request, body: Json) -> Json:
        return {"stream": False, **body} if request.api in APIS else body  # It streams unless told not to.
