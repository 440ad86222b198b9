"""Reads Gemini's requests and replies. The API takes each field's name in camelCase or in snake_case."""

import re
from functools import lru_cache

from ...model import Decision, Json, ToolCall, Usage
from ..errors import is_malformed
from ..shapes import content_text, count, json_text, string, table, tables
from ..thinking import Thinking
from ..turn import Turn, tool_result

_RESULT_WRAPPERS = ({"result"}, {"output"}, {"content"})  # A result has to be an object.


@lru_cache(512)
def camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda found: found[1].upper(), name)


def fields(value: object) -> Json:
    """One of the API's objects, with its own names in camelCase and without those that are null."""
    return {camel_case(name): item for name, item in table(value).items() if item is not None}


def repeated(value: object) -> list[Json]:
    """A list of objects, which may be written as its only item."""
    return [value] if isinstance(value, dict) else tables(value)


def from_wire(body: Json) -> Json:
    """The body, with one spelling for each field that a replay changes."""
    body = {"generationConfig" if name == "generation_config" else name: item for name, item in body.items()}
    if "candidate_count" in (config := table(body.get("generationConfig"))):
        body["generationConfig"] = fields(config)
    if isinstance(body.get("contents"), dict):
        body["contents"] = [body["contents"]]
    return body


def decisions(response: Json) -> list[Decision | None]:
    if "candidates" not in response and table(response.get("promptFeedback")).get("blockReason"):
        return [None]
    return [_candidate(candidate) for candidate in tables(response.get("candidates"))]


def _candidate(candidate: Json) -> Decision | None:
    reason, parts = candidate.get("finishReason"), _parts(candidate.get("content"))
    text, calls = _text(parts), _calls(parts)
    if is_malformed(string(reason)):
        return Decision.malformed(string(candidate.get("finishMessage")) or text)
    if reason == "STOP" or (reason in (None, "MAX_TOKENS") and (text or calls)):
        return Decision(text, calls, cut_off=reason == "MAX_TOKENS")
    return None


def _parts(content: object) -> list[Json]:
    return [fields(part) for part in repeated(table(content).get("parts"))]


def _text(parts: list[Json], separator: str = "") -> str:
    """What is said and shown. Thoughts are no part of it."""
    shown: list[object] = []
    for part in parts:
        if "text" in part and not part.get("thought"):
            shown.append(part["text"])
        elif media := fields(part.get("inlineData") or part.get("fileData")):
            shown.append({"type": string(media.get("mimeType")).partition("/")[0], "source": media})
    return content_text(shown, separator)


def _calls(parts: list[Json]) -> tuple[ToolCall, ...]:
    calls = (table(part["functionCall"]) for part in parts if "functionCall" in part)
    return tuple(ToolCall(string(call.get("name")), json_text(call.get("args") or {})) for call in calls)


def usage(response: Json) -> Usage:
    reported = table(response.get("usageMetadata"))
    return Usage(
        count(reported.get("promptTokenCount")) + count(reported.get("toolUsePromptTokenCount")),
        count(reported.get("candidatesTokenCount")) + count(reported.get("thoughtsTokenCount")),
        cache_read_tokens=count(reported.get("cachedContentTokenCount")),
        flex=reported.get("trafficType") == "ON_DEMAND_FLEX" or reported.get("serviceTier") == "flex",
    )


def turns(body: Json) -> list[Turn]:
    system = _parts(body.get(_system_field(body)))
    found = [Turn("system", _text(system, "\n"))] if system else []
    for content in tables(body.get("contents")):
        parts = _parts(content)
        if content.get("role") in ("model", "assistant"):
            # The SDK's chats keep each chunk of a streamed reply as a content of its own.
            before = found.pop() if found and found[-1].role == "assistant" else Turn("assistant")
            found.append(Turn("assistant", before.text + _text(parts), before.tool_calls + _calls(parts)))
            continue
        results = [_result(table(part["functionResponse"])) for part in parts if "functionResponse" in part]
        found += results
        if len(results) < len(parts) or not parts:
            found.append(Turn("user", _text(parts, "\n")))
    return found


def _result(result: Json) -> Turn:
    response = result.get("response")
    if isinstance(response, dict) and response.keys() in _RESULT_WRAPPERS:
        (response,) = response.values()
    return tool_result(string(result.get("name")), json_text(response))


def tools(body: Json) -> dict[str, Json]:
    groups = (fields(tool).get("functionDeclarations") for tool in repeated(body.get("tools")))
    declared = (fields(function) for group in groups for function in repeated(group))
    return {
        name: table(function.get("parametersJsonSchema")) or json_schema(function.get("parameters"))
        for function in declared
        if (name := string(function.get("name")))
    }


def json_schema(schema: object) -> Json:
    """Gemini's own kind of schema has its types in capitals."""
    converted = fields(schema)
    if isinstance(kind := converted.get("type"), str):
        converted["type"] = kind.lower()
    if properties := table(converted.get("properties")):
        converted["properties"] = {name: json_schema(inner) for name, inner in properties.items()}
    if "items" in converted:
        converted["items"] = json_schema(converted["items"])
    if "anyOf" in converted:
        converted["anyOf"] = list(map(json_schema, tables(converted["anyOf"])))
    return converted


def built_in_tools(body: Json) -> int:
    return sum("computerUse" in fields(tool) for tool in repeated(body.get("tools")))


def thinking(body: Json) -> Thinking:
    """Gemini thinks unasked, and that counts against the cap. A budget of 0 turns it off."""
    config = fields(fields(body.get("generationConfig")).get("thinkingConfig"))
    is_on = config.get("thinkingBudget") != 0 and not re.search(r"gemini-(1|2\.0)", string(body.get("model")))
    return Thinking(is_on, count(config.get("thinkingBudget")))


def with_system_text(body: Json, text: str) -> Json:
    field = _system_field(body)
    system = table(body.get(field))
    return {**body, field: {**system, "parts": [*repeated(system.get("parts")), {"text": text}]}}


def with_system_prompt(body: Json, text: str) -> Json:
    field = _system_field(body)
    return {**body, field: {**table(body.get(field)), "parts": [{"text": text}]}}


def _system_field(body: Json) -> str:
    return "system_instruction" if "system_instruction" in body else "systemInstruction"
