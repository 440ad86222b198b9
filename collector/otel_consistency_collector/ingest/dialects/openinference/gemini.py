"""Google's Gen AI SDK under OpenInference: `input.value` is the request, with every key in snake_case.

That changes the user's own keys too, such as a parameter `orderId`. We restore those that the span spells
out elsewhere: in a schema's `required`, and in the calls and results of its other attributes.
"""

import re
from collections.abc import Iterator
from typing import Any

from .... import providers
from ....model import Api, Content, Fidelity, Json
from ....providers.parsing import parse_or_none
from ....providers.shapes import table, tables
from ...span import Span
from ..google import as_sent

_NAME_LISTS = ("required", "property_ordering", "$ref", "ref")
_UNCHANGED = re.compile(r"llm\.(in|out)put_messages\..*\.(function\.arguments|message\.content)")


def is_input(given: Any) -> bool:
    return isinstance(given, dict) and isinstance(given.get("contents"), list) and "config" not in given


def read(span: Span, given: Json, reply: Any) -> Content:
    attributes = span.attributes
    spelled = set(_listed_names(given))
    for key in filter(_UNCHANGED.fullmatch, attributes.raw):
        spelled.update(_keys(parse_or_none(attributes.get(key))))
    spelling = {snake: name for name in sorted(spelled) if (snake := _snake_case(name)) not in spelled}
    model = attributes.label("llm.model_name").removeprefix("models/")
    request = providers.wire_request(Api.GEMINI, {**as_sent(given, spelling), "model": model})
    response = as_sent(table(reply))
    # Where the SDK ran the tools itself, the span has its first request and its last reply.
    if later := tables(response.get("automaticFunctionCallingHistory"))[len(given["contents"]) :]:
        response = {"candidates": [{"content": later[0], "finishReason": "STOP"}]}
    has_ended = all("finishReason" in candidate for candidate in tables(response.get("candidates")))
    return Content(request, providers.decision(Api.GEMINI, response) if has_ended else None, Fidelity.REBUILT)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _listed_names(value: Any, is_listed: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _listed_names(item, key in _NAME_LISTS)
    elif isinstance(value, list):
        for item in value:
            yield from _listed_names(item, is_listed)
    elif is_listed and isinstance(value, str):
        yield value.rpartition("/")[2]


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys(item)
