"""Where a span says that its call went."""

from dataclasses import replace
from functools import lru_cache

from ..model import UNKNOWN_UPSTREAM, Api, Content, Fidelity, Request, Upstream
from ..providers import directory
from ..providers.translation import own_api
from .span import Span

# The most telling first. OpenInference's `llm.system` names only the model's maker or the SDK.
_PROVIDER = (
    *("llm.provider", "gen_ai.provider.name", "gen_ai.system", "ai.model.provider", "llm.system"),
    "langfuse.observation.metadata.ls_provider",
)
_LONGEST_CACHED = 1024

_cached_upstream = lru_cache(256)(directory.upstream)


def upstream_of(span: Span, api: Api, model: str) -> Upstream:
    attributes = span.attributes
    route = attributes.get("agent_consistency.route")
    is_path = isinstance(route, str) and route.isprintable()
    is_short = len(model) + (len(route) if is_path else 0) < _LONGEST_CACHED
    return (_cached_upstream if is_short else directory.upstream)(
        api,
        model,
        name=attributes.label(*_PROVIDER),
        host=attributes.label("server.address"),
        port=attributes.count("server.port"),
        path=route if is_path else "",
    )


def located(span: Span, content: Content) -> Content:
    """The content with its upstream, unless its dialect has given it one."""
    request = content.request
    if request.upstream != UNKNOWN_UPSTREAM:
        return content
    upstream = upstream_of(span, request.api, request.model)
    # A span of OpenAI's SDK names OpenAI, even where it called another provider's compatible endpoint.
    is_rebuilt_chat = request.api is Api.CHAT and content.fidelity is Fidelity.REBUILT
    if is_rebuilt_chat and directory.named(span.attributes.label(*_PROVIDER)) not in ("", "openai"):
        upstream = replace(upstream, api=own_api(upstream.provider, request.model))
    if upstream == UNKNOWN_UPSTREAM:
        return content
    request = Request(request.api, request.body, upstream, input_tokens=request.input_tokens)
    return Content(request, content.decision, content.fidelity)
