"""Claude's signed thinking, which is valid only under the system prompt that it was made with.

So each signature is remembered with the guidelines of its request. A signature here is the hash of one.
"""

from collections import OrderedDict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from .._apis.api import Json, field, listed
from .lookup import Assignment

_MAX_SIGNATURES = 100_000
_HOLDERS = ("content", "thinking_blocks", "reasoning_details")  # The last two are LiteLLM's and OpenRouter's.


class Origin(NamedTuple):
    run: str
    assignment: Assignment


# None for thinking that the provider has refused. Single operations on the dict need no lock.
_origins: OrderedDict[int, Origin | None] = OrderedDict()


def signatures(history: Sequence[Any]) -> list[int]:
    replies = (message for message in history if field(message, "role") == "assistant")
    blocks = (block for reply in replies for holder in _HOLDERS for block in listed(field(reply, holder)))
    return [signature for signature in map(_signature, blocks) if signature]


def _signature(block: Any) -> int:
    if reasoning := field(block, "reasoningContent"):  # Converse's.
        signed = field(field(reasoning, "reasoningText"), "signature") or field(reasoning, "redactedContent")
    elif field(block, "type") == "redacted_thinking":
        signed = field(block, "data")
    else:
        signed = field(block, "signature")
    return hash(signed) if signed and isinstance(signed, str) else 0


def remember(signatures: Iterable[int], origin: Origin | None) -> None:
    for signature in signatures:
        _origins[signature] = origin
        if len(_origins) > _MAX_SIGNATURES:
            _origins.popitem(last=False)


def origin_of(signatures: Sequence[int]) -> Origin | None:
    """That of the latest thinking that this process saw made."""
    return next(filter(None, map(_origins.get, reversed(signatures))), None)


def foreign(history: Sequence[Any]) -> list[int]:
    """The thinking that another process saw made, under guidelines that we don't know."""
    return [signature for signature in signatures(history) if signature not in _origins]


def refused(history: Sequence[Any]) -> list[int]:
    return [signature for signature in signatures(history) if _origins.get(signature, True) is None]


def without(body: Json, signatures: Collection[int]) -> Json:
    """The fields that change when some thinking is left out, which Claude allows."""

    def cleaned(message: Any) -> Any:
        changed = {
            name: [block for block in blocks if _signature(block) not in signatures]
            for name in _HOLDERS
            if (blocks := listed(field(message, name))) and any(_signature(b) in signatures for b in blocks)
        }
        return dict(message) | changed if changed else message

    return {"messages": [cleaned(message) for message in body["messages"]]} if signatures else {}
