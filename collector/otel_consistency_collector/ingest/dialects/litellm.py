"""LiteLLM's way of naming a model, `provider/model`, which the frameworks that use it keep in their spans."""

from dataclasses import replace

from ...model import Api, Content, Fidelity, Upstream
from ...providers import directory
from ...providers.translation import own_api, split_prefix

# LiteLLM sends these to an address of the user's, in Chat Completions.
_OWN_SERVERS = ("litellm_proxy", "hosted_vllm", "openai_like", "custom_openai", "lm_studio", "llamafile")


def unprefixed(content: Content, host: str = "") -> Content:
    """The call as LiteLLM sent it. It takes off one prefix: what follows may be a router's own."""
    request = content.request
    (provider, model), (prefix, _, rest) = split_prefix(request.model), request.model.partition("/")
    if prefix in _OWN_SERVERS and rest:
        return replace(content, request=request.with_body({**request.body, "model": rest}))
    provider = provider or _BY_MAKER.get(directory.maker_of(model), "")
    if request.api is Api.CHAT and (api := own_api(provider, model)):
        # A gateway takes it as it is. For the provider itself, it is translated when it is replayed.
        return Content(
            replace(request, upstream=Upstream(provider, api=api)), content.decision, Fidelity.REBUILT
        )
    upstream = directory.upstream(request.api, model, name=provider, host=host)
    return replace(
        content, request=replace(request, body={**request.body, "model": model}, upstream=upstream)
    )


_BY_MAKER = {"anthropic": "anthropic", "google": "vertex", "bedrock": "bedrock", "openai": "openai"}
