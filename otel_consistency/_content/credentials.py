"""Takes out the credentials that travel inside a body: those of hosted tools, gateways and addresses."""

import re
from typing import Any

_REMOVED = "REDACTED"

# Far cheaper than parsing. Every field that `_SECRET_FIELD` matches in a hosted tool or for a gateway,
# and every MCP server's address, comes with one of these.
_SIGNS = re.compile(
    rb'"(?:(?<=_key")|(?<=piKey")|(?<=token")|(?<=ecret")|(?<=crets")|(?<=ssword")|(?<=eaders")'
    rb'|(?<=ntials")|(?<=ization")|(?<=r_url")|(?<=ervers")):'
)
_SECRET_FIELD = re.compile(
    r"(\w+_)?(authorization|headers|api_key|apiKey|access_key|secret_key|secrets?|password|credentials)|\w+_token"
)
# Schemas name such fields without holding them, and a tool call's input is the decision itself.
_NOT_SETTINGS = {"parameters", "input_schema", "output_schema", "schema", "json_schema", "logprobs"}

_USER_INFO = r"(?<=://)[^\s/?#@\"\\:]*:[^\s/?#\"\\]+(?=@)"
_SECRET_PARAMETER = (
    r"(?i:[?&](?:[\w.-]*(?:api[_-]?key|[_-]token|secret|password|signature|credential)|key|token|sig)=)"
)
_IN_ADDRESS = re.compile(rf"{_USER_INFO}|({_SECRET_PARAMETER})[^\s&#\"'\\)<>]+")
_ADDRESS = re.compile(r"://[^\s\"<>]+")
_SUSPECT_ADDRESS = re.compile(rb"://[^\s\"@=]*[@=]")
_ORIGIN = re.compile(r"(\w+://)(?:[^/?#]*@)?([^/?#]*)")


def may_hold_credentials(body: bytes) -> bool:
    return bool(_SIGNS.search(body) or _SUSPECT_ADDRESS.search(body))


def without_credentials(value: Any, *, is_settings: bool = True) -> Any:
    if isinstance(value, str):
        return _ADDRESS.sub(_clean_address, value) if "://" in value else value
    if isinstance(value, list):
        return [without_credentials(item, is_settings=is_settings) for item in value]
    if not isinstance(value, dict):
        return value
    cleaned = {}
    for name, item in value.items():
        if is_settings and item and _SECRET_FIELD.fullmatch(name) and isinstance(item, str | dict | list):
            cleaned[name] = _REMOVED
        elif is_settings and _is_server_address(value, name) and isinstance(item, str):
            # Some MCP hosts put the key in the path.
            cleaned[name] = "".join(origin.groups()) if (origin := _ORIGIN.match(item)) else _REMOVED
        else:
            is_data = name in _NOT_SETTINGS or (name == "input" and isinstance(item, dict))
            cleaned[name] = without_credentials(item, is_settings=is_settings and not is_data)
    return cleaned


def _is_server_address(holder: dict[str, Any], name: str) -> bool:
    return name == "server_url" or (name == "url" and holder.get("type") == "url" and "name" in holder)


def _clean_address(address: re.Match[str]) -> str:
    return _IN_ADDRESS.sub(lambda secret: (secret[1] or "") + _REMOVED, address[0])
