"""Joins the pieces of one reply. Some tools write its thoughts, its text and each call apart."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ....model import Json
from ....providers.shapes import count, table
from . import langchain
from .chat import role_of

THINKING = "[Thinking] "  # How ALTK-Evolve writes reasoning.
_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_ENDINGS = ("finish_reason", "stop_reason")


@dataclass(frozen=True, slots=True)
class Reply:
    """A message, with what its format knows of the call that made it."""

    message: Any
    is_step: bool = True  # False for a reply that no model gave in this run, such as a demonstration.
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


def numbered_replies(messages: Iterable[Any]) -> list[tuple[int, list[Reply]]]:
    """Each message with its number, in a list of its own. The pieces of one reply share a list."""
    found: list[tuple[int, list[Reply]]] = []
    for number, saved in enumerate(messages, 1):
        piece = saved if isinstance(saved, Reply) else _described(saved)
        if isinstance(piece.message, dict) and "role" not in piece.message:
            if piece.message.get("type") == "reasoning":  # An item that only the Responses API takes.
                continue
            if piece.message.get("type") == "function_call":
                piece = replace(piece, message={"role": "assistant", "tool_calls": [piece.message]})
        if found and _continues(found[-1][1], piece):
            pieces = found[-1][1]
            if str(pieces[-1].message.get("content")).startswith(THINKING):
                pieces[-1] = replace(pieces[-1], message=pieces[-1].message | {"content": None})
            pieces.append(piece)
        else:
            found.append((number, [piece]))
    return found


def _described(saved: Any) -> Reply:
    message = langchain.unwrapped(saved)
    usage = table(table(message).get("usage") or table(message).get("usage_metadata"))
    return Reply(
        message,
        model=langchain.model_of(saved),
        input_tokens=count(usage.get("prompt_tokens")) or sum(count(usage.get(name)) for name in _INPUT),
        output_tokens=count(usage.get("completion_tokens") or usage.get("output_tokens")),
    )


def _continues(pieces: list[Reply], piece: Reply) -> bool:
    """Whether nothing shows that a second call was made: another speaker, an ending, or another bill."""
    first, last, new = pieces[0], pieces[-1].message, piece.message
    if not (_is_assistant(last) and _is_assistant(new)) or first.is_step != piece.is_step:
        return False
    if first.message.get("name") != new.get("name") and "content" in new:
        return False
    if last.get("id") and last.get("id") == new.get("id"):
        return True
    billed = {each.input_tokens for each in (*pieces, piece)} - {0}
    return len(billed) < 2 and not any(map(last.get, _ENDINGS))


def _is_assistant(message: Json) -> bool:
    return isinstance(message, dict) and role_of(message) == "assistant"
