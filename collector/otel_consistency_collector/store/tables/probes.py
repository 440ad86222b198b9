"""Watches, one for each endpoint and model, and their probes.

Three places hold text from prompts or replies: `probe_requests.data`, `probe_histories.data` and
`change_probes.answers`. They outlive the content of the steps that they came from, and the runs too.
`expire` and `forget` empty all three, and nothing else in the watch's tables is content.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...model import Api, Blindness, Decision, Json, Request, Upstream
from ..engines.base import Transaction
from ..packing import pack, unpack
from . import canaries
from .canaries import CHECKS, Check
from .table import Table

LOCK = "watch"  # Held by whoever changes watches, probes or changes.

_FEWEST_PROMPTS = 3  # Canaries or learning probes, to raise suspicion.
_PROBING_PASSES = 4  # Probes count as running for this long after one answered.


@dataclass(slots=True, kw_only=True)
class Watch:
    id: int = 0
    endpoint: str
    model: str
    revision: int = 0  # Rises with every change, so that a pass can tell that it has been overtaken.
    passes: int = 0
    pass_began: float | None = None  # The latest that was tried.
    last_pass: float | None = None  # When the latest that got an answer ended.
    renewed: float = 0  # When a probe was last replaced for its age.
    suspicious: bool = False
    flip_baseline: float | None = None
    flip_recent: float | None = None
    unaffordable: int = 0  # Places left empty to stay within the budget.
    affordable_interval: float = 0  # The least seconds between passes that the budget can keep up.
    baseline_since: float = 0  # When a change was last accepted. Steps scored earlier are no baseline.

    # The steps scored lately.
    api: str = ""  # The latest one's, in which the canaries are written.
    upstream: str = ""
    service: str = ""
    scored: float = 0
    steps: int = 0  # Distinct requests.
    prompt_tokens: int = 0  # Of a typical one.
    output_tokens: int = 0
    largest_tokens: int = 0
    honours_n: bool = False

    # What those steps and the budget allow.
    can_confirm: bool = False  # There are steps enough.
    least_tokens: float = 0  # For a confirmation that could page.
    reserve: float = 0  # The tokens that probes must leave.
    funded: float = 1  # The budget, as a share of what would mend every gap.
    changed_share: float | None = None  # Of the decisions, that new weights must change to page.
    doubling_passes: int | None = None  # In how many a doubling of flips is seen.

    @property
    def sight(self) -> str:
        """What it can see, in words."""
        share, passes = self.changed_share, self.doubling_passes
        said = [
            f"New weights page if they change {share:.0%} of decisions."
            if share
            else "New weights can't page.",
            f"A doubling of flips is seen in about {passes} passes."
            if passes
            else "It can't see a doubling of flips.",
        ]
        return " ".join(said)

    @property
    def outlook(self) -> str:
        """The same, with what would mend it."""
        if 0 < self.funded < 1:
            times = f"{1 / self.funded:,.{int(self.funded > 0.1)}f}"
            return f"{self.sight} At this `--probe-interval`, it needs about {times} times the budget."
        return self.sight


@dataclass(slots=True, kw_only=True)
class Probe:
    id: int = 0
    watch: int = 0
    digest: bytes  # Of its request.
    step: int  # Where it came from. The step and the run may be gone.
    run: int
    run_name: str
    service: str
    agent: str
    site: str
    captured: float  # When that step arrived.
    near_tie: bool
    output_tokens: int
    cost: int  # Tokens for one candidate.
    draws: int = 0
    usable: bool = False
    misses: int = 0  # Passes in a row that others answered and it did not.


class Draw(NamedTuple):
    """What a probe answered in one pass."""

    at: float  # When its pass began.
    decision: Decision
    served_model: str = ""
    fingerprint: str = ""
    others: tuple[Decision, ...] = ()  # The further choices of its request.

    @property
    def answers(self) -> tuple[Decision, ...]:
        return self.decision, *self.others


class ProbeHistory(NamedTuple):
    draws: list[Draw]  # Oldest first.
    comparisons: Json  # Which of them were found to be the same decision, by digest.


@dataclass(frozen=True, slots=True)
class WatchState:
    watch: Watch
    usable: int  # Probes with a usable baseline.
    learning: int  # The others.
    open_change: int | None  # The id of the change that waits to be accepted.
    check: Check | None  # None before the first pass, and after an acceptance.

    @property
    def blindness(self) -> Blindness | None:
        """Why a change of weights could not page now. None where the watch is armed."""
        watch, check = self.watch, self.check
        if check is None:
            return Blindness.LEARNING
        is_probing = check.probed_pass is not None and watch.passes - check.probed_pass <= _PROBING_PASSES
        if check.answered and is_probing and self.usable:
            return None
        if check.tokens_left < watch.least_tokens:
            return Blindness.BUDGET
        if not check.answered:
            return Blindness.NO_ANSWER
        if not watch.can_confirm:
            return Blindness.FEW_STEPS
        prompts = max(check.canaries, self.learning if is_probing else 0)
        return Blindness.NO_CANARIES if prompts < _FEWEST_PROMPTS else None

    @property
    def canaries_moved(self) -> bool:
        """Whether the notice of that still stands."""
        check = self.check
        if not (check and check.canaries_moved):
            return False
        return self.watch.passes < check.notice_until or 0 < (check.suspected or 0) <= check.canaries_moved

    @property
    def notes(self) -> list[str]:
        """What its user should know, in words."""
        check, blindness = self.check, self.blindness
        notes = [f"Not armed. {blindness.advice}"] if blindness else []
        if check and self.canaries_moved and not self.open_change:
            found = (
                f"Of the steps that were replayed again, {check.switched} of {check.replayed} had switched."
            )
            sequel = found if check.replayed else "No steps have been replayed again yet."
            notes.append(f"The canaries have moved, and no change is confirmed. {sequel}")
        return [*notes, self.watch.outlook] if self.watch.api else notes

    @property
    def status(self) -> str:
        """`changed`, `learning`, `suspicious` or `steady`."""
        if self.open_change is not None:
            return "changed"
        if self.watch.suspicious or (self.check and self.check.suspected):
            return "suspicious"
        return "steady" if self.usable or not self.blindness else "learning"


WATCHES = Table("watches", Watch)
PROBES = Table("probes", Probe)


def states(tx: Transaction) -> list[WatchState]:
    """List each watch that has scored steps, probes or an open change."""
    rows = tx.all("SELECT watch, usable, count(*) FROM probes GROUP BY watch, usable")
    counts = {(watch, bool(usable)): count for watch, usable, count in rows}
    rows = tx.all("SELECT endpoint, model, id FROM changes WHERE accepted IS NULL")
    waiting = {(endpoint, model): id for endpoint, model, id in rows}
    checks = {check.watch: check for check in CHECKS.where(tx, "TRUE")}
    found = (
        WatchState(
            watch,
            counts.get((watch.id, True), 0),
            counts.get((watch.id, False), 0),
            waiting.get((watch.endpoint, watch.model)),
            checks.get(watch.id),
        )
        for watch in WATCHES.where(tx, "TRUE ORDER BY endpoint, model")
    )
    return [each for each in found if each.watch.steps or each.usable or each.learning or each.open_change]


def of_watch(tx: Transaction, watch: int) -> list[Probe]:
    return PROBES.where(tx, "watch = ? ORDER BY id", watch)


def find_watch(tx: Transaction, endpoint: str, model: str) -> Watch | None:
    return WATCHES.first(tx, "endpoint = ? AND model = ?", endpoint, model)


def add(tx: Transaction, probe: Probe, request: Request) -> None:
    id = PROBES.insert(tx, probe).id
    data = pack([request.api.value, request.body, request.input_tokens, request.upstream.to_text()])
    tx.execute("INSERT INTO probe_requests VALUES (?, ?)", id, data)


def request(tx: Transaction, probe: int) -> Request | None:
    data = tx.value("SELECT data FROM probe_requests WHERE probe = ?", probe)
    if data is None:
        return None
    api, body, *rest = unpack(data)
    input_tokens, upstream = rest or (0, "")  # Format 1 kept neither.
    return Request(Api(api), body, Upstream.from_text(upstream), input_tokens=input_tokens)


def history(tx: Transaction, probe: int) -> ProbeHistory:
    data = tx.value("SELECT data FROM probe_histories WHERE probe = ?", probe)
    distinct, rows, comparisons = unpack(data) if data else ((), (), {})
    decisions = [Decision.from_json(stored) for stored in distinct]
    draws = [
        Draw(at, decisions[number], model, fingerprint, tuple(decisions[other] for other in others))
        for at, number, model, fingerprint, *others in rows
    ]
    return ProbeHistory(draws, comparisons)


def pack_history(history: ProbeHistory) -> bytes:
    numbers: dict[Decision, int] = {}
    rows = []
    for draw in history.draws:
        first, *others = (numbers.setdefault(said, len(numbers)) for said in draw.answers)
        rows.append((draw.at, first, draw.served_model, draw.fingerprint, *others))
    return pack([[decision.to_json() for decision in numbers], rows, history.comparisons])


def save_histories(tx: Transaction, packed: Mapping[int, bytes]) -> None:
    tx.many(
        "INSERT INTO probe_histories VALUES (?, ?) ON CONFLICT (probe) DO UPDATE SET data = excluded.data",
        packed.items(),
    )


def reset_baseline(tx: Transaction, endpoint: str, model: str) -> None:
    """Keep a watch's probes, and draw all its baselines anew from a pass that starts at once."""
    tx.lock(LOCK)
    watch = tx.value(
        "UPDATE watches SET revision = revision + 1, pass_began = NULL, suspicious = FALSE, "
        "flip_baseline = NULL, flip_recent = NULL, can_confirm = FALSE, baseline_since = ? "
        "WHERE endpoint = ? AND model = ? RETURNING id",
        tx.now,
        endpoint,
        model,
    )
    canaries.reset(tx, watch)
    tx.execute("DELETE FROM probe_histories WHERE probe IN (SELECT id FROM probes WHERE watch = ?)", watch)
    tx.execute("UPDATE probes SET draws = 0, usable = FALSE, misses = 0 WHERE watch = ?", watch)


