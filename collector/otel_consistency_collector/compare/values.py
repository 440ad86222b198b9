"""Reads tool arguments and JSON answers into a tree."""

import json
import re
from decimal import Decimal
from typing import Any

from ..model import Json, Kind
from . import documents
from .kinds import blocks, unfenced_kind
from .nodes import Aside, Custom, Exact, Items, Node, Record, Source, Stated, Text
from .prose import Register, stated_answer
from .roles import Role, Rules, guessed_role

_SENTENCE_WORDS = 5  # A string this long is free text, whatever its field is called.
_REGISTERS = {
    Role.QUERY: Register.QUERY,
    Role.NOTE: Register.NOTE,
    Role.EXPLANATION: Register.NOTE,
    Role.MESSAGE: Register.REPLY,
}
_LANGUAGES = {Role.CODE: "", Role.SHELL: "sh", Role.SQL: "sql"}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d{1,30})?")
_ARITHMETIC = re.compile(r"(?=.*(?:[*+(]| [-/] ))[\d(][\d\s.+*/()%-]*[\d)]")
_QUERY_SYNTAX = re.compile(r"[a-z]:[^\s/]|(?<!\S)-[A-Za-z]|[={|]|\b(?:AND|OR|NOT)\b")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u9fff]{4}")
_UNSPACED_SENTENCE = re.compile("[\u0e00-\u0e7f\u3001-\u9fff，]{10}|[\u3040-\u9fff]。")
_WORKING = re.compile(r"(?:\w*_)?(?:steps?|work|working|calculations?)", re.IGNORECASE)


class TooDeep(Exception):
    pass


class ValueReader:
    """Reads one document. In an answer, unlike in a call, an explanation counts for nothing."""

    def __init__(self, rules: Rules, schema: Json | None = None, *, answer: bool = False) -> None:
        self._rules, self._schema, self._answer = rules, schema or {}, answer

    def read(self, value: object, path: str, *, still_open: int = 0) -> Node:
        """`still_open` counts the levels, from the top, that a token limit left unfinished."""
        return self._node(value, path, Role.UNKNOWN, self._schema, 0, still_open)

    def _node(self, value: object, path: str, role: Role, schema: Any, depth: int, still_open: int) -> Node:
        if depth > documents.MAX_DEPTH:
            raise TooDeep
        schema = self._resolved(schema) if schema else {}
        match value:
            case str():
                return _string(value, Role.EXACT if "enum" in schema else role)
            case dict():
                return self._record(value, path, schema, depth, still_open)
            case list():
                last, each = len(value) - 1, schema.get("items")
                items = [
                    self._node(item, path, role, each, depth + 1, still_open - 1 if at == last else 0)
                    for at, item in enumerate(value)
                ]
                return Items(
                    items, role is not Role.UNORDERED and not schema.get("uniqueItems"), still_open > 0
                )
            case bool() | None:
                return Exact(json.dumps(value))  # As text, since Python holds that True equals 1.
            case _:
                number = Decimal(str(value))
                return Exact(number if number.is_finite() else str(value))

    def _record(self, value: Json, path: str, schema: Json, depth: int, still_open: int) -> Record:
        properties = schema.get("properties")
        properties = properties if isinstance(properties, dict) else {}
        unfinished, last = still_open > 0, next(reversed(value), None)
        if properties and not unfinished:
            resolved = {name: self._resolved(each) for name, each in properties.items() if name not in value}
            value = {name: each["default"] for name, each in resolved.items() if "default" in each} | value
        explained = self._answer and (unfinished or set(map(guessed_role, value)) != {Role.EXPLANATION})
        states_answer = self._answer and any(name.lower().endswith("answer") for name in value)
        fields: dict[str, Node] = {}
        for name, member in value.items():
            within = f"{path}.{name[:80]}" if path else name[:80]
            rule = self._rules.at(within)
            if rule is Role.IGNORED or member is None:  # Null says the same as leaving the field out.
                continue
            guess = Role.EXPLANATION if states_answer and _WORKING.fullmatch(name) else guessed_role(name)
            if (
                explained
                and rule is None
                and guess is Role.EXPLANATION
                and not isinstance(member, dict | bool)
            ):
                fields[name] = Aside(member if _is_label(member) and "reason" in name.lower() else None)
                continue
            if rule is Role.EXACT and isinstance(member, str):
                fields[name] = Exact(member)
                continue
            chosen = rule if isinstance(rule, Role) else guess
            node = self._node(
                member, within, chosen, properties.get(name), depth + 1, still_open - 1 if name == last else 0
            )
            fields[name] = (
                node if rule is None or isinstance(rule, Role) else Custom(_plain(member), rule, node)
            )
        return Record(fields, unfinished)

    def _resolved(self, schema: Any) -> Json:
        """Follows a local reference, and sees through "this or null"."""
        for _ in range(4):
            if not isinstance(schema, dict) or not schema:
                return {}
            if isinstance(reference := schema.get("$ref"), str):
                target: Any = self._schema
                for step in reference.split("/")[1:]:
                    target = target.get(step) if isinstance(target, dict) else None
                used = "$ref"
            elif used := next((key for key in ("anyOf", "oneOf", "allOf") if key in schema), ""):
                options = schema[used] if isinstance(schema[used], list) else []
                options = [option for option in options if option != {"type": "null"}]
                target = options[0] if len(options) == 1 else None
            else:
                break
            own = {key: member for key, member in schema.items() if key != used}
            schema = target | own if isinstance(target, dict) else own
        return schema if isinstance(schema, dict) else {}


def _is_label(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[\w-]{1,40}", value, re.ASCII) is not None


def _string(text: str, role: Role) -> Node:
    if _NUMBER.fullmatch(text) and ("." not in text or role in _REGISTERS or role is Role.FIGURE):
        return Exact(Decimal(text))  # But "1.10" may be a version.
    if role is Role.EXACT:
        return Text(text, None)
    if role in _LANGUAGES and not _is_label(text):
        is_sql = role is Role.CODE and unfenced_kind(text.strip()) is Kind.SQL
        return Source(_unfenced(text), "sql" if is_sql else _LANGUAGES[role])
    if _ARITHMETIC.fullmatch(text[:400]):
        return Source(text, "")
    if role is Role.QUERY and _QUERY_SYNTAX.search(text) and unfenced_kind(text.strip()) is Kind.PROSE:
        return Source(text, "query")
    spaces = text.count(" ", 0, 400)
    if spaces and (kind := unfenced_kind(text.strip())) is not Kind.PROSE:
        if kind is Kind.JSON:
            return Text(documents.verbatim(text), None)
        return Source(text, "sql" if kind is Kind.SQL else "")
    if role is Role.MESSAGE and len(text) < 16 and (answer := stated_answer(text)):
        return Stated(answer, Text(text, Register.REPLY))
    if role in _REGISTERS and (
        spaces or role is Role.QUERY or _UNSPACED_SCRIPT.search(text) or text.isalpha()
    ):
        return Text(text, _REGISTERS[role])
    is_sentence = spaces >= _SENTENCE_WORDS - 1 or _UNSPACED_SENTENCE.search(text[:400])
    return Text(text, Register.NOTE if is_sentence else None)


def _unfenced(text: str) -> str:
    return blocks(text)[0].text if text.startswith("```") else text


def _plain(value: object) -> object:
    """As `json.loads` would give it, which is what a comparator expects."""
    match value:
        case Decimal():
            return float(value)
        case list():
            return [_plain(item) for item in value]
        case dict():
            return {name: _plain(member) for name, member in value.items()}
    return value
