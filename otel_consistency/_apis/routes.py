"""Recognises a model call by its route, and then by its body."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from . import chat, converse, gemini, invoke, messages, ollama, ollama_generate, responses
from .api import Api, Json, field, listed

# Only what these match is recorded of an address. What a gateway puts before it may hold a key.
_BASE = (
    r"(?:/openai)?(?:/v\d(?:(?:alpha|beta)\d?)?)?(?:/projects/[^/]+/locations/[^/]+(?:/endpoints/[^/:]+)?)?"
    r"(?:/openai)?(?:/deployments/(?P<model>[^/]+))?"
)
_GOOGLE = (
    r"(?:/v\d(?:(?:alpha|beta)\d?)?)?(?:/projects/[^/]+/locations/[^/]+)?(?:/publishers/[^/]+)?"
    r"/(?:models/|(?=tunedModels/|endpoints/))(?P<model>(?:tunedModels/|endpoints/)?[^/]+)(?::|%3A)"
)
_ROUTES = {
    "chat": _BASE + "/chat/completions",
    "responses": _BASE + "/responses",
    "messages": "/v1/messages",
    "gemini": _GOOGLE + "(?:generate|streamGenerate)Content",
    "vertex": _GOOGLE + "(?:raw|streamRaw)Predict",
    "converse": "/model/(?P<model>.+)/converse(?:-stream)?",
    "invoke": "/model/(?P<model>.+)/invoke(?:-with-response-stream)?",
    "ollama": "/api/chat",
    "generate": "/api/generate",
    "unsupported": _BASE + "/(?:completions|interactions|conversations|(?<=v[12]/)chat)",
}
_PATTERNS = {kind: re.compile(pattern + "/?$") for kind, pattern in _ROUTES.items()}
_ENDINGS = (
    *("/completions", "/responses", "/messages", "Content", "Predict", "/converse", "/invoke", "-stream"),
    *("/chat", "/generate", "/interactions", "/conversations"),
)
_API_VERSION = re.compile(r"(?:^|&)(api-version=[\w.-]{1,32})(?:&|$)")
_MAKES_NO_TEXT = re.compile(r"embed|rerank|image|canvas|reel|stability\.|luma\.|twelvelabs\.")

_PROVIDERS = {
    "messages": "anthropic",
    "gemini": "gcp.gemini",
    "converse": "aws.bedrock",
    "invoke": "aws.bedrock",
    "ollama": "ollama",
    "generate": "ollama",
}


class Route(NamedTuple):
    """The part of an address that names an API."""

    kind: str  # A key of `_ROUTES`.
    path: str  # With Azure's `api-version`, and no other parameter.
    model: str  # Where the address names one.

    @property
    def provider(self) -> str:
        if "/publishers/" in self.path or "/locations/" in self.path:
            return "gcp.vertex_ai"
        if "/deployments/" in self.path or "?api-version=" in self.path:
            return "azure.ai.openai"
        return _PROVIDERS.get(self.kind, "openai")


def find(target: str) -> Route | None:
    """The route of a URL, or of a path with its query. Quick to say None, as all HTTP traffic asks."""
    path, _, query = target.partition("?")
    if not path.removesuffix("/").endswith(_ENDINGS):
        return None
    version = _API_VERSION.search(query) if query else None
    return _route(path[-1024:], f"?{version[1]}" if version else "")


@lru_cache(maxsize=256)
def _route(path: str, query: str) -> Route | None:
    for kind, pattern in _PATTERNS.items():
        if found := pattern.search(path):
            return Route(
                kind, found[0].removesuffix("/") + query, unquote(found.groupdict().get("model") or "")
            )
    return None


def api_of(route: Route, body: Json) -> Api | None:
    """The API in whose shape a body is, if that is one which the route takes."""
    first = next(iter(listed(body.get("messages"))), None)
    has_messages, has_model = bool(field(first, "role")), isinstance(body.get("model"), str)
    has_prompt = isinstance(body.get("prompt"), str) and bool(body["prompt"])
    match route.kind:
        case "chat" if has_messages:
            return chat
        case "responses" if has_model and body.keys() & {"input", "prompt", "previous_response_id"}:
            return responses
        case "messages" if has_model and has_messages:
            return messages
        case "gemini" if "contents" in body:
            return gemini
        case "converse":
            return converse
        case "vertex" | "invoke" if has_messages and route.model != "count-tokens":
            if "anthropic_version" in body:
                return messages
            return converse if _is_in_converse_shape(body, first) else chat
        case "invoke" if has_prompt and not _MAKES_NO_TEXT.search(route.model):
            return invoke
        case "ollama" if has_model and has_messages:
            return ollama
        case "generate" if has_model and has_prompt:
            return ollama_generate
    return None


def _is_in_converse_shape(body: Json, message: object) -> bool:
    """Nova's own body is. Its blocks have no `type`."""
    blocks = listed(field(message, "content"))
    return (
        "inferenceConfig" in body or "schemaVersion" in body or bool(blocks and not field(blocks[0], "type"))
    )


def is_unsupported_call(route: Route, body: Json) -> bool:
    """Whether a body that belongs to none of our APIs still asks a model for text."""
    asks = body.keys() & {"prompt", "input", "inputs", "inputText", "message", "messages"}
    if route.kind == "invoke":
        return bool(asks) and not _MAKES_NO_TEXT.search(route.model)
    return route.kind == "unsupported" and bool(asks) and bool(route.model or body.get("model"))
