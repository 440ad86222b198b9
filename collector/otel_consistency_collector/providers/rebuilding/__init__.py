"""What all APIs share in rebuilding a request from another library's record of it.

A dialect reads a span into a `transcript`, with the help of `parts`. The API's own `rebuild` module writes
that as a request, and `completeness` refuses it if something is missing.
"""

from ...model import Decision, ToolCall
from ..errors import is_malformed
from .transcript import Part, Text, ToolUse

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


def decision(answer: list[Part] | None, finish_reason: str, streamed: bool) -> Decision | None:
    """The decision in a recorded answer, if the model finished one."""
    reason = finish_reason.lower()
    if is_malformed(reason):
        return Decision.malformed()
    # A stream that gave no reason for its end was left early.
    if not answer or reason in _NO_DECISION or (streamed and not reason):
        return None
    text = "".join(part.text for part in answer if isinstance(part, Text))
    calls = tuple(
        ToolCall(str(part.name), part.arguments_text) for part in answer if isinstance(part, ToolUse)
    )
    return Decision(text, calls, reason == "refusal", reason in _CUT_OFF) if text or calls else None
