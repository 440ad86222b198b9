"""A request's history, whatever the API."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

import orjson

from ..model import ToolCall

Role = Literal["system", "user", "assistant", "tool"]


class Turn(NamedTuple):  # A third of a frozen dataclass's cost, and there is one for every message.
    role: Role
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_name: str = ""  # Of a tool's result.
    is_error: bool = False  # The tool failed.


def site(turns: Sequence[Turn]) -> str:
    """Where in its agent a step happens, judged by its context alone."""
    since_reply = []  # The latest first.
    for turn in reversed(turns):
        if turn.role == "assistant":
            break
        if turn.role != "system":
            since_reply.append(turn)
    else:
        return "start"
    if not since_reply or since_reply[0].role != "tool":
        return "after:user" if since_reply else "after:assistant"
    results = takewhile(lambda turn: turn.role == "tool", since_reply)
    return "after:" + min((turn.tool_name for turn in results if turn.tool_name), default="tool")


def question(turns: Sequence[Turn]) -> str:
    """The last thing that the user said."""
    return next((turn.text for turn in reversed(turns) if turn.role == "user" and turn.text.strip()), "")


def tool_result(name: str, text: str, flagged: bool = False) -> Turn:
    return Turn("tool", text, (), name, flagged or _reports_error(text))


_ERROR_TEXT = re.compile(
    r"""\s{0,8}(?:
        [\w.]{0,60}(?:error|exception)\s?(?:[:(!]|-\s|$)
        | error\ (?:\w+ing|in|from|while|code|occurred|\d+)\b
        | an\ error\ occurred | traceback\ \(most | failed\ to\ | \[error] | <(?:tool_use_)?error>
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_JSON_ERROR = 8192  # Longer results are data, and not worth parsing.


def _reports_error(text: str) -> bool:
    if not text.startswith("{"):
        return _ERROR_TEXT.match(text) is not None
    if len(text) > _LONGEST_JSON_ERROR or not ("rror" in text or '"success"' in text):
        return False
    try:
        result = orjson.loads(text)
    except ValueError:
        return text.startswith("{'error': '")  # A Python dict, printed.
    flagged = any(result.get(key) for key in ("error", "errors", "is_error", "isError"))
    return flagged or result.get("status") == "error" or result.get("success") is False
