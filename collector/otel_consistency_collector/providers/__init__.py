"""All that we know of each provider API, with a folder for each. Nothing outside branches on the API.

The functions here are the way in. Each looks up the API's `ApiSpec` in `registry`; `spec` says what a folder
supplies. Those that read a request or a reply raise for no shape of JSON.

`directory` lists the public providers, `routes` reads what a URL says, and `translation` writes a call that
a library recorded as Chat Completions in its provider's own API. `editing` changes a request's
system prompt, tools or temperature.
"""

from collections.abc import Collection
from dataclasses import replace

from ..model import (
    UNKNOWN_UPSTREAM,
    Api,
    Content,
    Decision,
    Fidelity,
    IncompleteRequestError,
    Json,
    Request,
    Skip,
    Upstream,
    Usage,
)
from . import errors, rebuilding, routes
from .arguments import request_body
from .chat import format as chat_format
from .media import Attachment, attachments_within
from .messages import format as messages_format
from .rebuilding import completeness
from .rebuilding.shapes import present, schema_format
from .rebuilding.transcript import Message, Text, Transcript
from .registry import HOSTS, SPECS, host_for
from .safety import DELIVERY_FIELDS, Unsafe
from .shapes import count, json_text
from .thinking import Thinking, is_reasoning_model
from .turn import Turn, site

__all__ = [
    "DELIVERY_FIELDS",
    "HOSTS",
    "SPECS",
    "Turn",
    "after_redaction",
    "api_of",
    "attachments",
    "built_in_tools",
    "cap_fields",
    "check",
    "decision",
    "decisions",
    "history_field",
    "host_for",
    "is_reasoning_model",
    "message_decision",
    "names_held_input",
    "output_cap",
    "path",
    "plain_request",
    "rebuild",
    "sent_request",
    "site",
    "takes_n",
    "temperature",
    "thinking_of",
    "tools",
    "turns",
    "unvouched_reply",
    "usage",
    "wire_request",
    "with_system_text",
]


def decisions(api: Api, response: Json) -> list[Decision | None]:
    """A reply's decisions, one for each choice: None where it is filtered, failed or said nothing."""
    if not isinstance(response, dict):
        return []
    if response.get("error"):
        return [rejected] if (rejected := errors.rejected_output(response)) else []
    return SPECS[api].decisions(response)


def decision(api: Api, response: Json) -> Decision | None:
    """The first choice, which is the one that an agent acts on."""
    return next(iter(decisions(api, response)), None)


def message_decision(message: Json) -> Decision:
    """The decision in an assistant message of OpenAI's or Anthropic's style."""
    found = chat_format.message_decision(message)
    return replace(found, tool_calls=found.tool_calls or messages_format.tool_calls(message.get("content")))


def usage(api: Api, response: Json) -> Usage:
    """The tokens that a reply reports, cached input included. What is not reported is 0."""
    return SPECS[api].usage(response)


def turns(request: Request) -> list[Turn]:
    """The system prompt and the history. An earlier reply is one turn, which equals its decision."""
    return SPECS[request.api].turns(request.body)


def tools(request: Request) -> dict[str, Json]:
    """Each tool's name, with the schema of its parameters."""
    return SPECS[request.api].tools(request.body)


def built_in_tools(request: Request) -> int:
    """The number of tools that the request only names, and whose long definition the provider adds."""
    return SPECS[request.api].built_in_tools(request.body)


def attachments(request: Request) -> list[Attachment]:
    """The images, files and sounds in the history."""
    return list(attachments_within(request.body.get(history_field(request.api))))


def names_held_input(request: Request) -> bool:
    """Whether the provider adds earlier input or reasoning that it holds."""
    return SPECS[request.api].names_held_input(request.body)


def temperature(request: Request) -> float | None:
    value = SPECS[request.api].sampling(request.body).get("temperature")
    return float(value) if isinstance(value, int | float) and abs(value) < 1e6 else None


def output_cap(request: Request) -> int | None:
    """The most tokens that one choice may have, where the request says."""
    spec = SPECS[request.api]
    sampling = spec.sampling(request.body)
    return max(count(sampling.get(field)) for field in spec.cap_fields) or None


def thinking_of(request: Request) -> Thinking:
    return SPECS[request.api].thinking(request.body)


