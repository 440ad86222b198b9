"""Ways in which two statements disagree on facts. Each check gives the first difference that it finds."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations

from ..verdict import Difference
from .clauses import Fact
from .facts import Sort
from .statement import Statement

# Two texts that each hold one of these that the other lacks disagree, wherever it stands.
_TELLING = (Sort.AMOUNT, Sort.CURRENCY, Sort.DATE, Sort.YEAR, Sort.DAY, Sort.TIME, Sort.ID, Sort.ADDRESS)
_SLASHED = re.compile(r"\d\d?/")
_MAX_FACTS = 24  # For the checks that look at pairs of facts.


def _own(facts: Sequence[Fact], other: Statement) -> list[Fact]:
    """The facts that `other` doesn't mention."""
    own = [fact for fact in facts if fact.value not in other.values][: _MAX_FACTS * 2]
    return [fact for fact in own if fact.sort is not Sort.DATE or not _is_read_day_first(fact, other)]


def _is_read_day_first(date: Fact, other: Statement) -> bool:
    """Whether one text has 03/04, which is read month first, and the other has the 3rd of April."""
    turned = "/".join(reversed(date.value.split("/")))
    return turned in other.values and any(
        fact.value == turned and bool(_SLASHED.match(fact.shown)) != bool(_SLASHED.match(date.shown))
        for fact in other.facts
    )


def _shown(facts: Sequence[Fact], sort: Sort) -> str:
    return ", ".join(list(dict.fromkeys(fact.shown for fact in facts if fact.sort is sort))[:4])


def conflicting_value(left: Statement, right: Statement) -> Difference | None:
    """Each gives an amount, date, id or the like that the other doesn't."""
    ours, theirs = _own(left.facts, right), _own(right.facts, left)
    if not (left.brief and right.brief):
        ours, theirs = _without_totals(ours, theirs, right), _without_totals(theirs, ours, left)
    shared_sorts = {fact.sort for fact in ours} & {fact.sort for fact in theirs}
    for sort in _TELLING:
        if sort in shared_sorts and (sort is not Sort.ID or _are_rivals(ours, theirs, left, right)):
            return Difference(sort, _shown(ours, sort), _shown(theirs, sort))
    return None


def _without_totals(ours: list[Fact], theirs: list[Fact], other: Statement) -> list[Fact]:
    """One text may give a total where the other gives its two parts."""
    parts = [Decimal(fact.value) for fact in theirs if fact.sort is Sort.AMOUNT]
    if not parts:
        return ours
    amounts = {Decimal(fact.value) for fact in other.facts[: _MAX_FACTS * 8] if fact.sort is Sort.AMOUNT}
    return [
        fact
        for fact in ours
        if fact.sort is not Sort.AMOUNT
        or not any(Decimal(fact.value) - part in amounts - {part} for part in parts)
    ]


def _are_rivals(ours: Sequence[Fact], theirs: Sequence[Fact], left: Statement, right: Statement) -> bool:
    """In a long text an order's id and a parcel's id don't conflict. Two of one look or place do."""
    one, other = (
        {mark for fact in facts if fact.sort is Sort.ID for mark in (fact.slot, _look(fact.shown))}
        for facts in (ours, theirs)
    )
    return (left.brief and right.brief) or "" in one | other or not one.isdisjoint(other)


def _look(identifier: str) -> str:
    return re.sub(r"[^\W\d]+", "A", re.sub(r"\d+", "9", identifier))


def conflicting_detail(left: Statement, right: Statement) -> Difference | None:
    """Counts and names are often incidental, so in a long text they conflict only in the same place."""
    theirs = _own(right.facts, left)
    for one in _own(left.facts, right):
        for other in theirs:
            if one.sort is not other.sort:
                if left.terse and right.terse and "" != one.figure != other.figure != "":
                    return Difference(Sort.NUMBER, one.shown, other.shown)
                continue
            if one.sort is Sort.AMOUNT:
                continue  # These conflict wherever they stand, unless one is a total of the others.
            if one.sort is Sort.NAME and one.shown.isupper() != other.shown.isupper():
                continue  # One may abbreviate the other.
            same_place = (one.slot, one.after) == (other.slot, other.after) or _company(one) == _company(
                other
            ) != set()
            if (left.brief and right.brief) or same_place:
                return Difference(one.sort, one.shown, other.shown)
    return None


def _company(fact: Fact) -> set[str]:
    return fact.clause.terms - {fact.value}


def other_lead(left: Statement, right: Statement) -> Difference | None:
    """Two short answers open with values of one sort, and one of those is news to the other text."""
    if left.terse and right.terse and left.facts and right.facts:
        ours, theirs = left.facts[0], right.facts[0]
        is_news = ours.value not in right.values or theirs.value not in left.values
        if is_news and ours.sort is theirs.sort and ours.sort in _TELLING:
            return Difference(ours.sort, ours.shown, theirs.shown)
    return None


def longer_list(left: Statement, right: Statement) -> Difference | None:
    """The left names the same things as the right, and one more in the same place."""
    for extra in _own(left.facts, right):
        if extra.sort is Sort.ID or (extra.after == "and" and left.brief):
            peers = [fact for fact in left.facts if (fact.sort, fact.slot) == (extra.sort, extra.slot)]
            if shared := [fact for fact in peers if fact.value in right.terms]:
                both = _shown(shared[:2], extra.sort)
                return Difference(extra.sort, f"{both}, {extra.shown}", f"{both}, not {extra.shown}")
    return None


def swapped_values(left: Statement, right: Statement) -> Difference | None:
    """The same two values, each said of what the other text says the other of."""
    ours, theirs = left.mentioned_once, right.mentioned_once
    shared = sorted(ours.keys() & theirs.keys())[:_MAX_FACTS]
    moved = [value for value in shared if _setting(ours[value]) != _setting(theirs[value])]
    for x, y in combinations(moved, 2):
        if ours[x].sort is not ours[y].sort:
            continue
        our_x, our_y = _set_apart(ours[x], ours[y])
        if our_x.isdisjoint(theirs[y].clause.terms) and theirs[y].slot not in our_x:
            continue
        their_x, their_y = _set_apart(theirs[x], theirs[y])
        crossed = len(our_x & their_y), len(our_y & their_x)
        if all(crossed) and sum(crossed) > len(our_x & their_x) + len(our_y & their_y):
            return Difference(ours[x].shown, ours[x].clause.text, theirs[x].clause.text)
    return None


def _setting(fact: Fact) -> tuple[str, set[str]]:
    return fact.slot, fact.clause.terms


def _set_apart(one: Fact, other: Fact) -> tuple[set[str], set[str]]:
    """The terms that go with each of two facts and not with the other."""
    if one.clause is other.clause:
        return {one.slot} - {other.slot, ""}, {other.slot} - {one.slot, ""}
    return _company(one) - other.clause.terms, _company(other) - one.clause.terms


def reversed_route(left: Statement, right: Statement) -> Difference | None:
    for start, end in sorted(left.routes - right.routes):
        if (end, start) in right.routes - left.routes:
            start, end = left.spellings[start], left.spellings[end]
            return Difference("direction", f"from {start} to {end}", f"from {end} to {start}")
    return None
