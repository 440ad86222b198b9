"""Parses JSON as models write it: quoted in Python's way, with a stray comma, or cut off."""

import ast
import json
import re
from decimal import Decimal

import orjson
from pydantic_core import from_json

from .code.python import parse

MAX_CHARACTERS = 100_000
MAX_DEPTH = 64
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=str, strict=False)
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_STRAY_COMMA = re.compile(rf"({_STRING})|,\s*+(?=[\]}}])")


class NotJson(ValueError):
    pass


def document(text: str) -> tuple[object, str]:
    """The value with which `text` starts, and the text after it."""
    text = text.strip()
    if len(text) > MAX_CHARACTERS:
        raise NotJson
    try:
        return _decode(text)
    except NotJson:
        if not text.startswith(("{", "[")):
            raise
    try:
        return _decode(_STRAY_COMMA.sub(r"\1", text))
    except NotJson:
        return _python_literal(text), ""


def _decode(text: str) -> tuple[object, str]:
    try:
        value, end = _DECODER.raw_decode(text)
    except (ValueError, RecursionError, ArithmeticError):
        raise NotJson from None
    return value, text[end:].strip()


def _python_literal(text: str) -> object:
    match parse(text):
        case ast.Module(body=[ast.Expr(value=expression)]):
            return literal(expression)
    raise NotJson


def literal(expression: ast.expr) -> object:
    """Only literals are read: nothing is run."""
    try:
        return json.loads(json.dumps(ast.literal_eval(expression), allow_nan=False))
    except (ValueError, TypeError, RecursionError, ArithmeticError):
        raise NotJson from None


def beginning(text: str) -> tuple[object, int]:
    """The members of a cut-off document that were written in full, and how many levels were left open."""
    text = text[:MAX_CHARACTERS]
    outline = re.sub(_STRING, "", text)
    still_open = sum(map(outline.count, "[{")) - sum(map(outline.count, "]}"))
    try:
        # A number at the very end may have lost digits.
        return from_json(text.rstrip("0123456789.-+"), allow_partial=True), still_open
    except (ValueError, TypeError):
        raise NotJson from None


def verbatim(text: str) -> str:
    """A cheap form for what is too big, too deep or too broken to read: only layout and key order go."""
    try:
        return orjson.dumps(orjson.loads(text), option=orjson.OPT_SORT_KEYS).decode()
    except (ValueError, TypeError):
        return " ".join(text.split())
