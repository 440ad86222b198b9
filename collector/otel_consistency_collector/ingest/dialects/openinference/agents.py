"""The OpenAI Agents SDK under OpenInference: `input.value` is the history, and the reply echoes the rest."""

from typing import Any

from .... import providers
from ....model import Api, Content, Fidelity, IncompleteRequestError, Json, Skip
from ....providers import wire_request
from ....providers.parsing import parse
from ...span import Span

_ECHOED = (
    *("model", "instructions", "tools", "tool_choice", "parallel_tool_calls", "max_tool_calls"),
    *("temperature", "top_p", "max_output_tokens", "text", "reasoning", "truncation"),
    *("previous_response_id", "conversation", "prompt"),
)
_DEFAULTS = {
    "tool_choice": "auto",
    "top_p": 1,
    "truncation": "disabled",
    "text": {"format": {"type": "text"}},
}


def is_response_span(span: Span, reply: Any) -> bool:
    if isinstance(reply, dict) and reply.get("object") == "response":
        return True
    return span.origin.scope.endswith("openai_agents") and span.message.name == b"response"


def read(span: Span, history: Any, reply: Any) -> Content:
    if not history:
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES if span.lost_attributes else Skip.NO_CONTENT)
    if not isinstance(reply, dict):
        if reply:
            parse(reply)  # Says whether it was cut.
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES if span.lost_attributes else Skip.INCOMPLETE)
    if any(_lacks_its_screenshot(item) for item in history):
        raise IncompleteRequestError(Skip.MISSING_MEDIA)
    echoed = {name: _as_sent(reply.get(name)) for name in _ECHOED}
    body = {name: value for name, value in echoed.items() if value not in (None, {}, [], _DEFAULTS.get(name))}
    if "tools" not in body:
        body.pop("parallel_tool_calls", None)
    request = wire_request(Api.RESPONSES, {**body, "input": history})
    return Content(request, providers.decision(Api.RESPONSES, reply), Fidelity.REBUILT)


def _lacks_its_screenshot(item: Json | str) -> bool:
    if not isinstance(item, dict) or item.get("type") != "computer_call_output":
        return False
    return not item["output"].get("image_url")


def _as_sent(value: Any) -> Any:
    """The SDK's models write each unset field as null, and put `_` after a name that Python has taken."""
    if isinstance(value, list):
        return [_as_sent(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name.removesuffix("_"): item if name in ("parameters", "schema", "schema_") else _as_sent(item)
        for name, item in value.items()
        if item is not None
    }
