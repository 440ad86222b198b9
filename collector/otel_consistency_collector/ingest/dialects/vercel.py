"""The Vercel AI SDK's GenAI conventions. They hold the agent's settings, not the provider's request."""

from ...model import Api, Content
from ..rebuild import rebuild
from ..rebuild.shapes import is_reasoning_model
from ..rebuild.transcript import Message, Transcript
from ..span import Dialect, Span
from . import genai

_NOT_FOR_REASONING = ("temperature", "top_p", "frequency_penalty", "presence_penalty")


def _is_call(span: Span) -> bool:
    return span.origin.scope == "gen_ai" and genai.is_call(span)


def _read(span: Span) -> Content:
    transcript = genai.transcript(span)
    seed = span.inherited(
        "gen_ai.request.seed", generations=2
    )  # It is on the agent's span, above the step's.
    if seed is not None:
        transcript.parameters["seed"] = int(seed)
    return as_sent(transcript, span.attributes.label("gen_ai.provider.name"))


def as_sent(transcript: Transcript, provider: str) -> Content:
    """Does to the settings what the SDK's OpenAI provider does before it sends them."""
    if provider.startswith(("openai", "azure")):
        for name in ("top_k", *(_NOT_FOR_REASONING if is_reasoning_model(transcript.model) else ())):
            transcript.parameters.pop(name, None)
    if transcript.api is Api.RESPONSES:
        transcript.messages[:0] = [Message("system", [part]) for part in transcript.instructions]
        transcript.instructions = []
    return rebuild(transcript)


DIALECT = Dialect(_is_call, _read)
