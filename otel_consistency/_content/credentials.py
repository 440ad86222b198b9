"""Takes out the credentials that travel inside a body: those of hosted tools, gateways and addresses."""

import re
from functools import lru_cache
from typing import Any

from .._apis.api import Json, field, listed

_REMOVED = "REDACTED"

_BULK = {"messages", "input", "system", "instructions", "tools", "contents", "toolConfig"}
_OWN_TOOLS = ("function", "custom")  # The agent runs them, so the provider needs no key for them.
_SECRET_FIELD = re.compile(
    r"([\w-]+[_-])?(authorization|authentication|headers|(api|access|secret|private)[_-]?key|secrets?|password"
    r"|credentials)|(?!(bos|eos|pad|unk|stop)_)[\w-]+[_-]token"  # Not a tokenizer's.
    r"|(access|auth|bearer|id|session)Token|(api_?key_?string|api_?auth|auth_?config|client_?secret)"
    r"|data_?sources",  # Azure's search indexes, whose `parameters` hold keys and connection strings.
    re.IGNORECASE,
)
# Schemas name such fields without holding them, and a tool call's input is the decision itself.
_NOT_SETTINGS = {
    *("parameters", "input_schema", "output_schema", "schema", "json_schema", "logprobs"),
    *("functionDeclarations", "function_declarations", "responseSchema", "response_schema", "inputSchema"),
    *("functionCall", "function_call", "functionResponse", "function_response", "toolResult", "arguments"),
}
_GEMINI_OWN_TOOLS = ({"functionDeclarations"}, {"function_declarations"})

# A user and password, or a name so long that it is a token.
_USER_INFO = r"(?<=://)(?:[^\s/?#@\"\\:]*:[^\s/?#\"\\]+|[\w.-]{20,})(?=@)"
_SECRET_PARAMETER = (
    r"(?i:[?&](?:[\w.-]*(?:api[_-]?key|[_-]token|secret|password|signature|credential)|key|token|sig)=)"
)
_IN_ADDRESS = re.compile(rf"{_USER_INFO}|({_SECRET_PARAMETER})[^\s&#\"'\\)<>]+")
_ADDRESS = re.compile(r"://[^\s\"<>]+")
_ADDRESS_TO_FIRST_SIGN = re.compile(rb"://[^\s\"@=]*([@=]?)")  # Always matches, so no byte is read twice.
_ORIGIN = re.compile(r"(\w+://)(?:[^/?#]*@)?([^/?#]*)")


def in_settings(request: Json) -> bool:
    """Whether a request holds any outside its prompt. That part is small, and the SDK has it unserialised."""
    for name, value in request.items():
        if name in _BULK or isinstance(value, (int, float)):
            continue
        if _is_secret(name, value) or without_credentials(value) != value:
            return True
    return has_hosted_tools(request)


def has_hosted_tools(document: Json) -> bool:
    for tool in listed(document.get("tools")):
        # Spelled out, since it runs for each tool of each call.
        kind = tool.get("type") if type(tool) is dict else field(tool, "type")
        if kind not in _OWN_TOOLS and (kind or not (field(tool, "name") or set(tool) in _GEMINI_OWN_TOOLS)):
            return True
    return False


def in_addresses(body: bytes) -> bool:
    """Whether any address in a body might hold one. Far cheaper than parsing the body."""
    return (b"@" in body or b"=" in body) and any(_ADDRESS_TO_FIRST_SIGN.findall(body))


def without_credentials(value: Any, *, is_settings: bool = True) -> Any:
    if isinstance(value, str):
        return _ADDRESS.sub(_clean_address, value) if "://" in value else value
    if isinstance(value, list):
        return [without_credentials(item, is_settings=is_settings) for item in value]
    if not isinstance(value, dict):
        return value
    is_settings = is_settings and not (value.get("type") == "object" and "properties" in value)  # A schema.
    cleaned: Json = {}
    for name, item in value.items():
        if is_settings and _is_secret(name, item):
            cleaned[name] = _REMOVED
        elif is_settings and _is_server_address(value, name) and isinstance(item, str):
            cleaned[name] = _origin(item)
        elif is_settings and name in ("streamableHttpTransport", "streamable_http_transport"):
            cleaned[name] = {"url": _origin(str(field(item, "url")))}
        else:
            is_data = name in _NOT_SETTINGS or (name == "input" and isinstance(item, dict))
            cleaned[name] = without_credentials(item, is_settings=is_settings and not is_data)
    return cleaned


def _is_secret(name: str, value: Any) -> bool:
    return isinstance(value, (str, dict, list)) and bool(value) and _is_secret_name(name)


@lru_cache(maxsize=256)
def _is_secret_name(name: object) -> bool:
    return _SECRET_FIELD.fullmatch(str(name)) is not None


def _is_server_address(holder: dict[str, Any], name: str) -> bool:
    return name == "server_url" or (name == "url" and holder.get("type") == "url" and "name" in holder)


def _origin(address: str) -> str:
    """Some MCP hosts put the key in the path."""
    return "".join(origin.groups()) if (origin := _ORIGIN.match(address)) else _REMOVED


def _clean_address(address: re.Match[str]) -> str:
    return _IN_ADDRESS.sub(lambda secret: (secret[1] or "") + _REMOVED, address[0])
