"""Google's endpoints: the Gemini Developer API, and Vertex AI, which serves Claude as well."""

import re

from ...model import Api, Json, Request
from .. import routes
from ..messages.betas import beta_header
from ..spec import Host, segment

_BASE = re.compile(
    r"(?P<root>.*?)(?:/(?P<version>v1(?:alpha|beta)?\d?))?(?P<place>/projects/[^/]+/locations/[^/]+)?"
)
_LOCATION = re.compile(r"(?:([a-z0-9-]+)-)?aiplatform\.(?:([a-z]+)\.rep\.)?")
_RESOURCE = re.compile(r"(tunedModels|endpoints)/[^/]+|publishers/[^/]+/models/[^/]+")


class GoogleHost(Host):
    apis = (Api.GEMINI,)
    hosted_apis = (Api.MESSAGES, Api.CHAT)
    providers = ("gemini", "vertex")
    cloud = "google"

    @property
    def is_vertex(self) -> bool:
        return self.provider == "vertex" or bool(self.settings.project) or "/projects/" in self.url.path

    def takes_cloud_credentials(self, address: str) -> bool:
        return self.is_vertex or "/projects/" in address

    def names_model_in_url(self, request: Request) -> bool:
        return request.api is not Api.CHAT

    def address(self, request: Request, path: str) -> str:
        base, route = _BASE.fullmatch(self.url.path), routes.read(request.upstream.route)
        assert base  # Any text fits.
        is_claude = request.api is Api.MESSAGES
        # A gateway may stand for both, and gets each step as it was sent.
        on_vertex = (
            self.is_vertex or is_claude or (not self.provider and request.upstream.provider == "vertex")
        )
        recorded = route.version if route.provider == ("vertex" if on_vertex else "gemini") else ""
        version = base["version"] or recorded or ("v1" if is_claude else "v1beta1" if on_vertex else "v1beta")
        place = (base["place"] or self._place(route)) if on_vertex else ""
        root = f"{base['root']}/{version}{place}"
        if request.api is Api.CHAT:
            return self.join(root + ("/endpoints/openapi" if on_vertex else "/openai") + path)
        streams, query = request.body.get("stream"), {}
        if is_claude:
            path = ":streamRawPredict" if streams else ":rawPredict"
        elif streams:
            path, query = ":streamGenerateContent", {"alt": "sse"}
        publisher = f"publishers/{'anthropic' if is_claude else 'google'}/" if on_vertex else ""
        return self.join(f"{root}/{_resource(request.model, publisher)}{path}", query)

    def _place(self, route: routes.Route) -> str:
        project, location = self.settings.project, self.settings.region
        if self.provider:
            in_host = _LOCATION.match(self.url.hostname or "")
            location = location or (in_host and (in_host[1] or in_host[2])) or "global"
        else:  # A span must never choose whose project Google bills and logs to.
            project, location = project or route.project, location or route.location or "global"
        return f"/projects/{segment(project)}/locations/{segment(location)}" if project else ""

    def body(self, request: Request, body: Json) -> Json:
        if not self.names_model_in_url(request):
            return body
        sent = {name: value for name, value in body.items() if name != "model"}
        if request.api is Api.MESSAGES:
            return sent | {"anthropic_version": "vertex-2023-10-16"}
        sent.pop("stream", None)
        return sent

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        if "/chat/completions" in address:
            return super().headers(address, content)
        return ({"x-goog-api-key": self.key} if self.key else {}) | beta_header(content)


def _resource(model: str, publisher: str) -> str:
    if _RESOURCE.fullmatch(model):
        return "/".join(map(segment, model.split("/")))
    return f"{publisher}models/{segment(model.removeprefix('models/'))}"
