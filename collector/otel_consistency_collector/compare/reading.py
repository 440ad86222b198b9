"""Reads a decision of any kind into a tree."""

import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress

from ..model import Decision, Json, Kind, ToolCall
from . import documents
from .actions import FINISH, Action, actions
from .documents import NotJson
from .kinds import Block, beside_blocks, blocks, is_action, without_thinking
from .nodes import Begun, Call, Calls, Custom, Items, Node, Record, Source, Stated, Text, Unknown
from .plugins import Comparator
from .prose import Register, stated_answer
from .roles import Rules
from .values import TooDeep, ValueReader

REFUSAL = Call("refusal", Record({}))


class Reader:
    def __init__(
        self, rules: Rules, tools: Mapping[str, Json], comparator: Comparator | None, question: str
    ) -> None:
        self._rules, self._tools, self._comparator, self._question = rules, tools, comparator, question

    def read(self, decision: Decision) -> Node:
        calls, cut = decision.tool_calls, decision.cut_off
        if calls:  # The text beside a call only narrates it.
            read = [self._call(call, cut and at == len(calls)) for at, call in enumerate(calls, start=1)]
            return Calls(read, native=True, unfinished=cut)
        if decision.refusal:
            return REFUSAL
        node = self._reply(without_thinking(decision.text), cut)
        return Custom(decision.text, self._comparator, node) if self._comparator and not cut else node

    def _call(self, call: ToolCall, cut: bool) -> Node:
        reader = ValueReader(self._rules, self._tools.get(call.name))
        text = call.arguments.strip()
        if text in ("", "null"):
            text = "{" if cut else "{}"
        return Call(call.name, _document(text, reader, call.name, cut, strict=True))

    def _reply(self, text: str, cut: bool) -> Node:
        if len(text) > documents.MAX_CHARACTERS:
            return _ended(Text(documents.verbatim(text), Register.NOTE), cut)
        if not is_action(text):
            return self._content(text, cut)
        found = actions(text)
        if not found:
            return Unknown() if cut else Text(text, Register.NOTE)
        if found[0].name == FINISH and isinstance(answer := found[0].argument, str):
            return self._content(answer, cut)
        if cut and (not found[-1].name or (found[-1].argument == "" and text.endswith(found[-1].name))):
            return Unknown()  # Not even the name is sure to be whole.
        read = [self._action(action, cut and at == len(found)) for at, action in enumerate(found, start=1)]
        return Calls(read, native=False, unfinished=cut)

    def _action(self, action: Action, cut: bool) -> Node:
        name, argument = action
        reader = ValueReader(self._rules, self._tools.get(name))
        if isinstance(argument, str):
            if argument.startswith(("{", "[")):
                return Call(name, _document(argument, reader, name, cut))
            if cut:
                return Call(name, Unknown())
            # A lone argument has no name to go by, except the action's.
            field = "query" if "search" in name.lower() else "input"
            argument = {field: argument.strip("\"'")} if argument else {}
        try:
            return Call(name, reader.read(argument, name))
        except (TooDeep, RecursionError):
            return Call(name, Text(repr(argument), None))

    def _content(self, text: str, cut: bool) -> Node:
        if cut and not text:
            return Unknown()
        found = blocks(text)
        answer = (
            None if cut or found[0].kind is Kind.JSON else stated_answer(beside_blocks(text), self._question)
        )
        # "The answer is: yes" beside a program is its result, but "Done." there is only a word.
        if answer and (found[0].kind is Kind.PROSE or re.search(r"(?i)\banswer (?:is\b|:)|\\boxed", text)):
            return Stated(answer, Text(text, Register.REPLY))
        # A limit that fell in the words after a closed block took nothing from the block.
        is_open = cut and text.count("```") % 2 == int("```" in text)
        if all(block.kind is Kind.CODE and block.language == found[0].language for block in found):
            found = [found[0]._replace(text="\n".join(textwrap.dedent(block.text) for block in found))]
        read = [self._block(block, is_open and at == len(found)) for at, block in enumerate(found, start=1)]
        return read[0] if len(read) == 1 else Items(read, unfinished=cut)

    def _block(self, block: Block, cut: bool) -> Node:
        if block.kind is Kind.JSON:
            return _document(block.text, ValueReader(self._rules, answer=True), "", cut)
        if block.kind is Kind.PROSE:
            return _ended(Text(_without_last_word(block.text) if cut else block.text, Register.REPLY), cut)
        return _ended(Source(block.text, "sql" if block.kind is Kind.SQL else block.language), cut)


def _document(text: str, reader: ValueReader, path: str, cut: bool, *, strict: bool = False) -> Node:
    """With `strict`, nothing may follow the document. Otherwise words may, but no further document."""
    with suppress(NotJson, TooDeep, RecursionError):
        value, rest = documents.document(text)
        if not rest or not (strict or rest.startswith(("{", "["))):
            return reader.read(value, path)
    if cut:
        with suppress(NotJson, TooDeep, RecursionError):
            value, still_open = documents.beginning(text)
            return reader.read(value, path, still_open=still_open)
    return _ended(Text(documents.verbatim(text), None), cut)


def _ended(node: Text | Source, cut: bool) -> Node:
    return Begun(node) if cut else node


def _without_last_word(text: str) -> str:
    """The last word may be part of one, as 10 is of 100."""
    return text.rpartition(" ")[0] if " " in text else text[:-2]
