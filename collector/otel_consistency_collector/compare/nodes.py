"""The tree that every kind of decision is read into. Its leaves say how they are compared."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeAlias

from .code import Program
from .plugins import Comparator
from .prose import Register, StatedAnswer, Statement


@dataclass(slots=True)
class Exact:
    value: Decimal | str


@dataclass(slots=True)
class Text:
    text: str
    register: Register | None  # None for an id or a label, which only equals itself.
    _statement: Statement | None = field(default=None, compare=False, repr=False)

    @property
    def statement(self) -> Statement:
        """Read on first use, since most texts equal their counterparts."""
        if self._statement is None:
            self._statement = Statement(self.text)
        return self._statement


@dataclass(slots=True)
class Stated:
    """A reply that states its answer, and is compared by that."""

    answer: StatedAnswer
    working: Text


@dataclass(slots=True)
class Source:
    text: str
    language: str
    _program: Program | None = field(default=None, compare=False, repr=False)

    @property
    def program(self) -> Program:
        if self._program is None:
            self._program = Program(self.text, self.language)
        return self._program


@dataclass(slots=True)
class Aside:
    """An explanation beside the fields that decide."""

    label: str | None  # Its value, where that is a single word, such as a reason code.


@dataclass(slots=True)
class Custom:
    value: object
    comparator: Comparator
    default: "Node"  # For when the comparator has no opinion.


@dataclass(slots=True)
class Record:
    fields: dict[str, "Node"]
    unfinished: bool = False  # A token limit came before its end.


@dataclass(slots=True)
class Items:
    items: list["Node"]
    ordered: bool = True
    unfinished: bool = False


@dataclass(slots=True)
class Call:
    name: str
    arguments: "Node"


@dataclass(slots=True)
class Calls:
    calls: list["Node"]
    native: bool  # A call that is only written in text is not a call that the API made.
    unfinished: bool = False


@dataclass(slots=True)
class Begun:
    """A text or program that a token limit ended."""

    start: Text | Source


@dataclass(slots=True)
class Unknown:
    """What a token limit left out, which might have been anything."""


Node: TypeAlias = (
    Exact | Text | Stated | Source | Aside | Custom | Record | Items | Call | Calls | Begun | Unknown
)
