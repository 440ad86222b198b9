"""Turns the arguments of an SDK's method, which some instrumentations record, into a request body."""

from typing import Any

from ..model import Json
from .shapes import table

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
_SETTINGS_WITH_SECRETS = ("mcp_servers", "compound_custom", "container", "metadata", "extra_body")
_OWN_TOOLS = (None, "function", "custom")


def request_body(arguments: Json) -> Json:
    """The body, without the client's own options and without credentials."""
    body = {
        name: value
        for name, value in _with_extra_body(arguments).items()
        if name not in _CLIENT_ONLY and name.lower() not in _CREDENTIALS
    }
    for name in _SETTINGS_WITH_SECRETS:
        if name in body:
            body[name] = _without(_CREDENTIALS if name == "metadata" else _CONNECTION, body[name])
    if isinstance(tools := body.get("tools"), list) and any(map(_is_hosted, tools)):
        body["tools"] = [_without(_CONNECTION, tool) if _is_hosted(tool) else tool for tool in tools]
    return body


def _with_extra_body(arguments: Json) -> Json:
    """An SDK merges `extra_body` into the body. Gemini reads `google` in a field of that very name."""
    if "extra_body" not in arguments:
        return arguments
    merged = dict(arguments)
    extra = dict(table(merged.pop("extra_body")))
    if "google" in extra:
        merged["extra_body"] = {"google": extra.pop("google")}
    return merged | extra


def _is_hosted(tool: Any) -> bool:
    if not isinstance(tool, dict) or tool.get("type") in _OWN_TOOLS:
        return False
    return "tools" not in tool  # A namespace of functions holds schemas, where any name may occur.


def _without(names: frozenset[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without(names, item) for name, item in value.items() if name.lower() not in names}
    return [_without(names, item) for item in value] if isinstance(value, list) else value
