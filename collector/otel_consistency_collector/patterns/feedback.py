"""What a person says of a step or a pattern: "these are the same decision", and "this is the right answer".

A step's decisions are numbered from 1, the commonest first, as the inspector shows them. A live decision
that no replay repeated comes last.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from ..model import Decision, InputError, Mode
from ..model.ids import printable
from ..reports.terminal import counted
from ..store import Transaction
from ..store.queries import browsing
from ..store.tables import patterns, scores, steps
from ..store.tables.patterns import RULES, StoredRule
from ..store.tables.steps import STEPS, Step
from . import listing
from .filing import pattern_id, same_decisions
from .splits import Split, digest

LONGEST_NOTE = 500


@dataclass(frozen=True, slots=True)
class Rule:
    """A ruling that some answers at one site are the same decision."""

    id: int
    service: str
    agent: str
    site: str
    pattern: str
    title: str  # Of the pattern.
    covers: Literal["pattern", "answers"]  # All of the pattern, or only the very answers of `step`.
    step: int | None
    note: str
    created: float
    undone: float | None


@dataclass(frozen=True, slots=True)
class Choice:
    """One of a step's decisions."""

    number: int
    answers: tuple[Decision, ...]  # Each candidate that made it, or else the live decision.
    positions: tuple[int, ...]  # The candidates'. Empty for a live decision that is in no group.


def rules(tx: Transaction) -> list[Rule]:
    """Every rule, undone ones too. The newest first."""
    return _rules(tx, patterns.rules(tx))


def rule_pattern(tx: Transaction, id: str, note: str = "") -> Rule:
    """Rule that what a pattern is torn between is one decision. Call `apply_rules` afterwards."""
    tx.lock(patterns.LOCK)
    return _add(tx, StoredRule(pattern=listing.require(tx, id).id, note=note, created=tx.now))


def rule_step(
    tx: Transaction,
    id: int,
    numbers: Collection[int] = (),
    mode: Mode = Mode.FAITHFUL,
    note: str = "",
    seen: str = "",
) -> Rule:
    """Rule that these decisions of a step, by default all its replays', are one. Then call `apply_rules`."""
    tx.lock(patterns.LOCK)
    step = _step(tx, id)
    made = offered(tx, id, mode, seen)
    if not numbers and len(replayed := [each for each in made if each.positions]) > 1:
        made = replayed
    chosen = [_choice(step, made, number) for number in set(numbers)] or made
    if len(chosen) < 2:
        raise InputError(
            f"Step {id} has only one decision." if len(made) < 2 else "Choose two decisions or more."
        )
    if (split := _split(tx, step, mode)) is None:
        raise InputError(f"Step {id} has not been filed under its patterns yet. Try again in a moment.")
    stray = len(split.answers) - 1
    groups = {split.comparison.groups[at] for each in chosen for at in each.positions}
    groups |= {stray for each in chosen if not each.positions}
    key = [*split.keys_among(groups), split.forks[0][2]][0]
    answers = " ".join(sorted({answer for group in groups for answer in split.answers[group]}))
    name = pattern_id((step.service, step.agent, step.site), key)
    return _add(tx, StoredRule(pattern=name, answers=answers, step=id, note=note, created=tx.now))


def undo(tx: Transaction, id: int) -> Rule:
    """End a rule. Call `apply_rules` afterwards."""
    tx.lock(patterns.LOCK)
    if (rule := RULES.get(tx, id)) is None:
        raise InputError(f"There is no rule {id}.")
    if rule.undone is None:
        rule.undone, rule.pending = tx.now, True
        RULES.update(tx, [rule])
    return _rules(tx, [rule])[0]


def choices(tx: Transaction, step: Step, mode: Mode = Mode.FAITHFUL) -> list[Choice]:
    """A step's decisions as they stand now. There are none once its candidates have expired."""
    score = browsing.scores_of(tx, [step.id]).get((step.id, mode.value))
    if not (stored := scores.load_candidates(tx, score) if score else None):
        return []
    (candidates, comparison), found = stored, list[Choice]()
    for group, _ in Counter(comparison.groups).most_common():
        positions = tuple(at for at, own in enumerate(comparison.groups) if own == group)
        found.append(Choice(len(found) + 1, tuple(candidates[at] for at in positions), positions))
    if comparison.live_group is None and (live := steps.live_decision(step)):
        found.append(Choice(len(found) + 1, (live,), ()))
    return found


def offered(tx: Transaction, id: int, mode: Mode, seen: str = "") -> list[Choice]:
    """A step's decisions, or the reason that it takes no feedback. `seen` is an earlier `grouping`."""
    if not (made := choices(tx, _step(tx, id), mode)):
        raise InputError(f"Step {id} has no {mode} candidates. They have expired, or it was not replayed.")
    if seen and seen != grouping(made):
        raise InputError(f"A rule has regrouped the decisions of step {id}. Look at the step again.")
    return made


def grouping(made: Sequence[Choice]) -> str:
    """Names the numbering of a step's decisions, which a rule changes."""
    return digest(*(str(each.positions) for each in made))


