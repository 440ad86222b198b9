"""The objects of Google's Gen AI SDK, as Python dumps them, and the `LlmRequest` of its agent kit, ADK."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ... import providers
from ...model import Api, Content, Decision, Fidelity, IncompleteRequestError, Json, Skip
from ...providers import directory
from ...providers.gemini import format as gemini
from ...providers.rebuilding import parts
from ...providers.rebuilding.shapes import present, schema_format
from ...providers.rebuilding.transcript import Message, Part, Reasoning, Text, ToolUse, Transcript
from ...providers.safety import names
from ...providers.shapes import string, table, tables
from . import litellm

# Below the first, every key is the user's own. In the second, the keys alone are, and name schemas.
_DATA = names("args default const example examples enum labels partMetadata")
_NAMED_SCHEMAS = names("properties defs $defs definitions patternProperties")
# The SDK's `config` holds the request's other fields and the client's options, beside `generationConfig`.
_BESIDE_SAMPLING = names(
    """
    systemInstruction tools toolConfig safetySettings cachedContent labels modelArmorConfig serviceTier store
    cacheControl continuationToken
    """
)
_CLIENT_ONLY = names("httpOptions automaticFunctionCalling shouldReturnHttpResponse automaticContinuation")
_LITELLMS_PREFIX = re.compile(r"(?!models/|projects/|publishers/|endpoints/)[a-z_]+/")
# What ADK passes on to LiteLLM, under the names of Chat Completions.
_FOR_LITELLM = {
    "temperature": "temperature",
    "maxOutputTokens": "max_completion_tokens",
    "topP": "top_p",
    "topK": "top_k",
    "stopSequences": "stop",
    "presencePenalty": "presence_penalty",
    "frequencyPenalty": "frequency_penalty",
}


def as_sent(value: Any, spelling: Mapping[str, str] | None = None, within: str = "") -> Any:
    """A dump with the API's names in camelCase. `spelling` restores the user's own, where they changed."""
    spelling = spelling or {}
    if isinstance(value, list):
        return [as_sent(item, spelling, within) for item in value]
    if not isinstance(value, dict):
        return value
    sent = {}
    for key, item in value.items():
        name = gemini.camel_case(key)
        if name in _DATA or (name, within) == ("response", "functionResponse"):
            sent[name] = _respelled(item, spelling)
        elif name in _NAMED_SCHEMAS and isinstance(item, dict):
            sent[name] = {spelling.get(own, own): as_sent(each, spelling) for own, each in item.items()}
        elif item is not None:
            sent[name] = as_sent(item, spelling, name)
    return sent


def _respelled(value: Any, spelling: Mapping[str, str]) -> Any:
    if spelling and isinstance(value, dict):
        return {spelling.get(key, key): _respelled(item, spelling) for key, item in value.items()}
    return [_respelled(item, spelling) for item in value] if spelling and isinstance(value, list) else value


def is_adk_request(given: Any) -> bool:
    return isinstance(given, dict) and given.keys() >= {"contents", "config"}


def read_adk(given: Json, reply: Any) -> Content:
    """`reply` is an `LlmResponse`. ADK writes both in Gemini's shape, whichever model it calls."""
    request, candidate = as_sent(given), as_sent(table(reply))
    model, config = string(request.get("model")), table(request["config"])
    if not model or not isinstance(request["contents"], list):
        raise IncompleteRequestError(Skip.INCOMPLETE)
    body = {name: value for name, value in config.items() if name in _BESIDE_SAMPLING}
    if isinstance(system := body.get("systemInstruction"), str):
        body["systemInstruction"] = {"parts": [{"text": system}], "role": "user"}
    sampling = {name: value for name, value in config.items() if name not in _BESIDE_SAMPLING | _CLIENT_ONLY}
    if string(table(sampling.get("responseSchema")).get("type")).islower():  # The SDK has yet to convert it.
        sampling["responseJsonSchema"] = sampling.pop("responseSchema")
    body |= {
        "model": model.removeprefix("models/"),
        "contents": request["contents"],
        "generationConfig": sampling,
    }
    candidate.setdefault("finishReason", candidate.get("errorCode"))
    live = None if candidate.get("partial") else providers.decision(Api.GEMINI, {"candidates": [candidate]})
    if _LITELLMS_PREFIX.match(model) or directory.maker_of(model) not in ("", "google"):
        return _through_litellm(body, live)
    return Content(providers.wire_request(Api.GEMINI, body), live, Fidelity.REBUILT)


def _through_litellm(body: Json, live: Decision | None) -> Content:
    sampling = body["generationConfig"]
    parameters = {ours: sampling[name] for name, ours in _FOR_LITELLM.items() if name in sampling}
    if schema := sampling.get("responseJsonSchema") or gemini.json_schema(sampling.get("responseSchema")):
        parameters["response_format"] = schema_format(schema)
    schemas = gemini.tools(body)
    if any(tool.keys() - {"functionDeclarations"} for tool in tables(body.get("tools"))):
        raise IncompleteRequestError(Skip.HOSTED_TOOL)
    declared = (
        each for tool in tables(body.get("tools")) for each in tables(tool.get("functionDeclarations"))
    )
    transcript = Transcript(
        Api.CHAT,
        body["model"],
        messages=[_message(content) for content in tables(body["contents"])],
        instructions=_message(table(body.get("systemInstruction"))).parts,
        tools=[
            present(name=each["name"], description=each.get("description"), parameters=schemas[each["name"]])
            for each in declared
        ],
        parameters=parameters,
    )
    if live and live.tool_calls and not schemas:
        raise IncompleteRequestError(Skip.MISSING_TOOLS)
    return litellm.as_sent(replace(providers.rebuild(transcript), decision=live))


def _message(content: Json) -> Message:
    return Message(parts.role(content.get("role") or "user"), [*map(_part, tables(content.get("parts")))])


def _part(part: Json) -> Part:
    match part:
        case {"thought": True}:
            return Reasoning(None, string(part.get("text")))
        case {"text": str(text)}:
            return Text(text)
        case {"functionCall": dict(call)}:
            signed = parts.sent_back(
                {"provider_specific_fields": {"thought_signature": part.get("thoughtSignature")}}
            )
            arguments = json.dumps(call.get("args") or {}, ensure_ascii=False)
            return ToolUse(string(call.get("id")), call["name"], arguments, signed)
        case {"functionResponse": dict(result)}:
            return parts.tool_result(result.get("id"), json.dumps(result.get("response"), ensure_ascii=False))
        case {"inlineData": dict(blob)}:  # Python writes it in the alphabet for URLs.
            data = string(blob.get("data")).replace("-", "+").replace("_", "/")
            return parts.media(data, blob.get("mimeType"))
    raise IncompleteRequestError(Skip.MISSING_MEDIA if "fileData" in part else Skip.INCOMPLETE)
