"""Tokens, for languages that have no parser here and for code that doesn't parse."""

import re
from itertools import pairwise

from .part import MAX_CHARACTERS, Part

_SHELLS = {"sh", "bash", "shell", "zsh", "console"}
_INDENTED = {"yaml", "yml", "python", "py", "makefile", "diff"}
_HASH_COMMENTS = {*_INDENTED, "ruby", "rb", "r", "perl", "toml", "dockerfile", "powershell"}
_STRING = r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?"""
_TOKEN = rf"{_STRING}|\d+\.\d+|[\w$]+|[=!<>]=+|=>|<>|\+\+|--|&&|\|\||\S"
_BLOCK_COMMENT = r"/\*.*?(?:\*/|\Z)"
_C_LIKE = re.compile(rf"(?<!:)//[^\n]*|{_BLOCK_COMMENT}|({_TOKEN})", re.DOTALL)
_SCRIPT = re.compile(rf"(?<!\S)#[^\n]*|({_TOKEN})", re.DOTALL)
_SQL = re.compile(rf"--[^\n]*|{_BLOCK_COMMENT}|({_TOKEN})", re.DOTALL)
_SHELL = re.compile(rf"#[^\n]*|\\\n|([|&;<>]+|\n|(?:{_STRING}|[^\s|&;<>\"'`])+)", re.DOTALL)
_DECLARING = {"let", "const", "var", "val", "mut", "auto", "int", "long", "double", "float", "String", "bool"}
_FUNCTIONS = {"function", "func", "fn", "def"}
_PLAIN_QUOTED = re.compile(r"""(["'])([^"'$`\\]*)\1""")


def lexical_parts(text: str, language: str) -> list[Part]:
    text = text[:MAX_CHARACTERS].strip("\n")
    pattern = _SHELL if language in _SHELLS else _SQL if language == "sql" else None
    pattern = pattern or (_SCRIPT if language in _HASH_COMMENTS else _C_LIKE)
    lines = text.split("\n")
    parts: list[Part] = []
    line = position = 0
    for found in pattern.finditer(text):
        if token := found[1]:
            breaks = text.count("\n", position, found.start())
            line, position = line + breaks, found.start()
            if breaks and language in _INDENTED:
                parts.append(Part(" " * (len(lines[line]) - len(lines[line].lstrip())), lines[line]))
            parts.append(Part(token, lines[line]))
    if language in _SHELLS:
        return _shell(parts)
    if language == "sql":
        return [Part(key if key[0] in "'\"" else key.lower(), line) for key, line in parts if key != ";"]
    return _program(parts)


def _shell(parts: list[Part]) -> list[Part]:
    words: list[Part] = []
    for key, line in parts:
        previous = words[-1].key if words else ";"
        if key in ("\n", ";"):
            if previous not in (";", "|", "&&", "||"):
                words.append(Part(";", line))
        elif re.fullmatch(r"-[A-Za-z]{1,3}", key):  # -rf, -fr and -r -f are one thing.
            letters = words.pop().key[2:] if previous.startswith("- ") else ""
            words.append(Part("- " + "".join(sorted(letters + key[1:])), line))
        else:
            words.append(Part(_PLAIN_QUOTED.sub(_shell_quoted, key), line))
    return words[:-1] if words and words[-1].key == ";" else words


def _shell_quoted(found: re.Match[str]) -> str:
    return found[2] if re.fullmatch(r"[\w./:=@,-]+", found[2]) else f"'{found[2]}'"


def _program(parts: list[Part]) -> list[Part]:
    keys = [part.key for part in parts]
    local = {name: f"${number}" for number, name in enumerate(dict.fromkeys(_declared(keys)))}
    written = []
    for before, (key, line), after in zip(["", *keys], parts, [*keys[1:], ""], strict=False):
        if key == ";" or (key == "," and after in ("]", "}", ")")):
            continue
        is_member = before == "." or (after == ":" and before in ("{", ","))
        name = key if is_member else local.get(key, key)
        written.append(Part(_PLAIN_QUOTED.sub(r'"\2"', name), line))
    return written


def _declared(keys: list[str]) -> list[str]:
    """The variables and parameters that C-like code declares."""
    names = []
    for at, (key, following) in enumerate(pairwise(keys)):
        if key in _DECLARING or key in _FUNCTIONS:
            names.append(following)
        if following == "=>" or keys[at + 1 : at + 3] == [":", "="]:
            names.append(key)
        if key == "(" and ")" in (rest := keys[at : at + 40]):
            inside, after = rest[: rest.index(")")], rest[rest.index(")") + 1 :][:1]
            if after == ["=>"] or _FUNCTIONS.intersection(keys[max(0, at - 2) : at]):
                names += [name for mark, name in pairwise(inside) if mark in ("(", ",")]
    return [name for name in names if name.isidentifier() and name not in _DECLARING]
