"""Patterns as they are listed, with their steps."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ..model import InputError, Mode
from ..model.ids import printable
from ..store import Transaction
from ..store.queries import patterns as queries
from ..store.queries.browsing import is_named
from ..store.queries.patterns import Tally
from ..store.tables import patterns, scores
from ..store.tables.labels import UNKNOWN
from ..store.tables.patterns import Place, StoredPattern
from ..store.tables.scores import SCORES


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """Which steps count. An empty name means any, and a metric's label stands for its name."""

    service: str = ""
    agent: str = ""
    site: str = ""
    model: str = ""
    mode: Mode = Mode.FAITHFUL
    since: float = 0  # Unix seconds.

    @property
    def names(self) -> dict[str, str]:
        return {"service": self.service, "agent": self.agent, "site": self.site, "model": self.model}

    def at(self, service: str, agent: str, site: str | None = None) -> "Scope":
        """Narrowed to stored names, of which an empty one does not mean any."""
        site = self.site if site is None else site or UNKNOWN
        return replace(self, service=service or UNKNOWN, agent=agent or UNKNOWN, site=site)


EVERYTHING = Scope()


@dataclass(frozen=True, slots=True)
class Pattern:
    """The flagged steps of one site that are torn between the same things. A step may be in several."""

    id: str  # The same in every store, at all times.
    service: str
    agent: str
    site: str
    title: str  # Untrusted text. Names stand between backticks.
    options: list[str]  # Its two sides, unless they differ from step to step.
    right_option: int | None  # Counting from 1.
    rule: int | None  # The rule by which its sides are the same decision.
    steps: int
    dismissed: int  # Further steps, which a rule has taken out.
    flips: float  # Each step adds the share of its pairs that the pattern parts.
    since: float | None  # When its oldest kept step was scored, whatever the scope's time.
    latest: float | None

    @property
    def place(self) -> Place:
        return self.service, self.agent, self.site


def listed(tx: Transaction, scope: Scope = EVERYTHING) -> list[Pattern]:
    """The patterns that have a step in the scope, dismissed or not. The most steps first."""
    wanted = scope.service, scope.agent, scope.site
    chosen = [each for each in patterns.every(tx) if all(map(is_named, each.place, wanted))]
    found = (each for each in _tallied(tx, chosen, scope) if each.steps or each.dismissed)
    return sorted(found, key=lambda each: (-each.steps, -round(each.flips, 9), -each.dismissed, each.id))


def get(tx: Transaction, id: str, scope: Scope = EVERYTHING) -> Pattern | None:
    """The scope's model, mode and time say which of its steps are counted."""
    return next(iter(_tallied(tx, patterns.get_many(tx, [printable(id)]).values(), scope)), None)


def require(tx: Transaction, id: str, scope: Scope = EVERYTHING) -> Pattern:
    if (found := get(tx, id, scope)) is None:
        raise InputError(f"There is no pattern {printable(id, 40)}. See `otel-consistency patterns list`.")
    return found


def step_ids(tx: Transaction, id: str, scope: Scope = EVERYTHING, *, dismissed: bool = False) -> list[int]:
    """A pattern's steps, the latest first. The content of the older ones may have expired."""
    found = queries.members(tx, id, scope.mode, scope.model, scope.since, dismissed=dismissed)
    return [step for step, _, _ in found]


def example(tx: Transaction, pattern: Pattern, scope: Scope = EVERYTHING) -> list[str]:
    """What differs in its latest step, such as "refund.amount: 100 (3) / 1000 (2)". Empty once expired."""
    latest = queries.members(tx, pattern.id, scope.mode, scope.model, scope.since, limit=1)
    score = SCORES.get(tx, latest[0][1]) if latest else None
    if not (stored := scores.load_candidates(tx, score) if score else None):
        return []
    # A step may differ in other things too, so the lines that name the pattern's terms come first.
    terms = pattern.title.split("`")[1::2]
    return sorted(stored[1].differences, key=lambda line: -sum(term in line for term in terms))


def of_step(tx: Transaction, step: int, mode: Mode) -> list[StoredPattern]:
    """The patterns that a step was flagged for, dismissed or not."""
    names = [each.pattern for each in patterns.members_of_step(tx, step) if each.share and each.mode == mode]
    stored = patterns.get_many(tx, names)
    return [stored[name] for name in names if name in stored]


def _tallied(tx: Transaction, stored: Iterable[StoredPattern], scope: Scope) -> list[Pattern]:
    by_id = {each.name: each for each in stored}
    tallies = {
        each.pattern: each for each in queries.tallies(tx, by_id, scope.mode, scope.model, scope.since)
    }
    rules = {rule.pattern: rule.id for rule in patterns.rules(tx) if not (rule.undone or rule.answers)}
    return [_pattern(each, tallies.get(id), rules) for id, each in by_id.items()]


def _pattern(stored: StoredPattern, tally: Tally | None, rules: Mapping[str, int]) -> Pattern:
    return Pattern(
        stored.name,
        *stored.place,
        title=stored.title,
        options=stored.options.splitlines(),
        right_option=stored.right_option,
        rule=rules.get(stored.name),
        steps=tally.steps if tally else 0,
        dismissed=tally.dismissed if tally else 0,
        flips=tally.flips if tally else 0,
        since=tally.first if tally else None,
        latest=tally.last if tally else None,
    )
