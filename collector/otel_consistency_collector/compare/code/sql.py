"""A SQL text, parsed, with the forms in which it is compared."""

import logging
import re
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Self

from .part import Part

if TYPE_CHECKING:
    from sqlglot import exp

_MAX_CHARACTERS = 10_000
_MAX_NESTING = 8  # The parser backtracks, so its time can double with each level.

# Its warnings quote the statement, which is a model's output.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


class Query:
    """sqlglot is loaded on first use, since most agents write no SQL."""

    def __init__(self, statements: "list[exp.Expr]") -> None:
        from . import sql_rewriting
        from .sql_canonical import canonical_parts

        self._statements, self._rewriting, self._canonical = statements, sql_rewriting, canonical_parts
        self.parts: list[Part] = canonical_parts(statements)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None where the text can't be parsed."""
        depths = accumulate(1 if bracket in "([{" else -1 for bracket in re.findall(r"[][(){}]", text))
        if len(text) > _MAX_CHARACTERS or max(depths, default=0) > _MAX_NESTING:
            return None
        import sqlglot

        try:
            statements = [each for each in sqlglot.parse(text, read="mysql" if "`" in text else None) if each]
            return cls(statements) if statements else None
        except Exception:  # Bad SQL raises more than the library's own errors.
            return None

    def _form(self, rewrite: "Callable[[exp.Expr], exp.Expr]") -> list[str]:
        try:
            return [part.key for part in self._canonical([rewrite(each) for each in self._statements])]
        except Exception:  # So does SQL that parses, but names a table or column twice.
            return [part.key for part in self.parts]

    @cached_property
    def optimised(self) -> list[str]:
        """Equal only for queries that mean the same."""
        return self._form(self._rewriting.optimised)

    @cached_property
    def undecorated(self) -> list[str]:
        return self._form(self._rewriting.undecorated)

    @cached_property
    def outline(self) -> list[tuple[object, ...]]:
        return [self._rewriting.outline(each) for each in self._statements]

    @cached_property
    def _shapes(self) -> tuple[list[str], list[str]]:
        values, operators = self._rewriting.without_values, self._rewriting.without_operators
        return self._form(lambda each: each.transform(values)), self._form(
            lambda each: each.transform(operators)
        )

    def plainly_differs(self, other: Self) -> bool:
        """Whether only one writes, one has a finer grain, or they are alike but for values or operators."""
        ours, theirs = ([each.key for each in side._statements] for side in (self, other))
        writes = {"insert", "update", "delete", "drop"}
        if writes.intersection(ours) != writes.intersection(theirs):
            return True
        grains = [self._rewriting.grouping_ids(side._statements[-1]) for side in (self, other)]
        if all(grains) and (grains[0] < grains[1] or grains[1] < grains[0]):
            return True
        if _respelled(self.optimised) == _respelled(other.optimised):
            return False
        return any(one == another for one, another in zip(self._shapes, other._shapes, strict=True))


def _respelled(form: list[str]) -> str:
    """One spelling for what many databases hold equal: either case, TRUE and 1, a day and its midnight."""
    text = str(form).casefold().replace("boolean(this=true)", "1").replace("boolean()", "0")
    return re.sub(r"[ t]00:00:00(?=')", "", text)