def check(request: Request, allowed_fields: Collection[str] = ()) -> Skip | None:
    """Why the request must not be replayed, or None where all of it is known to have no side effects."""
    spec = SPECS[request.api]
    if request.upstream.provider in spec.chain_providers:  # The pipeline sees to the rest of the chain.
        allowed_fields = (*allowed_fields, spec.chain_field)
    try:
        spec.check(request.body, allowed_fields)
    except Unsafe as unsafe:
        return unsafe.reason
    except (AttributeError, KeyError, TypeError, RecursionError):
        return Skip.MALFORMED
    return None if request.body[spec.history_field] or request.body.get("instructions") else Skip.MALFORMED


def unvouched_reply(request: Request, allowed_fields: Collection[str]) -> str:
    """The id of the reply that the request continues, unless the user vouches for such history.

    That history can declare a hosted tool, so the step that got the reply must have been safe too.
    """
    field = SPECS[request.api].chain_field
    return json_text(request.body.get(field)) if field and field not in allowed_fields else ""


def with_system_text(request: Request, text: str) -> Request:
    """A copy with `text` at the end of the system prompt."""
    return request.with_body(SPECS[request.api].with_system_text(request.body, text))


def after_redaction(request: Request, original: Request | None = None) -> Request:
    """A redacted request, without the signed thinking that the provider would now refuse."""
    was = original.body if original else None
    return request.with_body(SPECS[request.api].after_redaction(request.body, was))


def history_field(api: Api) -> str:
    return SPECS[api].history_field


def path(api: Api) -> str:
    """Where the API is, under a base URL that ends in its version."""
    return SPECS[api].path


def cap_fields(api: Api) -> tuple[str, ...]:
    """The fields that limit a reply's length."""
    return SPECS[api].cap_fields


def takes_n(api: Api) -> bool:
    """Whether one request can ask for several choices."""
    return bool(SPECS[api].choices_field)


def plain_request(
    api: Api,
    model: str,
    user: str,
    *,
    system: str = "",
    temperature: float | None = None,
    max_tokens: int | None = None,
    schema: Json | None = None,
    schema_name: str = "response",
    upstream: Upstream = UNKNOWN_UPSTREAM,
) -> Request:
    """A request of our own in any API, as for a judge or a canary. The reply is to follow `schema`.

    To reach a step's own model, give that step's `upstream`, which may name a deployment or a cloud.
    """
    if chat_api := SPECS[api].chat_api:
        api, upstream = chat_api, Upstream(upstream.provider)
    shape = schema_format(schema, schema_name, strict=True) if schema else None
    transcript = Transcript(
        api,
        model,
        messages=[Message("user", [Text(user)])],
        instructions=[Text(system)] if system else [],
        parameters=present(temperature=temperature, max_tokens=max_tokens, response_format=shape),
    )
    return Request(api, SPECS[api].write(transcript), upstream)


def wire_request(api: Api, arguments: Json) -> Request:
    """The request for an SDK method's arguments, without secrets. Raises IncompleteRequestError."""
    spec = SPECS[api]
    body = spec.from_wire(request_body(arguments))
    history = body.get(spec.history_field)
    if not isinstance(history, list) and not (spec.history_may_be_text and isinstance(history, str | None)):
        raise IncompleteRequestError(Skip.MALFORMED)
    return Request(api, body)


def sent_request(api: Api, body: Json, upstream: Upstream, model: str = "") -> Request:
    """The request for a body as it was sent. `model` is for one that neither it nor its URL names."""
    route = routes.read(upstream.route)
    if not route.is_plain:
        raise IncompleteRequestError(Skip.MALFORMED)
    model = route.model or body.get("model") or route.deployment or model
    if not model and "anthropic_version" in body:  # It was in a URL that was not recorded.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    return replace(wire_request(api, {**body, "model": model} if model else body), upstream=upstream)


def rebuild(transcript: Transcript) -> Content:
    """The request and decision in another library's record of a call. Raises IncompleteRequestError."""
    spec = SPECS[transcript.api]
    body = spec.write(transcript)
    completeness.check(transcript, spec.tools(body).keys(), body, spec.stray_result)
    spec.check_transcript(transcript)
    live = rebuilding.decision(transcript.answer, transcript.finish_reason, transcript.streamed)
    return Content(wire_request(transcript.api, body), live, Fidelity.REBUILT)


def api_of(provider: str, response_id: str = "") -> Api:
    """The API of a call, which few libraries name. Most other providers serve Chat Completions."""
    for spec in SPECS.values():
        if spec.id_prefix and response_id.startswith(spec.id_prefix):
            return spec.api
    for spec in SPECS.values():
        if provider.lower().startswith(spec.provider_names):
            return spec.api
    return Api.RESPONSES if provider.endswith("responses") else Api.CHAT
