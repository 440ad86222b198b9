"""CSV in which text stays text: a spreadsheet takes none of it for a formula, a number or a date."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TextIO

LONGEST_CELL = 32_000  # In UTF-16 units. Excel spills what is past 32,767 into cells of their own.

_CUT = "… [cut]"
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_SPECIAL_START = re.compile(r"""[\s"\ufeff]*[=+\-@#']""")
# Where the list separator is a semicolon, quotes are not honoured, and a cell starts after any of these.
_INNER_FORMULA = re.compile(r"""(?<=[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])""")
_LETTERS = re.compile(r"[^\W\d_]+")
_IN_A_VALUE = re.compile(  # The letters that a number or a date may hold.
    r"[etzap]|[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
    r"|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
)
_BOOLEANS = ("true", "false")
_LONGEST_VALUE = 400  # Characters. A double has no more digits.


def write_csv(
    file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]], times: Collection[str] = ()
) -> None:
    """`file` must take UTF-8, and leave line ends alone. Columns in `times` are written as given."""
    file.write("\ufeff")  # Without it, Excel reads the local code page.
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows([row[name] if name in times else _cell(row[name]) for name in columns] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return as_text(value) if isinstance(value, str) and value else value


def as_text(text: str) -> str:
    """With an apostrophe wherever a spreadsheet would otherwise begin to interpret it."""
    text = _INNER_FORMULA.sub("'", _UNWRITABLE.sub("\ufffd", text))
    if 2 * len(text) > LONGEST_CELL and len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        text = units[: 2 * LONGEST_CELL].decode("utf-16-le", errors="ignore") + _CUT
    plain = unicodedata.normalize("NFKC", text.lstrip()[:_LONGEST_VALUE]).casefold().strip()
    return f"'{text}" if _SPECIAL_START.match(plain) or _is_a_value(plain) else text


def _is_a_value(plain: str) -> bool:
    if plain in _BOOLEANS:
        return True
    if plain.startswith("["):  # No number or date starts so, and a JSON list must stay one.
        return False
    words = (found[0] for found in _LETTERS.finditer(plain))
    return all(map(_IN_A_VALUE.fullmatch, words)) and any(map(str.isdigit, plain))
