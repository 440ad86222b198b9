"""Fills in a sampled step from its content, and writes it."""

from collections.abc import Collection, Iterable

from ..compare import kind_of
from ..model import Fidelity, Skip
from ..model.ids import normalize_id
from ..store import Transaction
from ..store.packing import pack
from ..store.tables import messages
from ..store.tables.labels import UNKNOWN
from ..store.tables.runs import Run
from ..store.tables.steps import STEPS, Step
from .grouping import Grouping
from .history import History
from .parsing import ParsedCall

_TRUST = {"": 0, Fidelity.REBUILT: 1, Fidelity.REDACTED: 2, Fidelity.EXACT: 3}


class StepWriter:
    """Holds the new and changed steps of one transaction. They reach the store on `write`."""

    def __init__(self, tx: Transaction, runs: Grouping) -> None:
        self._tx = tx
        self._runs = runs
        self._unwritten: dict[Step, ParsedCall | None] = {}  # With the content that is to be stored.
        self._new_ids: Iterable[int] = ()

    def expect(self, count: int) -> None:
        """Ask for the ids of that many new steps, at most."""
        self._new_ids = self._tx.new_ids("steps", count)

    def name(self, step: Step, agent: str) -> None:
        step.agent = agent
        self._unwritten.setdefault(step, None)

    def fill(self, step: Step, run: Run, found: ParsedCall | Skip) -> None:
        step.run, step.parts, step.decision, step.cost = run.id, None, None, 0
        self._unwritten[step] = None
        if isinstance(found, Skip):
            step.skip = found.value
            return
        self._update_run(run, found.history)
        step.api, step.fidelity, step.conversation_hash = (
            found.api.value,
            found.fidelity.value,
            found.history.conversation_hash,
        )
        step.model, step.upstream = found.model or step.model, found.upstream.to_text()
        step.input_tokens = found.input_tokens or step.input_tokens
        if step.site == UNKNOWN:
            step.site = normalize_id(found.history.site)
        step.skip = found.unsafe.value if found.unsafe else ""
        if not found.unsafe:
            self._unwritten[step] = found
            step.kind = kind_of(found.decision).value if found.decision else UNKNOWN
            step.cost = found.cost
            run.cost += step.cost

    def _update_run(self, run: Run, history: History) -> None:
        self._runs.touch(run)
        self._runs.advance(run, history)
        if history.after_tool_error:
            run.tool_error = True
            if run.repeated_call is None:
                run.repeated_call = history.repeats_failed_call

    def update(self, known: Step, step: Step, found: ParsedCall | Skip, newer: bool = False) -> None:
        """Of two reports of a call, keep the content that is closer to what was sent."""
        run, unwritten = self._runs.by_id(known.run), self._unwritten.setdefault(known, None)
        answer = unwritten.decision if unwritten else known.decision
        if isinstance(found, Skip):
            if known.skip == Skip.NO_CONTENT or newer:
                known.skip = found.value
        elif newer or _quality(found.fidelity, found.decision) > _quality(known.fidelity, answer):
            run.has_replaced_steps |= bool(known.parts)
            run.cost -= known.cost
            known.output_tokens = step.output_tokens or known.output_tokens
            known.site = step.site if step.site != UNKNOWN else known.site
            self.fill(known, run, found)
        known.agent = known.agent or step.agent

    def examples(self) -> Collection[Step]:
        """Return a step with content for each set of labels."""
        return {
            (step.service, step.agent, step.model, step.site, step.kind, step.fidelity): step
            for step, found in self._unwritten.items()
            if found
        }.values()

    def write(self) -> None:
        new_ids = iter(self._new_ids)
        for step in self._unwritten:
            step.id, step.run = step.id or next(new_ids), self._runs.by_id(step.run).id
        filled = {step: found for step, found in self._unwritten.items() if found}
        stored = messages.store(self._tx, [(step.run, found.parts) for step, found in filled.items()])
        for (step, found), parts in zip(filled.items(), stored, strict=True):
            step.parts = parts
            step.decision = pack(found.decision.to_json()) if found.decision else None
        STEPS.save(self._tx, self._unwritten)


def _quality(fidelity: str, decision: object) -> tuple[int, bool]:
    return _TRUST[fidelity], bool(decision)
