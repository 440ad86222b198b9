"""What a step's messages say about its place in a run."""

from collections.abc import Sequence
from hashlib import blake2b, sha256
from itertools import takewhile
from typing import Any

from .. import providers
from ..model import Content, Decision, ToolCall, repeats_failed_call
from ..providers import Turn


class History:
    """Digests of the conversation after each reply, so that a later step can be matched to an earlier one.

    System prompts are left out, since they often hold the time.
    """

    def __init__(
        self, turns: Sequence[Turn], decision: Decision | None, before: "History | None" = None
    ) -> None:
        self.depth: int = len(turns) + (before.depth if before else 0)
        self.site = providers.site(turns)
        self._digests: list[bytes] = before._digests[-1:] if before else []  # After each reply that was read.
        self._running: Any = before._running.copy() if before else sha256()
        for role, text, calls, _, _ in turns:
            if role != "system":
                self._running.update(_canonical(text, calls))
                if role == "assistant":
                    self._digests.append(self._running.digest())
        self._awaits_reply = bool(turns) and turns[-1].role != "assistant"
        # The conversation hash of the step before.
        self.prefix_hash = _number(self._digests[-1]) if self._digests else None
        self.conversation_hash: int | None = None  # After the step's own reply.
        if decision:
            answered = self._running.copy()
            answered.update(_canonical(decision.text, decision.tool_calls))
            self.conversation_hash = _number(answered.digest())
        failed = {turn.tool_name for turn in takewhile(_not_a_reply, reversed(turns)) if turn.is_error}
        self.after_tool_error = bool(failed)
        self.repeats_failed_call = _repeats(turns, decision, failed) if failed and decision else None

    @classmethod
    def of(cls, content: Content) -> "History":
        return cls(providers.turns(content.request), content.decision)

    def extended(self, content: Content, added: int) -> "History":
        """Return what `of` would, for this request with `added` more messages, by reading only those."""
        request, field = content.request, providers.history_field(content.request.api)
        turns = providers.turns(request.with_body({field: request.body[field][-added:]}))
        # Otherwise they go on with an earlier reply, or answer one of its calls.
        stand_alone = self._awaits_reply and turns and turns[0].role == "assistant"
        if stand_alone and all(turn.tool_name for turn in turns if turn.role == "tool"):
            return History(turns, content.decision, self)
        return History.of(content)

    def earlier_hashes(self) -> list[int]:
        """Return the conversation hashes of the steps before the one before. Not for an `extended` one."""
        return [_number(digest) for digest in self._digests[:-1]]


def _repeats(turns: Sequence[Turn], decision: Decision, failed_tools: set[str]) -> bool | None:
    previous = next((turn for turn in reversed(turns) if turn.role == "assistant"), None)
    return repeats_failed_call(previous.tool_calls, failed_tools, decision.tool_calls) if previous else None


def hash64(text: str) -> int:
    """Return a digest that fits a BIGINT."""
    return _number(blake2b(_bytes(text)).digest())


def _not_a_reply(turn: Turn) -> bool:
    return turn.role != "assistant"


def _canonical(text: str, calls: Sequence[ToolCall]) -> bytes:
    """Return what survives when a framework copies a reply into the next request."""
    return (b"".join(map(ToolCall.canonical, calls)) if calls else _bytes(text.strip())) + b"\0"


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _number(digest: bytes) -> int:
    return int.from_bytes(digest[:8], signed=True)
