"""Ollama's allow-list. It runs no tool itself, and keeps nothing but the loaded model."""

from collections.abc import Collection

from ...model import Json, Skip
from ..safety import DELIVERY_FIELDS, Unsafe, check_fields, listed, names

# `keep_alive` goes as recorded: without it, a replay would reset how long the model stays loaded.
_FIELDS = DELIVERY_FIELDS | names(
    "model options format think keep_alive logprobs top_logprobs truncate shift"
)


def check(body: Json, allowed_fields: Collection[str]) -> None:
    for tool in listed(body.get("tools")):
        if tool.get("type") not in (None, "function"):
            raise Unsafe(Skip.HOSTED_TOOL)
    check_fields(body, _FIELDS | {"messages", "tools"}, {}, allowed_fields)
    if any(not isinstance(message["role"], str) for message in listed(body["messages"])):
        raise Unsafe(Skip.MALFORMED)


def check_prompt(body: Json, allowed_fields: Collection[str]) -> None:
    check_fields(
        body, _FIELDS | names("prompt suffix system template context raw images"), {}, allowed_fields
    )
    if not isinstance(body["prompt"], str):
        raise Unsafe(Skip.MALFORMED)
