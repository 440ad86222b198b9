"""Code is compared by its structure. It is parsed, and never run."""

import textwrap

from .lexical import lexical_parts
from .part import MAX_CHARACTERS, Part
from .python import python_parts
from .sql import sql_parts

__all__ = ["Part", "lexical_parts", "structure"]


def structure(text: str, language: str) -> list[Part]:
    """Equal for two programs that differ only in comments, layout and local names."""
    if len(text) > MAX_CHARACTERS:
        return [Part(text.strip(), text)]
    parts = None
    if language == "sql":
        parts = sql_parts(text)
    elif language in ("", "python", "py", "python3", "ipython", "tool_code"):
        parts = python_parts(textwrap.dedent(text).strip())
    return lexical_parts(text, language) if parts is None else parts
