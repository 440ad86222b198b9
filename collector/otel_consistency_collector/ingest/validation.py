"""Tells misshapen content from a fault of ours, once a dialect has failed on a span.

Dialects take shapes on trust, since checking every value of every span first would slow ingest down.
A failure that this module can't explain counts as ours.
"""

from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Any

from ..model import IncompleteRequestError
from ..providers.parsing import parse_or_none
from . import events
from .span import Span


def _each(kind: type | UnionType, names: str) -> dict[str, type | UnionType]:
    return dict.fromkeys(names.split(), kind)


# What a field may hold in any dialect, by the last word of its name.
_TYPES = {
    **_each(str, "role type toolName toolCallId call_id tool_use_id"),
    **_each(str | NoneType, "name finish_reason model mime_type media_type mediaType filename tool_call_id"),
    **_each(str | list | NoneType, "id"),
    **_each(dict, "invocation_parameters model_request_parameters"),
    **_each(str | list | dict | NoneType, "content output"),
    **_each(dict, "function kwargs additional_kwargs response_metadata message tool_call providerOptions"),
    **_each(dict | NoneType, "toolChoice output_object"),
    **_each(dict | str | NoneType, "tool_choice response_format structured_output_schema json_schema"),
    **_each(int | float | NoneType, "max_tokens top_k seed count index temperature top_p"),
    **_each(list, "parts function_tools output_tools generations"),
    **_each(list | NoneType, "messages tools definitions tool_calls invalid_tool_calls toolCalls choices"),
}
_ITEM_TYPES = {
    **_each(dict, "messages tools definitions tool_calls toolCalls function_tools output_tools choices"),
    **_each(dict | str, "parts content input output system_instructions"),
    "id": str,
}
_FREE_FORM = ("arguments", "args", "properties")  # Below these, names are the user's own.


def is_misshapen(span: Span, error: Exception) -> bool:
    """Whether the span's content explains `error`: a field is missing, or of a type that it can't have."""
    if isinstance(error, KeyError) and error.args and error.args[0] in (*_TYPES, *_ITEM_TYPES, *_FREE_FORM):
        return True
    try:
        fields = [(key, span.attributes.get(key)) for key in span.attributes.raw]
        fields += [field for event in events.of_span(span) for field in event.fields.items()]
    except IncompleteRequestError:
        return True
    return not all(_fit(key.rpartition(".")[2], value) for key, value in fields)


def _fit(name: str, value: Any) -> bool:
    if name in _FREE_FORM:
        return True
    kind = _TYPES.get(name, object)
    if isinstance(value, str) and (parsed := parse_or_none(value)) is not None:
        value = value if kind is str else parsed
    return isinstance(value, kind) and all(_members_fit(name, value))


def _members_fit(name: str, value: Any) -> Iterator[bool]:
    if isinstance(value, dict):
        yield from (_fit(key, item) for key, item in value.items())
    elif isinstance(value, list):
        match value:
            case [[dict(), *_] as batch] if name in ("messages", "generations"):  # LangChain's.
                value = batch
        for item in value:
            item = parse_or_none(item) or item
            yield isinstance(item, _ITEM_TYPES.get(name, object)) and _fit("", item)
