"""Says what two decisions are torn between, in terms that hold across steps: no ids, amounts or wording."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from ..model import Comparison, Json
from ..model.ids import printable
from .answers import Answers
from .differences import ABSENT
from .nodes import Begun, Call, Calls, Custom, Items, Node, Record, Source, Stated, Text
from .prose.facts import Sort
from .reading import REFUSAL
from .verdict import MAX_DIFFERENCES, Difference

MOST_GROUPS = 6  # The largest. Pairs with a smaller one have no fork.

_LABEL = re.compile(r"[^\W\d](?:[^\W\d]|-){1,39}")  # Not a lone letter, which is an option of one question.
_POSITION = re.compile(r"\[\d+\]")
_DATA_KEY = re.compile(r"(?<![^.])[^.]*(?:\d\d|[@ /])[^.]*")  # A field that is named after an id.
# By the last word of a field's name: those that choose what the other fields mean, and those of few values.
_CHOOSING = {"action", "tool", "function", "agent", "next", "route", "intent", "decision"}
_CATEGORIES = _CHOOSING | {
    *("answer", "category", "class", "classification", "kind", "label", "level", "method", "mode"),
    *("priority", "queue", "reason", "sentiment", "severity", "status", "type", "verdict"),
}
_REPLY, _JSON = "a reply", "JSON"
_REPLY_PATHS = {
    **{sort.value: f"Replies that differ in the {sort.value}" for sort in Sort if sort is not Sort.WORD},
    "answer": "Replies that state different answers",
    "asks": "A reply that seeks a go-ahead, or one that doesn't",
    "also": "Replies of which one says more",
}
_OTHER_REPLIES = "Replies that say different things"


class Fork(NamedTuple):
    """One thing that two decisions differ in. Names stand between backticks."""

    title: str  # It identifies the fork, and rules are stored under its digest: reword one with care.
    outline: str  # The title without what the model wrote, except for the names of tools.
    options: tuple[str, ...] = ()  # Its two sides, unless they differ from step to step.


class Parting(NamedTuple):
    """Two groups, and a fork between them. A live decision in no group is numbered after the groups."""

    first: int  # On the side of the fork's first option.
    second: int
    fork: Fork


def partings(answers: Answers, comparison: Comparison, tools: Mapping[str, Json]) -> list[Parting]:
    """The forks between every two groups. A group speaks through its commonest answer."""
    sizes = Counter(comparison.groups)
    speakers = {
        group: min(
            answer for answer, own in zip(answers.candidates, comparison.groups, strict=True) if own == group
        )
        for group, _ in sizes.most_common(MOST_GROUPS)
    }
    if comparison.live_group is None and answers.live is not None:
        speakers[len(sizes)] = answers.live
    found = []
    for (ours, one), (theirs, other) in combinations(sorted(speakers.items(), key=lambda item: item[1]), 2):
        forks = _forks(answers.tree(one), answers.tree(other), answers.verdict(one, other).differences, tools)
        for fork, is_swapped in dict(forks).items():
            found.append(Parting(theirs, ours, fork) if is_swapped else Parting(ours, theirs, fork))
    return found


_Sided = tuple[Fork, bool]  # With whether the left answer takes the second option.


def _forks(
    left: Node, right: Node, differences: tuple[Difference, ...], tools: Mapping[str, Json]
) -> list[_Sided]:
    left, right = _inner(left), _inner(right)
    move, other_move = _move(left), _move(right)
    shared = _names(left).keys() & _names(right).keys() if _is_native(left) == _is_native(right) else set()
    if move != other_move and not shared:
        return [_between(move, other_move)]
    if move == _REPLY:
        return [_of_replies(left, right, differences)]
    if not (isinstance(left, Calls) or move == _JSON):
        return [_varying(f"Two versions of {move}")]
    whole = f"The arguments of {_joined(shared)}" if shared else "The JSON answers"
    found = list(_of_parallel_calls(_names(left), _names(right)))
    fields = [each for each in differences if not (found and each.path == "calls")]
    choosing = [each for each in fields if _last_word(each.path) in _CHOOSING and _are_labels(each)]
    if len(differences) >= MAX_DIFFERENCES and not choosing:  # There may be more than were listed.
        return [_varying(f"{whole} differ in many places")]
    called = {name: tools.get(name, {}) for name in shared}
    found += [_of_field(each, whole, called) for each in (move == _JSON and choosing) or fields]
    return found or [_varying(f"{whole} differ")]


def _inner(node: Node) -> Node:
    return node.default if isinstance(node, Custom) else node.start if isinstance(node, Begun) else node


def _move(node: Node) -> str:
    """What a decision does, whatever with. Parallel calls count by their distinct names."""
    match node:
        case Calls(native=native):
            return _joined(_names(node)) + ("" if native else " in text")
        case Source(language=language):
            return "SQL" if language == "sql" else "code"
        case Items(items=items) if any(isinstance(item, Source) for item in items):
            return "code"
        case Record() | Items():
            return _JSON
    return "a refusal" if node is REFUSAL else _REPLY


def _names(node: Node) -> Counter[str]:
    calls = node.calls if isinstance(node, Calls) else []
    return Counter(call.name for call in calls if isinstance(call, Call))


def _is_native(node: Node) -> bool:
    return isinstance(node, Calls) and node.native


def _joined(names: Iterable[str]) -> str:
    return " + ".join(map(_code, sorted(names)))


def _of_parallel_calls(ours: Counter[str], theirs: Counter[str]) -> Iterator[_Sided]:
    """The tools that both call are left out, since they vary with the task."""
    only_ours, only_theirs = ours.keys() - theirs.keys(), theirs.keys() - ours.keys()
    if only_ours and only_theirs:
        yield _between(_joined(only_ours), _joined(only_theirs))
    else:
        sides = ("also called", "not called") if only_ours else ("not called", "also called")
        yield from (_between(*sides, prefix=f"{_code(name)}: ") for name in sorted(only_ours | only_theirs))
    for name in sorted(ours.keys() & theirs.keys()):
        if ours[name] != theirs[name]:
            yield _varying(f"How many calls of {_code(name)}")


def _of_field(difference: Difference, whole: str, tools: Mapping[str, Json]) -> _Sided:
    path = _POSITION.sub("", difference.path.partition(", ")[0])
    tool = max((name for name in tools if f"{path}.".startswith(f"{name}.")), key=len, default="")
    field = _code(tool + _DATA_KEY.sub("*", path.removeprefix(tool)))
    outline, values = f"{whole} differ in a field", {difference.left, difference.right}
    if not path.removeprefix(tool):
        return _varying(f"{whole} differ")
    if ABSENT in values and ", " not in difference.path:
        if difference.left.startswith("[") or difference.right.startswith("["):  # Perhaps only a member.
            return _varying(f"{field} differs", outline)
        sides = ("left out" if side == ABSENT else "given" for side in (difference.left, difference.right))
        return _between(*sides, prefix=f"{field}: ", outline=outline)
    is_category = values <= {"true", "false", "yes", "no", *_enumerated(tools.get(tool))} or (
        _last_word(path) in _CATEGORIES and _are_labels(difference)
    )
    if is_category and ", " not in difference.path:
        return _between(_code(difference.left), _code(difference.right), prefix=f"{field}: ", outline=outline)
    return _varying(f"{field} differs", outline)


def _of_replies(left: Node, right: Node, differences: tuple[Difference, ...]) -> _Sided:
    if not differences:  # A judge told them apart.
        return _varying(_OTHER_REPLIES)
    first = differences[0]
    if isinstance(left, Stated) and isinstance(right, Stated):
        first = first._replace(left=left.answer.label, right=right.answer.label)
    if first.path in ("answer", "says") and _are_labels(first) and first.left.lower() != first.right.lower():
        words = _code(first.left.lower()), _code(first.right.lower())
        return _between(*words, prefix="A reply that says ", outline="Replies that differ in a word")
    if first.path not in _REPLY_PATHS and _asks(left) != _asks(right):
        return _between(*("a question" if _asks(side) else "a statement" for side in (left, right)))
    return _varying(_REPLY_PATHS.get(first.path, _OTHER_REPLIES))


def _asks(node: Node) -> bool:
    return isinstance(node, Text) and len(node.text) < 8000 and node.statement.asks


def _between(left: str, right: str, *, prefix: str = "", outline: str = "") -> _Sided:
    options = tuple(sorted((left, right)))
    title = prefix + " or ".join(options)
    title = title[0].upper() + title[1:]
    return Fork(title, outline or title, options), left != options[0]


def _varying(title: str, outline: str = "") -> _Sided:
    return Fork(title, outline or title), False


def _are_labels(difference: Difference) -> bool:
    return all(_LABEL.fullmatch(side) and side != ABSENT for side in (difference.left, difference.right))


def _last_word(path: str) -> str:
    return "".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", path[-40:])[-1:]).lower()


def _enumerated(schema: object) -> set[str]:
    """The members of a schema's short enums. A long one lists data, such as airports."""
    found, todo = set[str](), [schema]
    while todo:
        match todo.pop():
            case {"enum": list(members)}:
                found.update(map(str, members if len(members) <= 30 else ()))
            case dict(parts):
                todo += parts.values()
            case list(items):
                todo += items
    return found


def _code(name: str) -> str:
    return f"`{printable(name, 80).replace('`', '') or '?'}`"
