"""Makes a suite from stored steps: the chosen ones, and steady ones of the same agents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .. import patterns
from ..drift.offers import identity
from ..guidelines.recorded import MOST_STEPS, in_turn
from ..model import Decision, InputError, Mode
from ..patterns.setups import lines_of
from ..providers import editing
from ..providers.shapes import json_bytes
from ..reports.terminal import counted
from ..store import Transaction
from ..store.queries import cases as queries
from ..store.tables import scores, steps
from ..store.tables.messages import Parsed
from ..store.tables.scores import SCORES, Score
from ..store.tables.steps import STEPS, Step
from .case import Case, Suite

DEFAULT_MOST, DEFAULT_STEADY = 20, 10

_LOOKED_AT = 10  # Stored requests for each one wanted, since many may be alike.


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice:
    patterns: Sequence[str] = ()
    steps: Sequence[int] = ()
    most: int = DEFAULT_MOST  # Of each pattern.
    steady: int = DEFAULT_STEADY
    mode: Mode = Mode.FAITHFUL
    most_bytes: int = 2**30  # Of all the requests, which are held in memory.


@dataclass(frozen=True, slots=True)
class Selection:
    suite: Suite  # The steady cases come last.
    steps: tuple[int, ...]
    notices: tuple[str, ...]

    @property
    def system_prompt(self) -> str:
        """That of the first case: the latest step of a pattern."""
        return editing.system_prompt(self.suite.cases[0].request)


def selected(tx: Transaction, choice: Choice) -> Selection:
    """Raises InputError for a step or a pattern that is unknown, or has no request left."""
    chosen, notices = _Chosen(tx, choice.most_bytes), []
    for id in choice.steps:
        if (step := STEPS.get(tx, id)) is None:
            raise InputError(f"There is no step {id}. It may have expired, or its run may have been deleted.")
        if (case := chosen.case_of(step)) is None:
            raise InputError(f"The request of step {id} has expired, or was never kept.")
        chosen.cases[id], chosen.steps[id] = case, step
    for name in choice.patterns:
        pattern = patterns.require(tx, name, scope := patterns.Scope(mode=choice.mode))
        ids = patterns.step_ids(tx, name, scope)
        if not ids:
            hint = "A rule calls its sides the same decision." if pattern.dismissed else "Try the other mode."
            raise InputError(f"Pattern {name} has no {choice.mode} step. {hint}")
        kept = [step for step in STEPS.get_many(tx, ids[: choice.most * _LOOKED_AT]) if step.parts]
        if not kept:
            raise InputError(f"The requests of pattern {name} have expired. Wait for new steps.")
        taken = chosen.take(iter(sorted(kept, key=lambda step: ids.index(step.id))), choice.most)
        if taken < len(ids):
            notices.append(
                f"Of the {counted(len(ids), 'step')} of pattern {name}, it has the latest {taken:,} "
                "whose requests differ and are still kept."
            )
    chosen.add_steady(choice)
    return Selection(Suite(tuple(chosen.cases.values())), tuple(chosen.cases), tuple(notices))


class _Chosen:
    def __init__(self, tx: Transaction, most_bytes: int) -> None:
        self.cases: dict[int, Case] = {}
        self.steps: dict[int, Step] = {}
        self._tx, self._messages = tx, Parsed()
        self._requests: set[bytes] = set()
        self._bytes, self._most_bytes = 0, most_bytes

    def case_of(self, step: Step) -> Case | None:
        tx = self._tx
        if (content := steps.content(tx, step, self._messages)) is None:
            return None
        return Case(
            id=f"{step.site}/step-{step.id}",
            request=content.request,
            expect=patterns.right_answer(tx, step.id),
            same=patterns.same_decisions(tx, step.service, step.agent, step.site),
            service=step.service,
            site=step.site,
            output_tokens=step.output_tokens,
            is_history_safe=True,
        )

    def take(self, offered: Iterator[Step], most: int) -> int:
        """Take up to `most` of these, but no request twice."""
        taken = 0
        while taken < most and (step := next(offered, None)):
            taken += bool((case := self.case_of(step)) and self._add(step, case))
        return taken

    def add_steady(self, choice: Choice) -> None:
        """A fix of one prompt says nothing of a step that has another, such as a sub-agent's."""
        prompts = [lines_of(case.request, "prompt").keys() for case in self.cases.values()]
        wanted = len(self.cases) + choice.steady
        for step, usual in _steady(self._tx, [*self.steps.values()], choice.mode)[
            : choice.steady * _LOOKED_AT
        ]:
            if len(self.cases) < wanted and (case := self.case_of(step)):
                own = lines_of(case.request, "prompt").keys()
                if any(2 * len(own & other) >= max(len(own), len(other)) for other in prompts):
                    self._add(step, replace(case, steady=True, expect=case.expect or usual))

    def _add(self, step: Step, case: Case) -> bool:
        request = identity(case.request)
        if step.id in self.cases or request in self._requests:
            return False
        self._requests.add(request)
        self._bytes += len(json_bytes(case.request.body))
        if self._bytes > self._most_bytes:
            raise InputError(
                f"The first {len(self.cases) + 1:,} requests take over {self._most_bytes >> 20:,} MiB. "
                "Choose fewer, with `most` and `steady`."
            )
        self.cases[step.id], self.steps[step.id] = case, step
        return True


def _steady(tx: Transaction, chosen: Sequence[Step], mode: Mode) -> list[tuple[Step, Decision]]:
    """Steps that surely agreed, with their decisions. The chosen sites get half, and all is varied."""
    found = []
    for service, agent in dict.fromkeys((step.service, step.agent) for step in chosen):
        flagged, steady = (_scored(tx, kind, mode, service, agent) for kind in ("flagged", "steady"))
        # A step only looked steady if another run flipped at the same point.
        torn = {point for task, step, _ in flagged for point in _points(task, step)}
        for task, step, score in steady:
            stored = None if score.unsure or torn & _points(task, step) else scores.load_candidates(tx, score)
            if stored and not ((usual := stored[0][0]).cut_off or usual.is_malformed):
                found += [(step, usual)] * bool(usual.text or usual.tool_calls)
    sites, releases = {step.site for step in chosen}, {(step.version, step.model) for step in chosen}
    found = in_turn(found, key=lambda each: (each[0].site, *(call.name for call in each[1].tool_calls)))
    found = in_turn(found, key=lambda each: each[0].site in sites)
    return sorted(found, key=lambda each: (each[0].version, each[0].model) not in releases)


def _scored(
    tx: Transaction, kind: queries.CaseKind, mode: Mode, service: str, agent: str
) -> list[tuple[str, Step, Score]]:
    rows = queries.latest(tx, kind, mode, service=service, agent=agent, step=None, limit=MOST_STEPS)
    scored = {score.id: score for score in SCORES.get_many(tx, [row.score for row in rows])}
    stored = {step.id: step for step in STEPS.get_many(tx, [score.step for score in scored.values()])}
    return [(row.task, stored[scored[row.score].step], scored[row.score]) for row in rows]


def _points(task: str, step: Step) -> set[object]:
    return {point for point in (step.conversation_hash, task and (task, step.site)) if point}
