"""What a model answered, whatever the API."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

import orjson

from .request import Json


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str  # After its namespace or toolset and a dot, where it has one.
    arguments: str  # As the model wrote them, which may not be valid JSON.

    @property
    def bare_name(self) -> str:
        return self.name.partition(".")[2] or self.name

    def canonical(self) -> bytes:
        """Return the call as bytes that ignore key order and spacing. Stored digests depend on them."""
        try:
            arguments = orjson.dumps(orjson.loads(self.arguments or "{}"), option=orjson.OPT_SORT_KEYS)
        except (ValueError, TypeError):
            arguments = self.arguments.encode(errors="surrogatepass")
        return self.name.encode(errors="surrogatepass") + arguments


_MALFORMED = (ToolCall("malformed output", ""),)


def repeats_failed_call(
    earlier: Iterable[ToolCall], failed_tools: Collection[str], later: Iterable[ToolCall]
) -> bool:
    """Return whether a later call is one of the earlier calls to a tool that failed, by parsed arguments."""
    failed = {
        call.canonical() for call in earlier if not {call.name, call.bare_name}.isdisjoint(failed_tools)
    }
    return any(call.canonical() in failed for call in later)


@dataclass(frozen=True, slots=True)
class Decision:
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    refusal: bool = False  # The API marked `text` as a refusal.
    cut_off: bool = False  # A token limit ended the reply.

    @classmethod
    def malformed(cls, text: str = "") -> Self:
        """A tool call or structured reply that the provider rejected, with what it shows of it in `text`.

        The agent can use none of these, so they are one decision: a call to a name that no tool can have.
        """
        return cls(text, _MALFORMED)

    @property
    def is_malformed(self) -> bool:
        return self.tool_calls == _MALFORMED

    def essence(self) -> "Decision":
        """The words beside a tool call are no part of the decision, and would make every answer distinct."""
        return Decision("", self.tool_calls, False, self.cut_off) if self.tool_calls else self

    def to_json(self) -> Json:
        """The stored form. Defaults are left out, since there is one of these for every candidate."""
        fields = {
            "text": self.text,
            "tool_calls": [[call.name, call.arguments] for call in self.tool_calls],
            "refusal": self.refusal,
            "cut_off": self.cut_off,
        }
        return {name: value for name, value in fields.items() if value}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        calls = tuple(ToolCall(*call) for call in stored.get("tool_calls", ()))
        return cls(**{**stored, "tool_calls": calls})
