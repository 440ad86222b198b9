"""Finds the actions in a text: ReAct's, and those that open models write in tags."""

import ast
import re
from typing import NamedTuple

from . import documents
from .code.python import parse
from .documents import NotJson
from .kinds import blocks

_LABEL = re.compile(
    r"^\**(thought|action input|action|observation|final answer)(?: \d{1,4})?\**:\**",
    re.MULTILINE | re.IGNORECASE,
)
_TAG = re.compile(r"""<(tool_call|action|answer)>|<(function)=([\w.-]+)>|<(invoke) name="([\w.-]+)">""")
_PARAMETER = re.compile(r"""<parameter(?:=| name=")([\w.-]+)"?>""")
_NAMED = re.compile(r"([\w.-]+) ?(?:\[(.*)\]|\((.*)\)|:(.*))", re.DOTALL)
_NAME_KEYS = ("name", "action", "tool", "tool_name", "function")
_ARGUMENT_KEYS = ("arguments", "action_input", "args", "parameters", "tool_input", "input")
_FINISHES = {"finish", "final answer", "final_answer", "answer"}
FINISH = "final answer"


class Action(NamedTuple):
    name: str
    argument: object  # Parsed, or else the text as it was written.


def actions(text: str) -> list[Action]:
    """Empty where the text holds only thoughts."""
    found = _tagged(text) or _labelled(text)
    return [Action(FINISH, each.argument) if each.name.lower() in _FINISHES else each for each in found]


def _tagged(text: str) -> list[Action]:
    if "[TOOL_CALLS]" in text:
        return _written(text.partition("[TOOL_CALLS]")[2])
    found = []
    tags = list(_TAG.finditer(text))
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(text)], strict=False):
        body = text[tag.end() : end].partition(f"</{tag[1] or tag[2] or tag[4]}>")[0].strip()
        if name := tag[3] or tag[5]:
            parts = _PARAMETER.split(body)
            values = (part.partition("</parameter>")[0].strip() for part in parts[2::2])
            found.append(Action(name, dict(zip(parts[1::2], values, strict=True)) or body))
        elif tag[1] == "answer":
            found.append(Action(FINISH, body))
        elif body:
            found += _written(body)
    return found


def _labelled(text: str) -> list[Action]:
    parts = _LABEL.split(text)
    if len(parts) == 1:
        return _written(text)
    found: list[Action] = []
    for label, body in zip(map(str.lower, parts[1::2]), map(str.strip, parts[2::2]), strict=True):
        if label == "observation" and found:
            break  # The model went on to imagine the result, which its agent never reads.
        if label == "action":
            found += _written(body)
        elif label == "action input" and found:
            found[-1] = Action(found[-1].name, _unfenced(body))
        elif label == FINISH:
            found.append(Action(FINISH, body))
    return found


def _unfenced(text: str) -> str:
    return blocks(text)[0].text.strip() if text.startswith("```") else text.strip("` ")


def _written(text: str) -> list[Action]:
    """Reads `{"name": ...}`, `name[text]`, `name(key=value)` or a bare name."""
    text = _unfenced(text.strip())
    if text.startswith(("{", "[")):
        try:
            value = documents.document(text)[0]
        except NotJson:
            return [Action("", text)]
        return [
            as_action(item) or Action("", item) for item in (value if isinstance(value, list) else [value])
        ]
    if named := _NAMED.fullmatch(text):
        keywords = _keywords(text) if named[3] else None
        return [Action(named[1], keywords or (named[2] or named[3] or named[4] or "").strip())]
    name, _, argument = text.partition("\n")
    return [Action(name.strip(" .`"), argument.strip())] if text else []


def as_action(value: object) -> Action | None:
    if not isinstance(value, dict):
        return None
    name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
    argument = next((value[key] for key in _ARGUMENT_KEYS if key in value), None)
    return None if name is None or argument is None else Action(name, argument)


def _keywords(text: str) -> dict[str, object] | None:
    match parse(text):
        case ast.Module(body=[ast.Expr(value=ast.Call(args=[], keywords=keywords))]):
            try:
                return {str(keyword.arg): documents.literal(keyword.value) for keyword in keywords}
            except NotJson:
                return None
    return None
