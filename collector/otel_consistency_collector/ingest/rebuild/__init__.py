"""From what another library recorded to a request that can be sent, or to the reason why there is none."""

from ...model import Api, Content, Decision, Fidelity, ToolCall
from ..sdk import wire_request
from . import chat, holes, messages, responses
from .transcript import Part, Text, ToolUse, Transcript

_WRITERS = {Api.CHAT: chat.body, Api.RESPONSES: responses.body, Api.MESSAGES: messages.body}
_ID_PREFIXES = {"chatcmpl": Api.CHAT, "resp_": Api.RESPONSES, "msg_": Api.MESSAGES}

_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "incomplete", "model_context_window_exceeded")
_NO_DECISION = (
    "error",
    "failed",
    "cancelled",
    "content_filter",
    "content-filter",
    "pause_turn",
    "in_progress",
)


def rebuild(transcript: Transcript) -> Content:
    """Raises Hole."""
    if transcript.api is Api.RESPONSES:
        transcript.messages = responses.with_call_ids(transcript.messages)
    body = _WRITERS[transcript.api](transcript)
    holes.check(transcript, body)
    live = decision(transcript.answer, transcript.finish_reason, transcript.streamed)
    return Content(wire_request(transcript.api, body), live, Fidelity.REBUILT)


def api_of(provider: str, response_id: str = "") -> Api:
    """Few libraries name the API. Providers that we have no client for mostly serve Chat Completions too."""
    for prefix, api in _ID_PREFIXES.items():
        if response_id.startswith(prefix):
            return api
    if provider.lower().startswith("anthropic"):
        return Api.MESSAGES
    return Api.RESPONSES if provider.endswith("responses") else Api.CHAT


def decision(answer: list[Part] | None, finish_reason: str, streamed: bool) -> Decision | None:
    reason = finish_reason.lower()
    # A stream that gave no reason for its end was left early.
    if not answer or reason in _NO_DECISION or (streamed and not reason):
        return None
    text = "".join(part.text for part in answer if isinstance(part, Text))
    calls = tuple(
        ToolCall(str(part.name), part.arguments_text) for part in answer if isinstance(part, ToolUse)
    )
    return Decision(text, calls, reason == "refusal", reason in _CUT_OFF) if text or calls else None
