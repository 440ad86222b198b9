"""Tells which provider API a saved request body is for."""

from contextlib import suppress

from ... import providers
from ...model import Api, IncompleteRequestError, Json, Request, Skip


def request_of(body: Json) -> Request | None:
    """The request in the first API that knows all its fields, else in the one that comes nearest."""
    specs = [spec for api, spec in providers.SPECS.items() if api is not Api.INVOKE or "modelId" in body]
    if "modelId" in body:  # As Bedrock's client names it.
        body = {("model" if name == "modelId" else name): value for name, value in body.items()}
    requests = []
    for spec in specs:
        with suppress(IncompleteRequestError):
            requests += [providers.wire_request(spec.api, body)] if body.get(spec.history_field) else []
    distances = {None: 0, Skip.MALFORMED: 3, Skip.UNSAFE_FIELD: 2}
    return min(requests, key=lambda request: distances.get(providers.check(request), 1), default=None)
