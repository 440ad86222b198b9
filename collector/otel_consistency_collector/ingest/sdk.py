"""From the arguments of an SDK's method, which is what some instrumentations record, to a request body."""

from typing import Any

from .. import providers
from ..model import Api, Json, Request, Skip
from .values import IncompleteRequestError

# These steer the client, and never reach the body.
_CLIENT_ONLY = frozenset(
    {
        "extra_headers",
        "extra_query",
        "timeout",
        "max_retries",
        "request_timeout",
        "default_headers",
        "headers",
    }
    | {"base_url", "api_base", "api_version", "azure_endpoint", "organization"}
)
_CREDENTIALS = frozenset(
    {"api_key", "apikey", "api-key", "authorization", "authorization_token", "auth_token", "access_token"}
    | {"azure_ad_token", "openai_api_key", "anthropic_api_key", "client_secret", "vertex_credentials"}
    | {"aws_access_key_id", "aws_secret_access_key", "aws_session_token"}
)
# What says where a hosted tool is, and how to get in.
_CONNECTION = frozenset({"headers", "server_url", "url", "domain_secrets"}) | _CREDENTIALS
_SETTINGS_WITH_SECRETS = ("mcp_servers", "compound_custom", "container", "metadata")
_OWN_TOOLS = (None, "function", "custom")


def wire_request(api: Api, arguments: Json) -> Request:
    """Raises Hole where there is no history in it."""
    extra = arguments.get("extra_body")
    merged = {**arguments, **extra} if isinstance(extra, dict) else arguments
    body = {
        name: value
        for name, value in merged.items()
        if name != "extra_body" and name not in _CLIENT_ONLY and name.lower() not in _CREDENTIALS
    }
    for name in _SETTINGS_WITH_SECRETS:
        if name in body:
            body[name] = _without(_CREDENTIALS if name == "metadata" else _CONNECTION, body[name])
    if isinstance(tools := body.get("tools"), list):
        body["tools"] = [_without(_CONNECTION, tool) if _is_hosted(tool) else tool for tool in tools]
    history = body.get(providers.history_field(api))
    # A Responses request may rest wholly on what the provider holds, which the allow-list names.
    if not isinstance(history, list) and not (api is Api.RESPONSES and isinstance(history, str | None)):
        raise IncompleteRequestError(Skip.MALFORMED)
    return Request(api, body)


def _is_hosted(tool: Any) -> bool:
    if not isinstance(tool, dict) or tool.get("type") in _OWN_TOOLS:
        return False
    return "tools" not in tool  # A namespace of functions holds schemas, where any name may occur.


def _without(names: frozenset[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without(names, item) for name, item in value.items() if name.lower() not in names}
    return [_without(names, item) for item in value] if isinstance(value, list) else value
