"""OpenInference."""

from ... import apis
from ...model import Api, Content, Fidelity, Skip
from ..sdk import wire_request
from ..span import Dialect, Span
from ..values import Hole, label, parse_or_none


def _read(span: Span) -> Content:
    body = span.attributes.json("input.value")
    if not isinstance(body, dict):
        raise Hole(Skip.NO_CONTENT)
    api = Api.CHAT if "messages" in body else Api.RESPONSES
    reply = parse_or_none(span.attributes.get("output.value"))
    return Content(wire_request(api, body), reply and apis.decision(api, reply), Fidelity.EXACT)


def _model(span: Span) -> str:
    return label((parse_or_none(span.attributes.get("llm.invocation_parameters")) or {}).get("model"))


DIALECT = Dialect(lambda span: span.attributes.label("openinference.span.kind") == "LLM", _read, _model)
