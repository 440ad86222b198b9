"""What a step's messages say about its place in a run."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import takewhile

import orjson

from .. import apis
from ..apis import Turn
from ..model import Content, ToolCall


class History:
    """Digests of the conversation after each reply, so that a later step can be matched to an earlier one.

    System prompts are left out, since they often hold the time.
    """

    def __init__(self, content: Content) -> None:
        self.turns = apis.turns(content.request)
        self.depth = len(self.turns)
        self._decision = content.decision
        self.replies: list[int] = []  # After each reply in the request.
        running = sha256()
        for turn in self.turns:
            if turn.role != "system":
                running.update(_essence(turn.text, turn.tool_calls))
            if turn.role == "assistant":
                self.replies.append(_number(running.digest()))
        self.tip: int | None = None  # After the step's own reply.
        if content.decision:
            running.update(_essence(content.decision.text, content.decision.tool_calls))
            self.tip = _number(running.digest())

    @property
    def origin(self) -> int | None:
        """The tip of the step before this one."""
        return self.replies[-1] if self.replies else None

    def failed_tools(self) -> set[str]:
        """The tools whose errors this step had to answer."""
        return {turn.tool_name for turn in takewhile(_not_a_reply, reversed(self.turns)) if turn.is_error}

    def repeats_a_call_to(self, tools: set[str]) -> bool | None:
        previous = next((turn for turn in reversed(self.turns) if turn.role == "assistant"), None)
        if previous is None or self._decision is None:
            return None
        failed = {_call(call) for call in previous.tool_calls if call.name in tools}
        return any(_call(call) in failed for call in self._decision.tool_calls)


def number_of(text: str) -> int:
    """A digest that fits a BIGINT."""
    return _number(sha256(_bytes(text)).digest())


def _not_a_reply(turn: Turn) -> bool:
    return turn.role != "assistant"


def _essence(text: str, calls: Sequence[ToolCall]) -> bytes:
    """What survives when a framework copies a reply into the next request."""
    return (b"".join(map(_call, calls)) if calls else _bytes(text.strip())) + b"\0"


def _call(call: ToolCall) -> bytes:
    try:
        arguments = orjson.dumps(orjson.loads(call.arguments or "{}"), option=orjson.OPT_SORT_KEYS)
    except (ValueError, TypeError):
        arguments = _bytes(call.arguments)
    return _bytes(call.name) + arguments


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _number(digest: bytes) -> int:
    return int.from_bytes(digest[:8], signed=True)
