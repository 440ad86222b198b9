"""Each watch's canaries, and its suspicion. The prompts are our own, so nothing here is a user's content."""

from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from ..engines.base import Transaction
from ..packing import pack, unpack
from .table import Table


@dataclass(slots=True, kw_only=True)
class Check:
    """What a watch's latest pass found. Passes are numbered as `Watch.passes` counts them."""

    id: int = 0
    watch: int
    revision: int = 0
    answered: bool = False  # Some canary or probe did.
    tokens_left: float = 0
    probed_pass: int | None = None  # The latest in which a probe answered.
    canaries: int = 0  # Those whose answers are steady enough to show a change.
    canary_tokens: int = 0  # For a pass.
    canaries_moved: float | None = None  # When they last did.
    notice_until: int = 0  # The pass that ends the notice of that.
    calm_until: float = 0  # The last pass before the suspicion. Steps scored until then had the old model.
    suspected: float | None = None  # The pass that raised a suspicion which is still to be settled.
    attempts: int = 0  # Confirmations of it that settled nothing.
    confirmation_pass: int | None = None  # The latest that had one,
    replayed: int = 0  # with this many steps,
    switched: int = 0  # of which this many had another answer.


class Reply(NamedTuple):
    text: str  # How it begins.
    logprobs: dict[str, float]  # By the text up to and with a token.


class CanaryPass(NamedTuple):
    at: float
    replies: list[list[Reply]]  # For each canary.


@dataclass(slots=True, kw_only=True)
class CanaryHistory:
    api: str = ""
    upstream: str = ""
    form: int | None = None  # Of the requests: the first that the model answered.
    failures: int = 0  # Tries in a row in which it answered no form.
    rest: int = 0  # Passes until the next try.
    count: int = 0  # Of the canaries.
    output_tokens: int = 0  # Of the longest reply.
    passes: list[CanaryPass] = field(default_factory=list)  # Oldest first.
    settled: int = 0  # The passes up to the latest move, or the first one. Nothing in them is news.
    has_moved: bool = False


CHECKS = Table("watch_checks", Check)


def check_of(tx: Transaction, watch: int) -> Check | None:
    return CHECKS.first(tx, "watch = ?", watch)


def history(tx: Transaction, watch: int) -> CanaryHistory:
    data = tx.value("SELECT data FROM canary_histories WHERE watch = ?", watch)
    found = CanaryHistory(**unpack(data)) if data else CanaryHistory()
    found.passes = [CanaryPass(at, [[*map(Reply._make, each)] for each in rows]) for at, rows in found.passes]
    return found


def pack_history(history: CanaryHistory) -> bytes:
    passes = [[at, [[*map(tuple, each)] for each in replies]] for at, replies in history.passes]
    return pack(asdict(replace(history, passes=[])) | {"passes": passes})


def save_history(tx: Transaction, watch: int, packed: bytes) -> None:
    tx.execute(
        "INSERT INTO canary_histories VALUES (?, ?) ON CONFLICT (watch) DO UPDATE SET data = excluded.data",
        watch,
        packed,
    )


def reset(tx: Transaction, watch: int) -> None:
    tx.execute("DELETE FROM canary_histories WHERE watch = ?", watch)
    tx.execute("DELETE FROM watch_checks WHERE watch = ?", watch)
