"""The Langfuse SDK's generations: from its OpenAI wrapper, from its LangChain handler, or made by hand."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...model import Api, Content, IncompleteRequestError, Json, Skip
from ...providers import api_of, rebuild
from ...providers.parsing import parse, parse_or_none
from ...providers.rebuilding import parts
from ...providers.rebuilding.shapes import schema_format
from ...providers.rebuilding.transcript import Message, Part, Text, ToolUse, Transcript
from ...providers.shapes import count, string, table
from ..span import Dialect, Span

_PREFIX = "langfuse.observation."
# The OpenAI wrapper writes these where the agent set nothing.
_FILLED_IN = {"temperature": 1, "top_p": 1, "frequency_penalty": 0, "presence_penalty": 0}
_BESIDE_THE_HISTORY = ("functions", "function_call", "tool_choice", "parallel_tool_calls")
_SETTINGS = (
    *("temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty", "seed", "stop", "n"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "reasoning_effort", "verbosity"),
    *("response_format", *_BESIDE_THE_HISTORY),
)
_CALL_BLOCKS = ("tool_use", "tool_call", "function_call", "invalid_tool_call")  # Repeated in `tool_calls`.
_ITEMS = ("message", "function_call", "function_call_output", "reasoning")  # Of the Responses API.


def _is_call(span: Span) -> bool:
    return span.attributes.label(f"{_PREFIX}type") == "generation"


def _model(span: Span) -> str:
    """The OpenAI wrapper keeps only the snapshot that answered. LangChain also says what was asked for."""
    return _metadata(span, "ls_model_name") or span.attributes.label(f"{_PREFIX}model.name")


def _read(span: Span) -> Content:
    if span.attributes.label(f"{_PREFIX}level") == "ERROR":
        raise IncompleteRequestError(Skip.CALL_FAILED)
    given, output = _input(span), _value(span, "output")
    history = given.get("messages", given.get("input"))
    history = [{"role": "user", "content": history}] if isinstance(history, str) else history
    if not isinstance(history, list):
        raise IncompleteRequestError(Skip.INCOMPLETE)
    answers = output if isinstance(output, list) else [output]
    usage = table(_value(span, "usage_details"))
    system = given.get("system") or given.get("instructions")
    transcript = Transcript(
        _api(span, given, [*history, *answers]),
        string(given.get("model")) or _model(span),
        messages=[_message(message) for message in history if not _is_definition(message)],
        instructions=parts.parts_of(system),
        tools=[*(given.get("tools") or ()), *(each["content"] for each in history if _is_definition(each))],
        parameters=_parameters(span, given),
        finish_reason=_metadata(span, "finish_reason"),
        input_tokens=count(usage.get("prompt_tokens") or usage.get("input_tokens") or usage.get("input")),
    )
    if transcript.api is Api.RESPONSES or isinstance(given.get("messages"), str):
        # The history behind a `previous_response_id`, or the prompt around a text that was recorded by hand.
        transcript.unrecorded = Skip.INCOMPLETE
    with suppress(IncompleteRequestError, KeyError):  # The request stands without its answer.
        transcript.answer = _answer(answers)
    content = rebuild(transcript)
    return replace(content, request=replace(content.request, input_tokens=transcript.input_tokens))


def _value(span: Span, name: str) -> Any:
    value = span.attributes.get(_PREFIX + name)
    return parse_or_none(value) or value


def _metadata(span: Span, name: str) -> str:
    return span.attributes.label(f"{_PREFIX}metadata.{name}").strip('"')  # Some releases write it as JSON.


def _input(span: Span) -> Json:
    """The call's arguments, as far as they were kept."""
    given = span.attributes.get(f"{_PREFIX}input")
    if not given:
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES if span.lost_attributes else Skip.NO_CONTENT)
    if isinstance(given, str):
        if "@@@langfuseMedia:" in given:
            raise IncompleteRequestError(Skip.MISSING_MEDIA)
        if given.startswith(("<fully masked", "<truncated")):
            raise IncompleteRequestError(Skip.INCOMPLETE)
        given = parse(given) if given.startswith(('{"', "[{")) else given
    if not isinstance(given, dict):
        return {"messages": given}
    return table(given["kwargs"]) if given.keys() == {"args", "kwargs"} else given  # From `@observe`.


def _api(span: Span, given: Json, items: list[Any]) -> Api:
    if "input" in given or any(
        table(item).get("type") in _ITEMS and "stop_reason" not in item for item in items
    ):
        return Api.RESPONSES
    return Api.MESSAGES if "system" in given else api_of(_metadata(span, "ls_provider"))


def _parameters(span: Span, given: Json) -> Json:
    recorded = table(_value(span, "model.parameters"))
    if _FILLED_IN.keys() <= recorded.keys():
        recorded = {name: value for name, value in recorded.items() if _FILLED_IN.get(name) != value}
    # Some releases write numbers as text.
    recorded = {name: _number(value) for name, value in recorded.items()} | given
    shape = _value(span, "metadata.response_format") or _value(span, "metadata.text_format")
    if isinstance(shape, dict):  # For a class, it is the schema alone.
        is_schema = shape.get("type") not in ("json_schema", "json_object", "text")
        recorded["response_format"] = (
            schema_format(shape, shape.get("title", "response")) if is_schema else shape
        )
    return {name: recorded[name] for name in _SETTINGS if recorded.get(name) not in (None, "Infinity", "inf")}


def _number(value: Any) -> Any:
    return parse(value) if isinstance(value, str) and value.replace(".", "", 1).isdecimal() else value


def _is_definition(message: Any) -> bool:
    """The LangChain handler adds each tool to the history, as a tool's message that answers no call."""
    is_unbound = table(message).get("role") == "tool" and "tool_call_id" not in message
    return is_unbound and isinstance(message.get("content"), dict)


def _message(saved: Json) -> Message:
    match saved.get("type") if "role" not in saved else None:
        case "function_call":
            return Message("assistant", [ToolUse(saved["call_id"], saved["name"], saved["arguments"])])
        case "function_call_output":
            return Message("tool", [parts.tool_result(saved["call_id"], saved["output"])])
        case str():
            return Message("assistant", [parts.part(saved)])
    if saved.get("function_call") or saved["role"] == "function":  # From before tools.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    extra = table(saved.get("additional_kwargs"))
    parsed = [*(saved.get("tool_calls") or ()), *(saved.get("invalid_tool_calls") or ())]
    calls = extra.get("tool_calls") or [{"arguments": call.get("args")} | call for call in parsed]
    content = saved.get("content")
    if calls and isinstance(content, list):
        content = [block for block in content if table(block).get("type") not in _CALL_BLOCKS]
    return parts.chat_message(extra | saved | {"content": content, "tool_calls": calls})


def _answer(outputs: list[Any]) -> list[Part]:
    found: list[Part] = []
    for output in outputs:
        match output:
            case str():
                found.append(Text(output))
            case {"choices": [{"message": dict() as message}, *_]}:
                found += _message(message).parts
            case {"role": _} | {"type": _}:
                found += _message(output).parts
            case {"tool_calls": _} | {"content": _}:
                found += _message({"role": "assistant"} | output).parts
            case dict() | list():  # JSON that a stream wrote, which reads like a message of its own.
                found.append(parts.text(output))
    return found


DIALECT = Dialect(_is_call, _read, _model)