def remove(tx: Transaction, ids: Collection[int]) -> None:
    tx.among(
        "UPDATE watches SET revision = revision + 1 WHERE id IN (SELECT watch FROM probes WHERE id IN ({}))",
        ids,
    )
    tx.among("DELETE FROM probe_requests WHERE probe IN ({})", ids)
    tx.among("DELETE FROM probe_histories WHERE probe IN ({})", ids)
    tx.among("DELETE FROM probes WHERE id IN ({})", ids)


def forget(tx: Transaction, run_ids: Collection[int], *, run_names: Collection[str] = ()) -> int:
    """Remove all text that came from these runs, and return the number of probes that went with it.

    For deletion on request, not for ordinary expiry. Call it before the steps are deleted, since a run may
    have joined another after its probe was chosen. `run_names` reach the probes of runs that have expired.
    """
    tx.lock(LOCK)
    return (
        _erase(tx, "run IN ({})", run_ids)
        + _erase(tx, "step IN (SELECT id FROM steps WHERE run IN ({}))", run_ids)
        + _erase(tx, "run_name <> '' AND run_name IN ({})", run_names)
    )


def expire(tx: Transaction, before: float) -> int:
    """Remove all text from the steps that arrived before that time, as `forget` does for runs."""
    tx.lock(LOCK)
    return _erase(tx, "captured < {}", [before])


def _erase(tx: Transaction, condition: str, values: Collection[object]) -> int:
    tx.among(
        f"UPDATE change_probes SET answers = NULL, run_name = '' WHERE answers IS NOT NULL AND {condition}",
        values,
    )
    ids = [id for (id,) in tx.among(f"SELECT id FROM probes WHERE {condition}", values)]
    remove(tx, ids)
    return len(ids)