def rules_applied(tx: Transaction, step: Step, mode: Mode) -> list[Rule]:
    """The rules in force that join some of a step's decisions."""
    place = step.service, step.agent, step.site
    if not (split := _split(tx, step, mode)) or not (in_force := patterns.rules_at(tx, place)):
        return []
    leader = split.joined(same_decisions(tx, *place))
    joined = [pair for pair in combinations(range(len(leader)), 2) if leader[pair[0]] == leader[pair[1]]]
    names = {pattern_id(place, key) for pair in joined for key in split.keys_among(pair)}

    def applies(rule: StoredRule) -> bool:
        if not (same := set(rule.answers.split())):
            return rule.pattern in names
        return any(all(same.intersection(split.answers[group]) for group in pair) for pair in joined)

    return _rules(tx, list(filter(applies, in_force)))


def mark_step(
    tx: Transaction, id: int, right: int | Decision | None, mode: Mode = Mode.FAITHFUL, seen: str = ""
) -> None:
    """Say which of a step's decisions is right, or give an answer that is not among them. None clears it."""
    step = _step(tx, id)
    if isinstance(right, int):
        right = _whole(_choice(step, offered(tx, id, mode, seen), right).answers)
    if right and step.parts is None:
        raise InputError(
            f"The request of step {id} has expired or was never captured, so it takes no answer."
        )
    if right and (right.cut_off or right.is_malformed or not (right.text.strip() or right.tool_calls)):
        raise InputError("That answer is empty, cut off or malformed, so it can't be the right one.")
    patterns.set_right_answer(tx, id, right)


def mark_pattern(tx: Transaction, id: str, option: int | None) -> None:
    """Say which of a pattern's `options` is right, counting from 1. None clears it."""
    pattern = listing.require(tx, id)
    if option is not None and not 1 <= option <= len(pattern.options):
        raise InputError(
            "A pattern has two sides, 1 and 2."
            if pattern.options
            else "This pattern has no sides that hold for all its steps. Mark the right answer on each step."
        )
    patterns.set_right_option(tx, id, option)


def marked(tx: Transaction) -> tuple[list[int], list[str]]:
    """The steps and the patterns on which a right answer is marked."""
    return patterns.marked_steps(tx), sorted(each.name for each in patterns.every(tx) if each.right_option)


def right_answer(tx: Transaction, id: int) -> Decision | None:
    """The answer marked on a step, else its own candidate on the right side of its patterns, else None."""
    if marked := patterns.right_answer(tx, id):
        return marked
    step = STEPS.get(tx, id)
    found = (_by_patterns(tx, step, mode) for mode in Mode) if step else ()
    return next(filter(None, found), None)


def _by_patterns(tx: Transaction, step: Step, mode: Mode) -> Decision | None:
    """None too where two different decisions are on the right side, as refunds of two amounts are."""
    if (split := _split(tx, step, mode)) is None:
        return None
    place = step.service, step.agent, step.site
    stored = patterns.get_many(tx, {pattern_id(place, key) for *_, key in split.forks})
    options = {each.fork: each.right_option for each in stored.values()}
    sides = [(pair, option) for *pair, key in split.forks if (option := options.get(key)) is not None]
    right = {pair[option - 1] for pair, option in sides} - {pair[2 - option] for pair, option in sides}
    leader = split.joined(same_decisions(tx, *place))
    if not right or any(leader[one] != leader[other] for one, other in combinations(right, 2)):
        return None
    score = browsing.scores_of(tx, [step.id])[step.id, mode.value]
    if not (replays := scores.load_candidates(tx, score)):
        return None
    answers = [each for each, own in zip(replays[0], split.comparison.groups, strict=True) if own in right]
    if not answers and (live := steps.live_decision(step)):
        answers = [live]
    return next((each for each in answers if not (each.cut_off or each.is_malformed)), None)


def _step(tx: Transaction, id: int) -> Step:
    if (step := STEPS.get(tx, id)) is None:
        raise InputError(f"There is no step {id}. It may have expired, or its run may have been deleted.")
    return step


def _split(tx: Transaction, step: Step, mode: Mode) -> Split | None:
    score = browsing.scores_of(tx, [step.id]).get((step.id, mode.value))
    stored = patterns.splits(tx, [score.id]).get(score.id) if score else None
    return Split.from_json(stored) if stored else None


def _whole(answers: Sequence[Decision]) -> Decision:
    return next((each for each in answers if not each.cut_off), answers[0])


def _choice(step: Step, made: list[Choice], number: int) -> Choice:
    if not 1 <= number <= len(made):
        raise InputError(f"Step {step.id} has {counted(len(made), 'decision')}, so none is number {number}.")
    return made[number - 1]


def _add(tx: Transaction, rule: StoredRule) -> Rule:
    """A rule that is in force already is not made twice."""
    if len(rule.note) > LONGEST_NOTE:
        raise InputError(f"A note may have {LONGEST_NOTE} characters.")
    rule.note = printable(" ".join(rule.note.split()), LONGEST_NOTE)
    for other in patterns.rules(tx):
        if (other.pattern, other.answers, other.undone) == (rule.pattern, rule.answers, None):
            return _rules(tx, [other])[0]
    return _rules(tx, [RULES.insert(tx, rule)])[0]


def _rules(tx: Transaction, stored: list[StoredRule]) -> list[Rule]:
    of = patterns.get_many(tx, {rule.pattern for rule in stored})
    return [
        Rule(
            rule.id,
            *of[rule.pattern].place,
            pattern=rule.pattern,
            title=of[rule.pattern].title,
            covers="answers" if rule.answers else "pattern",
            step=rule.step,
            note=rule.note,
            created=rule.created,
            undone=rule.undone,
        )
        for rule in stored
    ]
