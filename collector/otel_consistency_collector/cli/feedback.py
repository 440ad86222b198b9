"""`otel-consistency feedback`"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import click

from .. import patterns, providers
from ..files import Problem, Record, json_records
from ..model import Decision, InputError, Mode
from ..patterns import Rule, feedback
from ..patterns.feedback import Choice
from ..reports.terminal import aligned, day_and_time, printable, said
from ..settings import Settings, StoreSettings
from ..store import Transaction, open_store
from .changes_answers import place
from .options import json_option, with_settings
from .output import print_json, print_text
from .patterns import mode_option

_step_option = click.option("--step", type=int, metavar="ID", help="The step that it is about.")
_pattern_option = click.option("--pattern", metavar="ID", help="Or the pattern.")


@click.group("feedback")
def command() -> None:
    """Say that answers are the same decision, or which one is right."""


@command.command()
@click.argument("step", type=int)
@mode_option
@json_option
@with_settings(StoreSettings)
def show(settings: Settings, step: int, mode: Mode, as_json: bool) -> None:
    """Show a step's decisions, with the numbers that `same` and `right` take."""
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        offered, right = feedback.offered(tx, step, mode), patterns.right_answer(tx, step)
    if as_json:
        print_json([{"decisions": [*map(asdict, offered)], "right_answer": right and asdict(right)}])
    else:
        lines = [*aligned([*map(_choice, offered)]), *([f"Right answer: {said(right)}"] if right else [])]
        print_text("\n".join(lines))


@command.command()
@click.argument("decisions", metavar="[NUMBER]...", type=int, nargs=-1)
@_step_option
@_pattern_option
@click.option("--note", default="", help="Why they are the same.")
@mode_option
@json_option
@with_settings(StoreSettings)
def same(
    settings: Settings,
    decisions: tuple[int, ...],
    step: int | None,
    pattern: str | None,
    note: str,
    mode: Mode,
    as_json: bool,
) -> None:
    """Rule that answers are the same decision, and correct the figures.

    With --pattern, the rule covers all that the pattern is torn between, at its site. With --step, it covers
    only the very answers of that step: those of the decisions whose NUMBERs are given, or else all.
    """
    _one_subject(step, pattern)
    if pattern is not None and decisions:
        raise InputError("Numbers go with --step. A rule on a pattern covers both its sides.")

    def make(tx: Transaction) -> Rule:
        if step is None:
            return feedback.rule_pattern(tx, str(pattern), note)
        return feedback.rule_step(tx, step, decisions, mode, note)

    rule = _applied(settings, make)
    made = f"Rule {rule.id} is in force at {place(rule.service, rule.agent, rule.site)}: {_covers(rule)}."
    _report(rule, f"{made}\nTo end it: otel-consistency feedback undo {rule.id}", as_json)


@command.command()
@click.argument("id", type=int)
@json_option
@with_settings(StoreSettings)
def undo(settings: Settings, id: int, as_json: bool) -> None:
    """End a same-decision rule, and restore the scores."""
    rule = _applied(settings, lambda tx: feedback.undo(tx, id))
    _report(rule, f"Rule {rule.id} is undone.", as_json)


@command.command()
@click.argument("number", type=int, required=False)
@_step_option
@_pattern_option
@click.option(
    "--message",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Where no decision of the step is right: an assistant message, as JSON.",
)
@click.option("--clear", is_flag=True, help="Take the mark away.")
@mode_option
@json_option
@with_settings(StoreSettings)
def right(
    settings: Settings,
    number: int | None,
    step: int | None,
    pattern: str | None,
    message: Path | None,
    clear: bool,
    mode: Mode,
    as_json: bool,
) -> None:
    """Mark the right answer, which `suite export` saves as `expect`.

    NUMBER is that of a step's decision in `feedback show`, or of a pattern's side in `patterns show`.
    """
    _one_subject(step, pattern)
    if (number is not None) + (message is not None) + clear != 1:
        raise InputError("Give one of NUMBER, --message and --clear.")
    if message and step is None:
        raise InputError("--message goes with --step, since a pattern's steps have different answers.")
    answer = _message(message) if message else number
    with closing(open_store(settings, create=False)) as store, store.write() as tx:
        if step is None:
            feedback.mark_pattern(tx, str(pattern), number)
            marked = patterns.require(tx, str(pattern))
            document, shown = asdict(marked), printable(marked.options[number - 1]) if number else ""
        else:
            feedback.mark_step(tx, step, answer, mode)
            found = patterns.right_answer(tx, step)
            document = {"id": step, "right_answer": found and asdict(found)}
            shown = said(found) if found else ""
    if as_json:
        print_json([document])
    else:
        print_text(f"Right answer: {shown}" if shown else "No right answer is marked.")


@command.command("list")
@json_option
@with_settings(StoreSettings)
def list_(settings: Settings, as_json: bool) -> None:
    """List the same-decision rules, and where a right answer is marked."""
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        rules, (steps, sided) = patterns.rules(tx), feedback.marked(tx)
    if as_json:
        print_json([{"rules": [*map(asdict, rules)], "right_on_steps": steps, "right_on_patterns": sided}])
        return
    lines = [*_rule_lines(rules)]
    for what, ids in (("steps", [*map(str, steps)]), ("patterns", sided)):
        lines += [f"A right answer is marked on these {what}: {', '.join(ids)}"] * bool(ids)
    print_text("\n".join(lines))


def _one_subject(step: int | None, pattern: str | None) -> None:
    if (step is None) == (pattern is None):
        raise InputError("Give either --step or --pattern.")


def _applied(settings: Settings, change: Callable[[Transaction], Rule]) -> Rule:
    with closing(open_store(settings, create=False)) as store:
        with store.write() as tx:
            rule = change(tx)
        asyncio.run(patterns.apply_rules(store))
    return rule


def _report(rule: Rule, text: str, as_json: bool) -> None:
    if as_json:
        print_json([asdict(rule)])
    else:
        print_text(text)


def _message(path: Path) -> Decision:
    found = list(islice(json_records(path), 2))
    if problem := next((each for each in found if isinstance(each, Problem)), None):
        raise InputError(str(problem))
    if len(found) != 1 or not isinstance(record := found[0], Record) or not isinstance(record.value, dict):
        raise InputError(f'{path} must hold one message, such as {{"role": "assistant", "content": "Yes."}}.')
    return providers.message_decision(record.value)


def _rule_lines(rules: list[Rule]) -> Iterator[str]:
    table = [["Rule", "Made", "State", "Site", "Covers", "Why"]]
    for rule in rules:
        state = f"undone {day_and_time(rule.undone)}" if rule.undone else "in force"
        where = place(rule.service, rule.agent, rule.site)
        table.append([str(rule.id), day_and_time(rule.created), state, where, _covers(rule), rule.note])
    yield from aligned(table) if rules else ["There is no same-decision rule."]


def _covers(rule: Rule) -> str:
    if rule.covers == "answers":
        return f"the answers of step {rule.step}"
    return f"pattern {rule.pattern}, {printable(rule.title, 120)}"


def _choice(choice: Choice) -> list[str]:
    made = f"{len(choice.positions)}x" if choice.positions else "live"
    return [str(choice.number), made, said(choice.answers[0])]
