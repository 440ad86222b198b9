"""The spans of Anthropic's own SDK: the GenAI conventions, with no tools and no events."""

from ...model import Content, IncompleteRequestError, Skip
from ...providers import rebuild
from ..span import Dialect, Span
from . import genai


def _is_call(span: Span) -> bool:
    return span.origin.scope.startswith("com.anthropic.sdk") and genai.is_call(span)


def _read(span: Span) -> Content:
    if span.attributes.flag("anthropic.content.truncated"):  # It drops old parts and leaves valid JSON.
        raise IncompleteRequestError(Skip.TRUNCATED)
    transcript = genai.transcript(span)
    transcript.finish_reason = span.attributes.label("anthropic.message.stop_reason")
    if not transcript.tools:
        transcript.unrecorded = Skip.MISSING_TOOLS
    return rebuild(transcript)


DIALECT = Dialect(_is_call, _read)
