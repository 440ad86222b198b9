"""Splits a clause into words and facts: amounts, dates, times and ids, each in one spelling."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from .language import english, world
from .words import MAX_WORD


class Sort(StrEnum):
    WORD = "word"
    AMOUNT = "amount"
    CURRENCY = "currency"
    QUANTITY = "quantity"
    NUMBER = "number"
    DATE = "date"
    YEAR = "year"
    DAY = "day"
    TIME = "time"
    ID = "id"
    ADDRESS = "address"
    NAME = "name"


class Token(NamedTuple):
    sort: Sort
    value: str
    shown: str
    figure: str = ""  # A number as it stands, before its unit is converted.


def _either(spellings: Iterable[str]) -> str:
    return "(?:" + "|".join(map(re.escape, sorted(spellings, key=lambda text: (-len(text), text)))) + ")"


_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese and Korean.
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963\u0980-\u0dff])"  # With the vowel signs of Indic scripts.
_END = r"(?![a-z\d_])"
_MONTH = _either(world.MONTHS) + r"\b\.?"
_CURRENCY = _either(world.CURRENCIES)
_DIGITS = r"\d{1,3}(?:[,.' ]\d{3}(?!\d)){1,6}(?:[.,]\d{1,2}(?!\d))?|\d{1,24}(?:[.,]\d{1,12})?"
_SMALL = _either(english.SMALL_NUMBERS)
_SCALE = _either(english.SCALES)
_MYRIAD_SIGNS = "".join(world.SCALES)
_SPELLED = (
    rf"(?:{_either(english.SMALL_NUMBERS.keys() - {'one'})}|{english.ONE_AS_COUNT}|a(?= {_SCALE}\b))\b"
    rf"(?:(?: |-)(?:(?<=d )and )?(?:{_SMALL}|{_SCALE})\b){{0,8}}"
).replace(" ", r"\ ")  # For a verbose pattern.
_TOKEN = re.compile(
    rf"""
      (?P<address>https?://[^\s<>"]{{0,500}}[\w/]|[\w.+-]{{1,64}}+@[\w-]{{1,64}}(?:\.[\w-]{{1,64}})+
        |(?<!\w)[~.]?/[\w./-]{{1,200}}\w)
    | (?P<iso>(?P<iso_year>\d{{4}})[-/年](?P<iso_month>\d\d?)[-/月](?P<iso_day>\d\d?)(?!\d)(?:日|t(?=\d))?)
    | (?P<slashed>(?P<first>\d\d?)(?:/|月|\.(?=\d\d?\.\d{{4}}))(?P<second>\d\d?)
        (?:日|[/.](?P<slashed_year>\d{{4}}|\d\d))?{_END})
    | (?P<written>(?:(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?\ (?:of\ |de\ )?(?P<month>{_MONTH})
        |(?P<month_first>{_MONTH})\ (?:the\ )?(?P<day_last>\d\d?)(?:st|nd|rd|th)?{_END})
        (?:,?\ (?:de\ )?(?P<year>\d{{4}}){_END})?)
    | (?P<time>(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::\d\d)?|(?=\ ?[ap]\.?m\b))(?:\ ?(?P<half>[ap])\.?m\b)?)
    | (?P<dotted>v?\d{{1,9}}(?:\.\d{{1,9}}){{2,6}}(?<!\.\d\d\d){_END}|\d{{3,9}}(?:-\d{{3,9}}){{2,6}})
    | (?P<numeric>(?P<minus>(?<![\w%])[-−])?(?:(?P<before>{_CURRENCY})\ ?)?
        (?:(?P<myriads>(?:(?:{_DIGITS})[{_MYRIAD_SIGNS}]{{1,2}}){{1,4}}(?:{_DIGITS})?)
          |(?P<digits>{_DIGITS})(?:\ ?(?P<scale>{_SCALE})\b|st|nd|rd|th)?
          |(?P<spelled>{_SPELLED}))(?P<and_half>\ and\ a\ half)?
        (?:\ ?(?P<after>{_CURRENCY})
          |[ -]?(?:(?:business|working|calendar)\ )?(?P<unit>{_either(world.UNITS)})s?)?{_END})
    | (?P<id>(?:[a-z]{{1,12}}-(?=\d))?(?=[a-z]{{0,40}}[\d_])[a-z\d_]+(?:-(?=[a-z]{{0,40}}\d)[a-z\d]+)*)
    | (?P<unspaced>[{_UNSPACED}]+)
    | (?P<word>{_LETTER}{{1,{MAX_WORD}}}(?:\+\+|\#(?!\w))?)
    | (?P<symbol>[\u2600-\u27bf\U0001f300-\U0001faff<>≤≥])
    """,
    re.VERBOSE,
)
# Most words can begin no fact, and skip the long pattern.
_OPENERS = {*world.MONTHS, *world.CURRENCIES, *english.SMALL_NUMBERS, "a"}
_HIRAGANA = re.compile("[\\u3040-\\u309f]+")  # Mostly endings, particles and politeness.
_NEXT = re.compile(r"[^\s:,!?()|]")


def tokens(clause: str) -> list[Token]:
    read: list[Token] = []
    lower = clause.lower()  # Matching this is several times as fast as ignoring case.
    source = clause if len(lower) == len(clause) else lower
    position = end = 0
    for piece in source.removesuffix(".").split(" "):
        start, end = end, end + len(piece) + 1
        bare = piece.strip(":,!?()")
        if position <= start and len(bare) <= MAX_WORD and bare.isalpha() and (word := _plain_word(bare)):
            read.append(word)
            continue
        position = max(position, start)
        while following := _NEXT.search(lower, position, end):
            found = _TOKEN.match(lower, following.start())  # A date or an amount may go past this piece.
            position = (found or following).end()
            for token in _read(found, source[following.start() : position]) if found else ():
                if token.sort is Sort.QUANTITY and read and (whole := _compound(read[-1], token)):
                    read[-1] = whole
                else:
                    read.append(token)
    return read


def _compound(first: Token, second: Token) -> Token | None:
    """As "2 hours 30 minutes": two units of one measure, the larger first."""
    if first.sort is not Sort.QUANTITY or not first.figure:
        return None
    (large, base), (small, other_base) = first.value.split(), second.value.split()
    larger_unit = Decimal(large) * Decimal(second.figure) > Decimal(small) * Decimal(first.figure)
    if base != other_base or not larger_unit:
        return None
    total = (Decimal(large) + Decimal(small)).normalize()
    return Token(Sort.QUANTITY, f"{total:f} {base}", f"{first.shown} {second.shown}")


@lru_cache(maxsize=20_000)
def _plain_word(shown: str) -> Token | None:
    return _word(shown) if shown.isascii() and shown.lower() not in _OPENERS else None


def _word(shown: str) -> Token:
    word = shown.casefold()
    if word in world.DAYS or word in world.RELATIVE_DAYS:
        return Token(Sort.DAY, word, shown)
    if word in world.CLOCK_WORDS:
        return Token(Sort.TIME, world.CLOCK_WORDS[word], shown)
    return Token(Sort.WORD, word, shown)


def _read(found: re.Match[str], shown: str) -> Iterator[Token]:
    match found.lastgroup:
        case "address":
            yield Token(Sort.ADDRESS, shown.lower().rstrip("/"), shown)
        case "iso":
            yield from _date(found["iso_year"], int(found["iso_month"]), int(found["iso_day"]), shown)
        case "slashed":
            month, day = int(found["first"]), int(found["second"])
            if month > 12 or "." in shown:
                month, day = day, month
            yield from _date(found["slashed_year"], month, day, shown)
        case "written":
            month = world.MONTHS.get((found["month"] or found["month_first"]).rstrip("."), 0)
            yield from _date(found["year"], month, int(found["day"] or found["day_last"]), shown)
        case "time":
            hour = int(found["hour"])
            if found["half"]:
                hour = hour % 12 + 12 * (found["half"] == "p")
            yield Token(Sort.TIME, f"{hour:02}:{found['minute'] or '00'}", shown)
        case "numeric":
            yield from _numeric(found, shown)
        case "dotted":
            yield Token(Sort.ID, shown.lower().removeprefix("v"), shown)
        case "id":
            yield Token(Sort.ID, shown.lower().replace("-", ""), shown)
        case "unspaced":  # With no spaces to go by, pairs of characters stand for words.
            runs = _HIRAGANA.sub(" ", shown).split() or [shown]
            pairs = (run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1)))
            yield from (Token(Sort.WORD, pair, pair) for pair in pairs)
        case _:
            yield _word(shown)


def _date(year: str | None, month: int, day: int, shown: str) -> Iterator[Token]:
    yield Token(Sort.DATE, f"{month}/{day}", shown)
    if year:  # Apart, because a date with its year and without are the same date.
        yield Token(Sort.YEAR, year if len(year) == 4 else "20" + year, shown)


def _numeric(found: re.Match[str], shown: str) -> Iterator[Token]:
    if found["myriads"]:
        number = _from_myriads(found["myriads"])
    else:
        number = _from_digits(found["digits"]) if found["digits"] else _from_words(found["spelled"])
    number += Decimal("0.5") if found["and_half"] else 0
    number *= english.SCALES.get(found["scale"], 1) * (-1 if found["minus"] else 1)
    figure = f"{number.normalize():f}"
    if currency := found["before"] or found["after"]:
        yield Token(Sort.AMOUNT, figure, shown, figure)
        yield Token(Sort.CURRENCY, world.CURRENCIES.get(currency, currency), shown)
    elif unit := found["unit"]:
        base, size = world.UNITS.get(unit, (unit, 1))
        yield Token(Sort.QUANTITY, f"{(number * size).normalize():f} {base}", shown, figure)
    else:
        yield Token(Sort.NUMBER, figure, shown, figure)


def _from_digits(text: str) -> Decimal:
    """Reads 1,234.5 and 1.234,5 alike. One mark before three digits is decimal only if it is a point."""
    if text.isdecimal():
        return Decimal(text)
    *groups, last = re.split(r"[,.' ]", text)
    marks = re.findall(r"[,.' ]", text)
    if marks and (len(last) != 3 or marks == ["."] or groups == ["0"] or marks[-1] != marks[0]):
        return Decimal("".join(groups) + "." + last)
    return Decimal("".join(groups) + last)


def _from_myriads(text: str) -> Decimal:
    """Reads 1万2000 and 2千5百万: a sign multiplies all the smaller parts before it."""
    parts: list[Decimal] = []
    for piece in re.findall(f"[{_MYRIAD_SIGNS}]|[^{_MYRIAD_SIGNS}]+", text):
        if scale := world.SCALES.get(piece):
            smaller = parts.pop()
            while parts and parts[-1] < scale:
                smaller += parts.pop()
            parts.append(smaller * scale)
        else:
            parts.append(_from_digits(piece))
    return sum(parts, Decimal())


def _from_words(text: str) -> Decimal:
    total = part = 0
    for word in re.split("[ -]", text):
        if word == "hundred":
            part = max(part, 1) * 100
        elif word in english.SCALES:
            total, part = total + max(part, 1) * english.SCALES[word], 0
        else:
            part += english.SMALL_NUMBERS.get(word, 0)
    return Decimal(total + part)
