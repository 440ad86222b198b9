"""OpenLIT: the GenAI conventions, with tools only in a log event and defaults for what was never sent."""

from ...model import Api, Content, Skip
from ..rebuild import rebuild
from ..span import Dialect, Span
from ..values import Hole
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


def _is_call(span: Span) -> bool:
    return "openlit" in span.origin.scope and genai.is_call(span)


def _read(span: Span) -> Content:
    transcript = genai.transcript(span)
    # Of a Responses call it drops the tools, their calls and their results, and leaves no sign of them.
    if transcript.api is Api.RESPONSES:
        raise Hole(Skip.INCOMPLETE)
    transcript.parameters = {
        name: value
        for name, value in transcript.parameters.items()
        if repr(value) != repr(_INVENTED.get(name))
    }
    transcript.unrecorded = Skip.INCOMPLETE  # Inline images, among other things.
    return rebuild(transcript)


def _awaits_events(span: Span) -> bool:
    return genai.TOOLS not in span.attributes or genai.awaits_events(span)


DIALECT = Dialect(_is_call, _read, awaits_events=_awaits_events)
