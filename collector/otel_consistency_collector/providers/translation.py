"""Writes a call that a library recorded as Chat Completions in the API in which that library sent it."""

from dataclasses import replace

from ..model import Api, IncompleteRequestError, Json, Request, Skip
from . import directory
from .rebuilding import parts
from .rebuilding.transcript import Message, Transcript
from .registry import SPECS
from .safety import DELIVERY_FIELDS

_NOT_PARAMETERS = DELIVERY_FIELDS | {"model", "messages", "tools", "user"}


def split_prefix(model: str) -> tuple[str, str]:
    """The provider that a name like LiteLLM's `anthropic/claude-haiku-4-5` begins with, and the rest."""
    prefix, _, rest = model.partition("/")
    provider = directory.named(prefix) if rest else ""
    if provider == "bedrock":
        rest = rest.removeprefix("converse/").removeprefix("invoke/")
    return (provider, rest) if provider else ("", model)


def own_api(provider: str, model: str) -> Api | None:
    """The API that libraries use for a provider's model, where it is not Chat Completions."""
    if provider == "vertex" and directory.maker_of(split_prefix(model)[1]) == "anthropic":
        return Api.MESSAGES
    if provider == "vertex" and "/" in split_prefix(model)[1].removeprefix("models/"):  # Another maker's.
        return None
    return directory.PROVIDERS[provider].api if provider else None


def translate(request: Request, api: Api) -> Request:
    """Raises IncompleteRequestError where we can't tell what the library made of the call."""
    body, spec = request.body, SPECS[api]
    parameters = {name: value for name, value in body.items() if name not in _NOT_PARAMETERS}
    if parameters.get("reasoning_effort"):  # Each library has its own thinking budget for each model.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    if request.model.startswith("ollama/"):  # LiteLLM joins the messages into a prompt of its own.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    provider, model = split_prefix(request.model)
    try:
        transcript = Transcript(
            api,
            model if provider == request.upstream.provider else request.model,
            messages=[_message(message) for message in body["messages"]],
            tools=body.get("tools") or [],
            parameters={name: value for name, value in parameters.items() if value is not None},
        )
        spec.check_transcript(transcript)
        return replace(
            request, api=api, body=spec.write(transcript), upstream=replace(request.upstream, api=None)
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        raise IncompleteRequestError(Skip.MALFORMED) from None


def _message(recorded: Json) -> Message:
    """LiteLLM keeps Claude's signed thinking beside the reply's content."""
    message = parts.chat_message(recorded)
    return replace(message, parts=parts.parts_of(recorded.get("thinking_blocks") or []) + message.parts)
