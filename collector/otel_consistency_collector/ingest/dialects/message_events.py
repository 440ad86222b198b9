"""The GenAI conventions' earlier form: one event for each message, then one for each choice."""

from collections.abc import Sequence

from ...model import IncompleteRequestError, Skip
from ...providers.rebuilding import parts
from ...providers.rebuilding.transcript import Transcript
from .. import events
from ..span import Event


def fill(transcript: Transcript, happened: Sequence[Event]) -> None:
    """Raises IncompleteRequestError."""
    said = [event for event in happened if event.name in events.ROLES]
    if not any(event.fields.get("content") for event in said):
        raise IncompleteRequestError(Skip.NO_CONTENT)
    choices = [event.fields for event in happened if event.name == events.CHOICE]
    if not choices:  # It comes last, so without it nothing shows that the history is all here.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    for event in said:
        message = {"role": events.ROLES[event.name], "tool_call_id": event.fields.get("id"), **event.fields}
        transcript.messages.append(parts.chat_message(message))
    choice = min(choices, key=lambda choice: int(choice.get("index") or 0))
    answer = {"tool_calls": choice.get("tool_calls"), **(choice.get("message") or {}), "role": "assistant"}
    transcript.answer = parts.chat_message(answer).parts
    transcript.finish_reason = choice.get("finish_reason") or transcript.finish_reason
    if not transcript.tools:  # These events have no place for them.
        transcript.unrecorded = Skip.MISSING_TOOLS
