"""OpenLIT: the GenAI conventions, with tools only in a log event and defaults for what was never sent."""

from ...model import Api, Content, IncompleteRequestError, Json, Skip
from ...providers import rebuild
from ...providers.rebuilding.transcript import ToolResult
from ..span import Dialect, Span
from . import genai

_INVENTED = {
    "temperature": 1.0,
    "top_p": 1.0,
    "top_k": 1,
    "frequency_penalty": 0.0,
    "presence_penalty": 0.0,
    "seed": 0,
    "max_tokens": -1,
}
_PRINTED_BLOCKS = ("[{'type': 'text'", "[{'type': 'image'")  # Anthropic's, as Python prints them.


def _is_call(span: Span) -> bool:
    return "openlit" in span.origin.scope and genai.is_call(span)


def _read(span: Span) -> Content:
    transcript = genai.transcript(span, _result)
    # Of a Responses call it drops the tools, their calls and their results, and leaves no sign of them.
    if transcript.api is Api.RESPONSES:
        raise IncompleteRequestError(Skip.INCOMPLETE)
    transcript.parameters = {
        name: value
        for name, value in transcript.parameters.items()
        if repr(value) != repr(_INVENTED.get(name))
    }
    if not transcript.messages and genai.MESSAGES in span.attributes:  # It left out all that there was.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    transcript.tools = [{name: value for name, value in tool.items() if value} for tool in transcript.tools]
    transcript.unrecorded = Skip.INCOMPLETE  # Inline images, among other things.
    return rebuild(transcript)


def _result(api: Api, part: Json) -> ToolResult:
    if str(part.get("response")).startswith(_PRINTED_BLOCKS):
        raise IncompleteRequestError(Skip.INCOMPLETE)
    return genai.plain_result(api, part)


def _awaits_events(span: Span) -> bool:
    return genai.TOOLS not in span.attributes or genai.awaits_events(span)


DIALECT = Dialect(_is_call, _read, awaits_events=_awaits_events)
