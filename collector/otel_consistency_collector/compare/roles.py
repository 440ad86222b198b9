"""What a field is for: as the user's settings say, else as its name suggests."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from fnmatch import translate
from functools import lru_cache
from typing import Protocol

from .plugins import Comparator, comparator


class Role(Enum):
    IGNORED = auto()
    EXACT = auto()
    UNORDERED = auto()
    FIGURE = auto()
    QUERY = auto()
    NOTE = auto()
    MESSAGE = auto()
    EXPLANATION = auto()
    CODE = auto()
    SHELL = auto()
    SQL = auto()
    UNKNOWN = auto()


# By the last word of the field's name.
_NAMES = {
    Role.EXACT: """
        id uuid key token password name path file filename dir directory url uri address street city email
        phone pattern regex glob selector xpath status type category label str string old new location
    """,
    Role.UNORDERED: """
        ids tags labels categories recipients to cc bcc attendees participants members assignees reviewers
        emails roles permissions scopes fields include exclude keywords topics flags filters
    """,
    Role.FIGURE: "amount price total cost fee balance quantity rate",
    Role.QUERY: "query queries q search question term terms keyword topic",
    Role.NOTE: "summary description title subject details memo instructions task prompt",
    Role.MESSAGE: "message text body content answer reply response",
    Role.EXPLANATION: """
        reason reasons reasoning rationale explanation justification thought thoughts thinking analysis why
        note notes comment comments evidence reflection critique feedback observation confidence
    """,
    Role.CODE: "code script source program snippet expression expr formula python javascript",
    Role.SHELL: "command cmd bash shell",
    Role.SQL: "sql",
}
_ROLE_OF_NAME = {name: role for role, names in _NAMES.items() for name in names.split()}
_ALWAYS_EXPLAINING = {"reasoning", "rationale", "explanation", "thought", "thinking", "confidence"}
_RULES = {
    "exact": Role.EXACT,
    "unordered": Role.UNORDERED,
    "prose": Role.NOTE,
    "code": Role.CODE,
    "sql": Role.SQL,
}


@lru_cache(maxsize=4096)
def _role_of_name(name: str) -> Role:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)] or [""]
    otherwise = Role.UNKNOWN if _ALWAYS_EXPLAINING.isdisjoint(words) else Role.EXPLANATION
    return _ROLE_OF_NAME.get(words[-1], otherwise)


def guessed_role(name: str) -> Role:
    return _role_of_name(name[-40:])


class RuleSettings(Protocol):
    """What the rules read of `CompareSettings`. A worker process is spared the import of all settings."""

    @property
    def ignore_arguments(self) -> Sequence[str]: ...
    @property
    def loosen_arguments(self) -> Mapping[str, str]: ...
    @property
    def reply_comparator(self) -> str | None: ...


class Rules:
    """The user's rules. A pattern matches the end of a dotted path, in which list positions are left out."""

    def __init__(self, settings: RuleSettings) -> None:
        rules: list[tuple[str, Role | Comparator]] = [(at, Role.IGNORED) for at in settings.ignore_arguments]
        rules += [
            (at, _RULES.get(name) or comparator(name)) for at, name in settings.loosen_arguments.items()
        ]
        self._rules = [(re.compile(r"(?:.*\.)?" + translate(at)), rule) for at, rule in rules]

    def at(self, path: str) -> Role | Comparator | None:
        for pattern, rule in self._rules:
            if pattern.match(path[-400:]):
                return rule
        return None
