"""The API's description, made from the routes and their types."""

from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from ..model import Json
from .responses import JSON_LINES, Download
from .routes import ROUTES, Route

_REFERENCE = "#/components/schemas/{model}"
_ERRORS = {
    "400": "A value is wrong, or the action can't be taken.",
    "401": "The read token is missing or wrong.",
    "403": "The Host is unknown, the request came from another site, or the token can only view.",
    "404": "There is no such thing.",
    "409": "The thing has changed since the revision that was sent.",
    "503": "The store or the budget can't be used now.",
}
_PROBLEM = {"type": "object", "properties": {"message": {"type": "string"}}, "required": ["message"]}


@cache
def description() -> Json:
    adapters: list[Any] = [(route, "serialization", TypeAdapter(route.view)) for route in ROUTES]
    views, shared = TypeAdapter.json_schemas(adapters, ref_template=_REFERENCE)
    schemas = shared["$defs"] | {"Problem": _PROBLEM}
    paths = {}
    for route in ROUTES:
        asked = route.query.model_json_schema(ref_template=_REFERENCE)
        schemas |= asked.get("$defs", {})
        paths[route.api_path] = {
            route.method.lower(): _operation(route, asked, views[route, "serialization"])
        }
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "otel-consistency inspector",
            "version": version("otel-consistency"),
            "description": "Times are Unix seconds. Ratios run from 0 to 1. What is not known is null.",
        },
        "security": [{"read_token": []}, {}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"read_token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, asked: Json, view: Json) -> Json:
    fields: dict[str, Json] = asked["properties"]
    in_path = [name for name in fields if f"{{{name}}}" in route.path]
    rest = {name: schema for name, schema in fields.items() if name not in in_path}
    problem = _json({"$ref": _REFERENCE.format(model="Problem")})
    answer = {"content": {JSON_LINES: {}}} if route.view is Download else _json(view)
    operation: Json = {
        "operationId": route.answer.__name__,
        "summary": route.summary,
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": fields[name]} for name in in_path
        ],
        "responses": {"200": {"description": route.summary, **answer}}
        | {status: {"description": text, **problem} for status, text in _ERRORS.items()},
    }
    if route.takes_file:
        del rest["file"]
        operation["requestBody"] = {"required": True, **_json({"type": "array", "items": {"type": "object"}})}
    elif route.method == "POST":
        body = _json({"type": "object", "properties": rest, "additionalProperties": False})
        return operation | {"requestBody": body} if rest else operation
    operation["parameters"] += [{"name": name, "in": "query", "schema": s} for name, s in rest.items()]
    return operation


def _json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}
