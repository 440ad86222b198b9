"""Copies of a request with another system prompt, other tools or another temperature, in any API."""

from collections.abc import Sequence
from itertools import takewhile

from ..model import IncompleteRequestError, InputError, Json, Request
from .gemini.format import fields, json_schema, repeated
from .rebuilding.transcript import Message, Text, Transcript
from .registry import SPECS
from .shapes import table
from .spec import ApiSpec


def system_prompt(request: Request) -> str:
    """The instructions that open the request. One that comes later in the history is no part of them."""
    opening = takewhile(lambda turn: turn.role == "system", SPECS[request.api].turns(request.body))
    return "\n\n".join(turn.text for turn in opening)


def with_system_prompt(request: Request, text: str) -> Request:
    """`text` in place of the whole system prompt. Raises InputError where the request has no such part."""
    return request.with_body(SPECS[request.api].with_system_prompt(_unsigned(request), text))


def with_temperature(request: Request, temperature: float) -> Request:
    spec = SPECS[request.api]
    sampling = spec.sampling(request.body) | {"temperature": temperature}
    return request.with_body(spec.with_sampling(request.body, sampling))


def with_tools(request: Request, tools: Sequence[Json]) -> Request:
    """These tools in place of the request's. Functions in another API's shape are written in its own.

    Raises InputError where the API takes no tools.
    """
    spec = SPECS[request.api]
    if spec.chat_api:
        raise InputError(f"{request.api} takes one text, and no tools.")
    own = [tool for tool in tools if _is_own(spec, tool)]
    declared = own + _written(
        spec, [each for tool in tools if tool not in own for each in functions_in(tool)]
    )
    # The forerunner of `tools` can't stand beside it.
    body = {
        name: item for name, item in _unsigned(request).items() if name not in ("functions", "function_call")
    }
    if holder := spec.tools_holder:
        return request.with_body(body | {holder: table(body.get(holder)) | {"tools": declared}})
    return request.with_body(body | {"tools": declared})


def functions_in(tool: Json) -> list[Json]:
    """The functions that one entry of any API's `tools` declares, in a shape that every writer reads."""
    if spec := table(tool.get("toolSpec")):
        return [spec | {"inputSchema": table(spec.get("inputSchema")).get("json")}]
    if declared := repeated(fields(tool).get("functionDeclarations")):
        return [each | {"parameters": _schema(each)} for each in map(fields, declared)]
    is_function = tool.get("type") in (None, "function") or "input_schema" in tool
    return [tool] if is_function and (tool.get("name") or table(tool.get("function")).get("name")) else []


def _schema(function: Json) -> Json:
    return table(function.get("parametersJsonSchema")) or json_schema(function.get("parameters"))


def _is_own(spec: ApiSpec, tool: Json) -> bool:
    """Whether it has the fields that this API's writer would give it. What is no function stays as it is."""
    return all(
        fields(written).keys() <= fields(tool).keys() for written in _written(spec, functions_in(tool))
    )


def _written(spec: ApiSpec, functions: list[Json]) -> list[Json]:
    if not functions:
        return []
    try:
        body = spec.write(
            Transcript(spec.api, "model", messages=[Message("user", [Text("-")])], tools=functions)
        )
    except (IncompleteRequestError, AttributeError, KeyError, TypeError):
        raise InputError(
            "A tool lacks its schema or its description. Define each as a request does."
        ) from None
    written: list[Json] = (body[spec.tools_holder] if spec.tools_holder else body)["tools"]
    return written


def _unsigned(request: Request) -> Json:
    """The body without the signed thinking that the provider would refuse after any change before it."""
    return SPECS[request.api].after_redaction(request.body, None)
