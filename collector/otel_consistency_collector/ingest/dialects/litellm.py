"""LiteLLM's arguments, which it and the frameworks that use it record in place of what was sent."""

from dataclasses import replace
from urllib.parse import quote, urlsplit

from ...model import Api, Content, Fidelity, Json, Upstream
from ...providers import directory
from ...providers.safety import names
from ...providers.shapes import string
from ...providers.translation import own_api, split_prefix

# LiteLLM sends these to an address of the user's, in Chat Completions.
_OWN_SERVERS = ("litellm_proxy", "hosted_vllm", "openai_like", "custom_openai", "lm_studio", "llamafile")
_NOT_SENT = names(
    """
    num_retries retry_strategy retry_policy drop_params additional_drop_params allowed_openai_params
    custom_llm_provider caching cache fallbacks context_window_fallback_dict model_list model_info api_type
    deployment_id base_model acompletion client logger_fn no-log stream_timeout force_timeout ssl_verify
    input_cost_per_token output_cost_per_token shared_session proxy_server_request tags callbacks
    """
)
_NOT_SENT_PREFIXES = ("aws_", "vertex_", "azure_", "litellm_", "_")


def as_sent(content: Content, arguments: Json | None = None) -> Content:
    """The call without LiteLLM's own options, and with its provider, which a model's prefix names.

    One prefix is taken off: what follows may be a router's own.
    """
    request, arguments = content.request, arguments or {}
    body = {
        name: value
        for name, value in request.body.items()
        if name not in _NOT_SENT and not name.startswith(_NOT_SENT_PREFIXES)
    }
    prefix, _, rest = request.model.partition("/")
    if prefix in _OWN_SERVERS and rest:
        return replace(content, request=request.with_body({**body, "model": rest}))
    provider, model = split_prefix(request.model)
    if chosen := string(arguments.get("custom_llm_provider")):
        provider, model = (
            (provider, model) if provider == directory.named(chosen) else (chosen, request.model)
        )
    version = string(arguments.get("api_version")) if provider == "azure" else ""
    upstream = directory.upstream(
        request.api,
        model,
        name=provider or directory.maker_of(model),
        host=_host(string(arguments.get("api_base") or arguments.get("base_url"))),
        path=f"?api-version={quote(version, errors='replace')}" if version else "",
    )
    # As `openai/…`, it speaks Chat Completions to whichever host it is given.
    if request.api is Api.CHAT and provider != "openai" and (api := own_api(upstream.provider, model)):
        # A gateway takes it as it is. For the provider itself, it is translated when it is replayed.
        request = replace(request, body=body, upstream=Upstream(upstream.provider, api=api))
        return Content(request, content.decision, Fidelity.REBUILT)
    return replace(content, request=replace(request, body={**body, "model": model}, upstream=upstream))


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
