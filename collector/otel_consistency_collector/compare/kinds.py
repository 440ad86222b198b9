"""Tells the kind of a decision from its look, without parsing it."""

import re
from typing import NamedTuple

from ..model import Decision, Kind
from .documents import MAX_CHARACTERS

_HEAD = 400  # Unfenced code is known by how it starts.
_THINKING = re.compile(r"\s*<(think|thinking|reasoning|scratchpad)>")
# Agents that act by code may put it between tags instead.
_FENCE = re.compile(r"^[ \t]{0,8}(?:```|~~~|</?(?:code|execute)>(?=\s*$))", re.MULTILINE)
_SQL_LANGUAGES = {"sql", "postgresql", "postgres", "mysql", "sqlite", "tsql", "plsql", "bigquery"}
_TEXT_LANGUAGES = {"text", "txt", "plaintext", "markdown", "md"}

# Searched in a text with a line break put before it, which is several times as fast as `^`.
_STEP = re.compile(r"\n\**(?i:(Thought|Action Input|Final Answer))(?: \d{1,4})?\**:")
_LONE_ACTION = re.compile(r"\nAction(?: \d{1,4})?:\s{0,9}(?:[\w.]{1,80}(?:[\[(]|\s*\Z)|[{`])")
_TAGGED_ACTION = re.compile(r"<(?:tool_call>|function=|invoke name=|action>|answer>)|\[TOOL_CALLS\]")
_BARE_ACTION = re.compile(r"\w{1,40}\[[^\n]*\]\Z")
_JSON_START = re.compile(
    r"""\{\s*(?:["'}]|\w+\s*:|\Z)|\[\s*(?:[\[{"'\]]|(?:-?[\d.]+|true|false)\s*(?:,|\]\Z))"""
)
EMBEDDED_JSON = re.compile(r'\{\s{0,40}"[^"\n]{1,80}"\s{0,4}:')
_SQL = re.compile(
    r"(?:(?:--[^\n]*\n|/\*[^*]*\*/)\s*)*\(?(?P<verb>select\b|insert\s+into\b|update\s+\S+\s+(?:\w+\s+){0,2}set\b"
    r"|delete\s+from\b|with\s+(?:recursive\s+)?\w+\s+as\s*\(|(?:create|alter|drop|truncate)\s+(?:table|index|view))",
    re.IGNORECASE,
)
_SQL_SIGN = re.compile(r"[*=<>_;]|\w\(|\b(?:FROM|from) \w+\s*(?:\Z|(?i:where|order by|group by|limit|join))")
_ENGLISH_SIGN = re.compile(r"\b(?:the|your|you|please)\b|[a-z][.?!]\Z")
_CODE = re.compile(
    r"(?:(?:#|//)[^\n]*\n\s*)*(?:(?:async )?(?:def|function|func|fn) \w+ ?\(|class \w+[^\n]*[:{]\n"
    r"|import [\w.]+(?: as \w+)?(?:[;,\n]|\Z)|from [\w.]+ import \w|(?:const|let|var) \w+ ?=|#!/|#include\b"
    r"|(?:for|while|if|with) [^\n]+:\n[ \t]+\w|[a-z_][\w.]*(?:, \w+)* ?[-+]?= ?[^\s=]|[a-z_][\w.]*\((?!s\)))"
)


class Block(NamedTuple):
    kind: Kind
    language: str
    text: str


def kind_of(decision: Decision) -> Kind:
    if decision.tool_calls:
        return Kind.TOOL_CALL
    text = without_thinking(decision.text)[:MAX_CHARACTERS]
    return Kind.PROSE if decision.refusal else Kind.ACTION if is_action(text) else blocks(text)[0].kind


def without_thinking(text: str) -> str:
    """Leaves out a tagged block of thoughts."""
    if opened := _THINKING.match(text):
        text = text.partition(f"</{opened[1]}>")[2]
    return text.strip()


def beside_blocks(text: str) -> str:
    """The words of a reply that lie outside its fenced blocks. A JSON document or bare SQL has none."""
    return "" if unfenced_kind(text) in (Kind.JSON, Kind.SQL) else "\n".join(_FENCE.split(text)[::2])


def is_action(text: str) -> bool:
    if _JSON_START.match(text):
        return False
    lines = "\n" + text
    if _LONE_ACTION.search(lines) or _TAGGED_ACTION.search(text) or _BARE_ACTION.match(text):
        return True
    steps = {step[0].lower() for step in _STEP.findall(lines)}
    if steps != {"t"}:
        return bool(steps)
    return "action" in text.lower().partition("\n")[2] or not _FENCE.search(text)  # Else it acts by code.


def blocks(text: str) -> list[Block]:
    """The parts of a text that decide: its fenced blocks, or else all of it. Never empty."""
    may_be_fenced = ("```" in text or "~~~" in text or "<" in text) and not _JSON_START.match(text)
    fenced = [_fenced(part) for part in _FENCE.split(text)[1::2]] if may_be_fenced else []
    if structured := [block for block in fenced if block.kind is not Kind.PROSE]:
        return structured
    kind = unfenced_kind(text)
    if kind is Kind.PROSE and (embedded := EMBEDDED_JSON.search(text)):
        return [Block(Kind.JSON, "", text[embedded.start() :])]
    return [Block(kind, "", text)]


def unfenced_kind(text: str) -> Kind:
    head = text[:_HEAD]
    if _JSON_START.match(head):
        return Kind.JSON
    if sql := _SQL.match(head):
        unquoted = re.sub(r"'[^']*'?", "", head[sql.start("verb") :])
        if sql["verb"].isupper() or (_SQL_SIGN.search(unquoted) and not _ENGLISH_SIGN.search(unquoted)):
            return Kind.SQL
    return Kind.CODE if _CODE.match(head) else Kind.PROSE


def _fenced(part: str) -> Block:
    label, newline, text = part.partition("\n")
    if not newline:  # The whole block is on one line.
        label, text = "", part.rstrip("`").removeprefix("json")
    language = label.strip("`~ \r").lower()
    if language in _SQL_LANGUAGES:
        return Block(Kind.SQL, language, text)
    if language.startswith("json"):
        return Block(Kind.JSON, language, text)
    if language in _TEXT_LANGUAGES:
        return Block(Kind.PROSE, language, text)
    kind = Kind.CODE if language else unfenced_kind(text.strip())
    return Block(Kind.CODE if kind is Kind.PROSE else kind, language, text)
