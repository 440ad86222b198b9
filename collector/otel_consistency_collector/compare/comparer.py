"""Groups a step's candidates."""

import json
from collections.abc import Mapping, Sequence

from ..model import Comparison, Decision, Json, Kind
from ..settings import CompareSettings


def kind_of(decision: Decision) -> Kind:
    if decision.tool_calls:
        return Kind.TOOL_CALL
    return Kind.JSON if decision.text.lstrip().startswith("{") else Kind.PROSE


class Comparer:
    def __init__(self, settings: CompareSettings) -> None:
        self._settings = settings

    def compare(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
    ) -> Comparison:
        classes: dict[str, int] = {}
        groups = tuple(classes.setdefault(_key(candidate), len(classes)) for candidate in candidates)
        kinds = {kind_of(candidate) for candidate in candidates}
        split = " / ".join(f"{key[:60]} ({groups.count(group)})" for key, group in classes.items())
        return Comparison(
            groups,
            kinds.pop() if len(kinds) == 1 else Kind.MIXED,
            (split,) if len(classes) > 1 else (),
            classes.get(_key(live)) if live else None,
        )


def _key(decision: Decision) -> str:
    calls = sorted(call.name + _plain(call.arguments) for call in decision.tool_calls)
    return " ".join(calls) or _plain(decision.text)


def _plain(text: str) -> str:
    try:
        return json.dumps(json.loads(text), sort_keys=True)
    except (ValueError, RecursionError):
        return " ".join(text.casefold().split())
