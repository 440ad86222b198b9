"""The `call_llm` span of Google's agent kit, ADK, in its first telemetry schema. The second is `genai`."""

from ... import providers
from ...model import Api, Content, IncompleteRequestError, Skip
from ...providers.gemini.rebuild import needs_signatures
from ...providers.parsing import parse_or_none
from ...providers.rebuilding.completeness import counted_more
from ...providers.shapes import table, tables
from .. import usage
from ..span import Dialect, Span
from . import google

_REQUEST = "gcp.vertex.agent.llm_request"


def _is_call(span: Span) -> bool:
    """A tool's span has the attribute too, but names no model."""
    return _REQUEST in span.attributes.raw and "gen_ai.request.model" in span.attributes.raw


def _read(span: Span) -> Content:
    given = span.attributes.json(_REQUEST)
    if not google.is_adk_request(given):
        raise IncompleteRequestError(Skip.MALFORMED if given else Skip.NO_CONTENT)
    # The span leaves out inline media, the schema of a structured reply, and thought signatures.
    if any(not content.get("parts") for content in tables(given["contents"])):
        raise IncompleteRequestError(Skip.MISSING_MEDIA)
    config = table(given["config"])
    if (
        config.get("response_mime_type", "text/plain") != "text/plain"
        and "response_json_schema" not in config
    ):
        raise IncompleteRequestError(Skip.INCOMPLETE)
    content = google.read_adk(given, parse_or_none(span.attributes.get("gcp.vertex.agent.llm_response")))
    request = content.request
    if not providers.attachments(request) and counted_more(usage.input_tokens(span.attributes), request.body):
        raise IncompleteRequestError(Skip.MISSING_MEDIA)
    if request.api is Api.GEMINI and needs_signatures(request.model):
        latest = tables(request.body["contents"])[-2:]
        calls = [part for each in latest for part in tables(each["parts"]) if "functionCall" in part]
        if calls and "thoughtSignature" not in calls[0]:
            raise IncompleteRequestError(Skip.INCOMPLETE)
    return content


DIALECT = Dialect(_is_call, _read)
