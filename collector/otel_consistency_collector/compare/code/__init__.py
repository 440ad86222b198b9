"""Code is compared by its structure. It is parsed, and never run."""

import textwrap
from functools import cached_property

from .lexical import lexical_parts
from .part import MAX_CHARACTERS, Part
from .python import python_parts
from .sql import Query

__all__ = ["Part", "Program", "Query"]


class Program:
    """A program or SQL text, with the forms in which it is compared. Each is worked out on first use."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language

    @cached_property
    def query(self) -> Query | None:
        return Query.parse(self.text) if self.language == "sql" else None

    @cached_property
    def tokens(self) -> list[Part]:
        return lexical_parts(self.text, self.language or "py")

    @cached_property
    def parts(self) -> list[Part]:
        """Equal for two programs that differ only in comments, layout and local names."""
        if len(self.text) > MAX_CHARACTERS:
            return [Part(self.text.strip(), self.text)]
        parts = self.query.parts if self.query else None
        if self.language in ("", "python", "py", "python3", "ipython", "tool_code"):
            parts = python_parts(textwrap.dedent(self.text).strip())
        return lexical_parts(self.text, self.language) if parts is None else parts
