"""A provider's SDK under OpenInference: `input.value` is the request, so other attributes may be lost."""

from typing import Any

from .... import providers
from ....model import Api, Content, Decision, Fidelity, IncompleteRequestError, Json, Request, Skip
from ....providers import wire_request
from ....providers.parsing import parse_or_none
from ....providers.rebuilding import decision
from ...span import Span
from . import flattened

_RESPONSE_FIELDS = {"choices", "output", "stop_reason", "type", "error"}
_DECIDING = (
    *("temperature", "top_p", "top_k", "seed", "stop", "max_tokens", "max_completion_tokens"),
    *("tools", "tool_choice", "response_format", "reasoning_effort"),
)


def is_request(given: Any) -> bool:
    if not isinstance(given, dict) or not isinstance(given.get("model"), str):
        return False
    return bool(given.keys() & {"messages", "input", "prompt", "previous_response_id"})


def read(span: Span, arguments: Json, reply: Any) -> Content:
    api = _api(span, arguments, reply if isinstance(reply, dict) else {})
    # Older releases write the SDK's own objects as their repr.
    arguments = {name: value for name, value in arguments.items() if value != "NOT_GIVEN"}
    apart = _recorded_apart(span, arguments)
    request = wire_request(api, arguments | apart)
    if api is not Api.RESPONSES and _hold_a_repr(request.body["messages"]):
        raise IncompleteRequestError(Skip.INCOMPLETE)
    return Content(request, _decision(span, request, reply), Fidelity.REBUILT if apart else Fidelity.EXACT)


def _recorded_apart(span: Span, arguments: Json) -> Json:
    """Whoever traces a call by hand may put only the model and messages in `input.value`."""
    parameters = parse_or_none(span.attributes.get("llm.invocation_parameters"))
    recorded = parameters if isinstance(parameters, dict) else {}
    apart = {
        name: value
        for name in _DECIDING
        if name not in arguments and (value := recorded.get(name)) not in (None, "NOT_GIVEN")
    }
    has_tools = "tools" in apart or arguments.keys() & {"tools", "functions"}
    if not has_tools and "llm.tools.0.tool.json_schema" in span.attributes:
        if span.lost_attributes:
            raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES)
        apart["tools"] = flattened.described(span).tools
    return apart


def _api(span: Span, arguments: Json, reply: Json) -> Api:
    if "messages" not in arguments:
        if isinstance(arguments.get("prompt"), str | list):  # In Responses, it names a stored template.
            raise IncompleteRequestError(Skip.UNSUPPORTED_API)
        return Api.RESPONSES
    if "choices" in reply or span.origin.scope.endswith(("openai", "litellm")):
        return Api.CHAT
    is_anthropic = reply.get("type") == "message" or span.origin.scope.endswith("anthropic")
    return Api.MESSAGES if is_anthropic or span.attributes.label("llm.system") == "anthropic" else Api.CHAT


def _hold_a_repr(messages: list[Any]) -> bool:
    for message in messages:
        if not isinstance(message, dict):
            return True
        if type(content := message.get("content")) is list and any(type(block) is str for block in content):
            return True
    return False


def _decision(span: Span, request: Request, reply: Any) -> Decision | None:
    streamed = bool(request.body.get("stream"))
    if not isinstance(reply, dict) or not reply.keys() & _RESPONSE_FIELDS:
        return decision(flattened.answer(span, reply), span.attributes.label("llm.finish_reason"), streamed)
    if streamed and request.api is not Api.RESPONSES:
        ending = (reply.get("choices") or [reply])[0]
        if not (ending.get("finish_reason") or ending.get("stop_reason")):  # The agent left the stream.
            return None
    return providers.decision(request.api, reply)
