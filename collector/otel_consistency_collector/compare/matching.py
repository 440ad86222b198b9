"""Compares two trees."""

import re
from collections.abc import Iterator, Sequence

from .differences import ABSENT, from_first_difference, shown
from .nodes import (
    Aside,
    Begun,
    Call,
    Calls,
    Custom,
    Exact,
    Items,
    Node,
    Record,
    Source,
    Stated,
    Text,
    Unknown,
)
from .programs import match_begun_programs, match_programs
from .prose import Register, contrast, match_stated, match_unstated
from .reading import REFUSAL
from .verdict import LIKELY_SAME, SAME, SAME_UP_TO_CUT, Match, Verdict, combine, different, likely_different

MAX_PROSE = 32_000  # Characters. A longer text is not read.
_URL_TRIMMINGS = re.compile(r"^https?://(?:www\.)?|^www\.|/$")
_PAIRINGS = 600  # Unordered lists, nested or not, that need more tries are paired in sorted order instead.


def match_trees(left: Node, right: Node) -> Verdict:
    return _Matcher(_PAIRINGS).match(left, right)


class _Matcher:
    def __init__(self, pairings: int) -> None:
        self._pairings = pairings

    def match(self, left: Node, right: Node, path: str = "") -> Verdict:
        if left is right or left == right:
            return SAME
        match left, right:
            case Record(), Record():
                return combine(self._fields(left, right, path))
            case Text(), Text():
                return self._texts(left, right, path, (False, False))
            case (Unknown(), _) | (_, Unknown()):
                return SAME_UP_TO_CUT
            case Calls(), Calls() if left.native == right.native:
                return self._calls(left, right)
            case Call(), Call() if left.name == right.name:
                return self.match(left.arguments, right.arguments, left.name)
            case Items(), Items():
                return self._items(left, right, path)
            case Source(), Source():
                kind = "sql" if left.language == "sql" else "code"
                return match_programs(left.program, right.program, path or kind)
            case Stated(), Stated():
                return match_stated(left.answer, right.answer, path)
            case Aside(), Aside() if left.label is None or right.label is None:
                return SAME
            case (Custom(), _) | (_, Custom()):
                return self._custom(left, right, path)
            case (Begun(), _) | (_, Begun()):
                return self._begun(left, right, path)
            case Stated(), Text() if max(len(left.working.text), len(right.text)) <= MAX_PROSE:
                return match_unstated(left.answer, left.working.statement, right.statement, path)
            case Text(), Stated():
                return self.match(right, left, path).mirrored()
            case (Exact(), Text(register=Register())) | (Text(register=Register()), Exact()):
                return self._texts(_as_text(left), _as_text(right), path, (False, False))
        if REFUSAL in (left, right) and (_declines(left) or _declines(right)):
            return LIKELY_SAME
        # Words and programs can say one thing in several forms. A call or a document has only its own.
        is_loose = all(_is_free_form(side) for side in (left, right))
        return (likely_different if is_loose else different)(path or "decision", shown(left), shown(right))

    def _fields(self, left: Record, right: Record, path: str) -> Iterator[Verdict]:
        for name in sorted(left.fields.keys() | right.fields.keys()):
            ours, theirs = left.fields.get(name), right.fields.get(name)
            within = f"{path}.{name}" if path else name
            if ours and theirs:
                yield self.match(ours, theirs, within)
            elif (right if ours else left).unfinished:
                yield SAME_UP_TO_CUT
            elif not isinstance(ours or theirs, Aside):
                yield different(within, shown(ours), shown(theirs))

    def _calls(self, left: Calls, right: Calls) -> Verdict:
        if len(left.calls) == len(right.calls) == 1:
            ours, theirs = left.calls[0], right.calls[0]
            if isinstance(ours, Call) and isinstance(theirs, Call) and ours.name != theirs.name:
                return different("tool", ours.name, theirs.name)
            return self.match(ours, theirs)
        return self._unordered(left.calls, right.calls, "calls", (left.unfinished, right.unfinished))

    def _items(self, left: Items, right: Items, path: str) -> Verdict:
        if not (left.ordered and right.ordered):
            return self._unordered(left.items, right.items, path, (left.unfinished, right.unfinished))
        shorter = min(left, right, key=lambda side: len(side.items))
        if len(left.items) != len(right.items) and not shorter.unfinished:
            return different(path or "items", shown(left), shown(right))
        pairs = enumerate(zip(left.items, right.items, strict=False))
        return combine(self.match(ours, theirs, f"{path}[{at}]") for at, (ours, theirs) in pairs)

    def _unordered(self, left: list[Node], right: list[Node], path: str, cut: tuple[bool, bool]) -> Verdict:
        """Pairs the members that are most alike. What is left over must have been cut from the other side."""
        ours, theirs = _unshared(left, right)
        if len(ours) * len(theirs) > self._pairings:
            places = [(at, at) for at in range(min(len(ours), len(theirs)))]
        else:
            places = [(x, y) for x in range(len(ours)) for y in range(len(theirs))]
        inner = _Matcher(self._pairings // max(1, len(places)))
        verdicts = {(x, y): inner.match(ours[x], theirs[y], path) for x, y in places}
        paired: list[Verdict] = []
        free_ours, free_theirs = set(range(len(ours))), set(range(len(theirs)))
        for x, y in sorted(places, key=lambda at: _distance(verdicts[at], path)):
            if x in free_ours and y in free_theirs:
                free_ours.remove(x)
                free_theirs.remove(y)
                paired.append(verdicts[x, y])
        if free_ours and not cut[1]:
            paired.append(different(path, shown(Items([ours[x] for x in sorted(free_ours)])), ABSENT))
        if free_theirs and not cut[0]:
            paired.append(different(path, ABSENT, shown(Items([theirs[y] for y in sorted(free_theirs)]))))
        return combine(paired)

    def _texts(self, left: Text, right: Text, path: str, cut: tuple[bool, bool]) -> Verdict:
        registers = [side.register for side in (left, right) if side.register]
        shown_apart = path or "decision", *from_first_difference(left.text, right.text)
        if not registers:
            ours, theirs = (_URL_TRIMMINGS.sub("", side.text) for side in (left, right))
            return (
                LIKELY_SAME if ours == theirs and re.match(r"[\w-]+\.\w", ours) else different(*shown_apart)
            )
        if any(len(side.text) > (MAX_PROSE if side.register else 200) for side in (left, right)):
            return likely_different(*shown_apart)
        verdict = contrast(left.statement, right.statement, max(registers, key=lambda each: each.value), cut)
        if path:
            differences = (each._replace(path=f"{path}, {each.path}") for each in verdict.differences)
            verdict = verdict._replace(differences=tuple(differences))
        return verdict

    def _custom(self, left: Node, right: Node, path: str) -> Verdict:
        if isinstance(left, Custom) and isinstance(right, Custom):
            same = left.comparator.same(left.value, right.value)
            if same is not None:
                return SAME if same else different(path or "decision", shown(left), shown(right))
        ours, theirs = (side.default if isinstance(side, Custom) else side for side in (left, right))
        return self.match(ours, theirs, path)

    def _begun(self, left: Node, right: Node, path: str) -> Verdict:
        cut = isinstance(left, Begun), isinstance(right, Begun)
        ours, theirs = (side.start if isinstance(side, Begun) else side for side in (left, right))
        ours, theirs = (side.working if isinstance(side, Stated) else side for side in (ours, theirs))
        match ours, theirs:
            case Text(), Text() if _continues(ours.text, theirs.text, cut):
                return Verdict(Match.SAME)
            case Text(), Text() if isinstance(left, Stated) or isinstance(right, Stated):
                return SAME_UP_TO_CUT  # The cut came before the answer.
            case Text(), Text():
                return self._texts(ours, theirs, path, cut)
            case Source(), Source():
                return match_begun_programs(ours.program, theirs.program, path or "code", cut)
        if any(isinstance(side, Begun) and _is_preamble(side.start) for side in (left, right)):
            return SAME_UP_TO_CUT
        return likely_different(path or "decision", shown(ours), shown(theirs))


def _unshared(left: Sequence[Node], right: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """The members that have no equal on the other side, in an order of their own."""
    theirs: dict[str, list[Node]] = {}
    for node in right:
        theirs.setdefault(repr(node), []).append(node)
    ours = []
    for key, node in sorted(((repr(node), node) for node in left), key=lambda entry: entry[0]):
        if theirs.get(key):
            theirs[key].pop()
        else:
            ours.append(node)
    return ours, [node for key in sorted(theirs) for node in theirs[key]]


def _distance(verdict: Verdict, path: str) -> tuple[Match, bool, int, float]:
    wholly = any(difference.path == path for difference in verdict.differences)
    return verdict.match, wholly, len(verdict.differences), -verdict.closeness


def _continues(left: str, right: str, cut: tuple[bool, bool]) -> bool:
    return (cut[0] and right.startswith(left)) or (cut[1] and left.startswith(right))


def _is_preamble(node: Node) -> bool:
    """Words that commit to nothing yet, and may have been leading up to a call or to code."""
    if not isinstance(node, Text) or not node.register or len(node.text) > MAX_PROSE:
        return False
    return node.statement.brief and not (node.statement.asks or node.statement.declines)


def _declines(node: Node) -> bool:
    return isinstance(node, Text) and len(node.text) <= MAX_PROSE and node.statement.declines


def _is_free_form(node: Node) -> bool:
    if isinstance(node, Items):
        return any(isinstance(item, Source) for item in node.items)
    return (
        node is REFUSAL
        or isinstance(node, Source | Stated)
        or (isinstance(node, Text) and bool(node.register))
    )


def _as_text(node: Node) -> Text:
    return node if isinstance(node, Text) else Text(shown(node), None)
