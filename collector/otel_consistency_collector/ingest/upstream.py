"""Where a span says that its call went."""

from dataclasses import replace

from ..model import UNKNOWN_UPSTREAM, Api, Content, Fidelity, Upstream
from ..providers import directory
from ..providers.translation import own_api
from .span import Span

# The most telling first. OpenInference's `llm.system` names only the model's maker or the SDK.
_PROVIDER = (
    *("llm.provider", "gen_ai.provider.name", "gen_ai.system", "ai.model.provider", "llm.system"),
    "langfuse.observation.metadata.ls_provider",
)


def upstream_of(span: Span, api: Api, model: str) -> Upstream:
    attributes = span.attributes
    route = attributes.get("agent_consistency.route")
    return directory.upstream(
        api,
        model,
        name=attributes.label(*_PROVIDER),
        host=attributes.label("server.address"),
        port=attributes.count("server.port"),
        path=route if isinstance(route, str) and route.isprintable() else "",
    )


def located(span: Span, content: Content) -> Content:
    """The content with its upstream, unless its dialect has given it one."""
    request = content.request
    if request.upstream != UNKNOWN_UPSTREAM:
        return content
    upstream = upstream_of(span, request.api, request.model)
    # A span of OpenAI's SDK names OpenAI, even where it called another provider's compatible endpoint.
    is_named = directory.named(span.attributes.label(*_PROVIDER)) not in ("", "openai")
    if request.api is Api.CHAT and content.fidelity is Fidelity.REBUILT and is_named:
        upstream = replace(upstream, api=own_api(upstream.provider, request.model))
    if upstream == UNKNOWN_UPSTREAM:
        return content
    return replace(content, request=replace(request, upstream=upstream))
