"""Fills in a sampled step from its content, and writes it."""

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
    """Writes the steps of one transaction.

    They reach the store on `write`. Call `delete_replaced_parts` last.
    """

    def __init__(self, tx: Transaction, runs: Grouping) -> None:
        self._tx = tx
        self._runs = runs
        self._unwritten: dict[Step, ParsedCall | None] = {}  # With the content that is to be stored.
        self._replaced_in: set[int] = set()  # Runs.
        self.examples: dict[tuple[str, ...], Step] = {}  # A stored step for each set of labels.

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
            if known.parts:
                self._replaced_in.add(run.id)
            run.cost -= known.cost
            known.output_tokens = step.output_tokens or known.output_tokens
            known.site = step.site if step.site != UNKNOWN else known.site
            self.fill(known, run, found)
        known.agent = known.agent or step.agent

    def write(self) -> None:
        if not self._unwritten:
            return
        steps, self._unwritten = self._unwritten, {}
        for step in steps:
            step.run = self._runs.by_id(step.run).id
        self._store_content({step: found for step, found in steps.items() if found})
        STEPS.update(self._tx, [step for step in steps if step.id])
        for step in steps:
            if not step.id:
                STEPS.insert(self._tx, step)

    def _store_content(self, steps: dict[Step, ParsedCall]) -> None:
        stored = messages.store(self._tx, [(step.run, found.parts) for step, found in steps.items()])
        for (step, found), parts in zip(steps.items(), stored, strict=True):
            step.parts, decision = parts, found.decision
            step.decision = pack(decision.to_json()) if decision else None
            step.kind = kind_of(decision).value if decision else UNKNOWN
            self.examples[step.service, step.agent, step.model, step.site, step.kind, step.fidelity] = step

    def delete_replaced_parts(self) -> None:
        """Delete the messages of replaced requests. It reads all of a run's steps, so call it once."""
        if self._replaced_in:
            messages.delete_unused(self._tx, {self._runs.by_id(id).id for id in self._replaced_in})


def _quality(fidelity: str, decision: object) -> tuple[int, bool]:
    return _TRUST[fidelity], bool(decision)
