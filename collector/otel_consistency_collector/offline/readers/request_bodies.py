"""Tells which provider API a saved request body is for."""

from contextlib import suppress

from ... import providers
from ...model import Api, IncompleteRequestError, Json, Request, Skip

_DISTANCES = {None: 0, Skip.UNSAFE_FIELD: 2, Skip.MALFORMED: 3}


def request_of(body: Json) -> Request | None:
    """The request in the first API that knows all its fields, else in the one that comes nearest."""
    return next(iter(readings_of(body)), None)


def readings_of(body: Json) -> list[Request]:
    """The request in each API that fits it best. A plain chat is the same in OpenAI's and Anthropic's."""
    specs = [spec for api, spec in providers.SPECS.items() if api is not Api.INVOKE or "modelId" in body]
    if "modelId" in body:  # As Bedrock's client names it.
        body = {("model" if name == "modelId" else name): value for name, value in body.items()}
    requests = []
    for spec in specs:
        with suppress(IncompleteRequestError):
            requests += [providers.wire_request(spec.api, body)] if body.get(spec.history_field) else []
    distances = [*map(_distance, requests)]
    return [each for each, distance in zip(requests, distances, strict=True) if distance == min(distances)]


def _distance(request: Request) -> list[int]:
    """The history and the tools count first: one API takes another's function for a hosted tool."""
    names = ("model", "tools", providers.history_field(request.api))
    core = request.with_body({name: value for name, value in request.body.items() if name in names})
    return [_DISTANCES.get(providers.check(each), 1) for each in (core, request)]
