"""Our own spans, which hold the request as it was sent."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ... import providers
from ...model import Api, Content, Fidelity, IncompleteRequestError, Json, Skip
from ...providers import sent_request
from ...providers.parsing import parse
from ..span import Dialect, Span
from ..upstream import upstream_of
from ..values import Attributes

_PREFIX = "agent_consistency."


def _is_call(span: Span) -> bool:
    attributes = span.attributes.raw
    # Whoever tags another library's span as a decision leaves its content to that library's dialect.
    if span.origin.scope == "otel_consistency" and "agent_consistency.decision" in attributes:
        return True
    return "agent_consistency.request" in attributes or "agent_consistency.capture.omitted" in attributes


def _read(span: Span) -> Content:
    attributes = span.attributes
    if _PREFIX + "request" not in attributes:
        raise IncompleteRequestError(_why_absent(span))
    try:
        api = Api(attributes.label(_PREFIX + "api") or Api.CHAT)
    except ValueError:
        raise IncompleteRequestError(Skip.UNSUPPORTED_API) from None
    body, model = (
        _whole(attributes, "request", span.origin.splicer.parse),
        attributes.label("gen_ai.request.model"),
    )
    request = sent_request(api, body, upstream_of(span, api, model), model)
    response = _response(attributes)
    # The span leaves out its usage where another instrumentor reports that.
    request = replace(request, input_tokens=providers.usage(api, response).input_tokens)
    return Content(request, providers.decision(api, response), Fidelity.EXACT)


def _why_absent(span: Span) -> Skip:
    if omitted := span.attributes.label(_PREFIX + "capture.omitted"):
        return Skip.TOO_LARGE if omitted == "too_large" else Skip.WITHHELD
    was_captured = any(_PREFIX + name in span.attributes for name in ("request.length", "response"))
    return Skip.DROPPED_ATTRIBUTES if was_captured else Skip.NO_CONTENT


def _response(attributes: Attributes) -> Json:
    if not attributes.flag(_PREFIX + "response.partial"):
        with suppress(IncompleteRequestError):
            return _whole(attributes, "response")
    return {}


def _whole(attributes: Attributes, name: str, read: Callable[[str], Any] = parse) -> Json:
    value = attributes.get(_PREFIX + name)
    if isinstance(value, str) and len(value) < attributes.count(f"{_PREFIX}{name}.length"):
        raise IncompleteRequestError(Skip.TRUNCATED)
    value = read(value) if isinstance(value, str) and value else value or None
    if not isinstance(value, dict):
        raise IncompleteRequestError(Skip.MALFORMED)
    return value


DIALECT = Dialect(_is_call, _read)
