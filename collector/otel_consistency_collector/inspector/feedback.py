"""What a person can say of a step or a pattern."""

from dataclasses import dataclass

from .. import patterns, providers
from ..model import Decision, InputError
from ..patterns import Pattern, Rule, feedback
from ..store import Transaction
from .context import ViewContext
from .queries import NotFound, OrderById, RightAnswer, RightOption, SameAnswers, SamePattern
from .views.patterns import require
from .views.steps import find


@dataclass(frozen=True, slots=True)
class Marked:
    id: int  # Of the step.
    right_answer: Decision | None


async def same_answers(context: ViewContext, order: SameAnswers) -> Rule:
    def rule(tx: Transaction) -> Rule:
        return feedback.rule_step(
            tx, find(tx, order.id).id, order.decisions, order.mode, order.note, order.seen
        )

    return await _applied(context, await context.store.writing(rule))


async def same_pattern(context: ViewContext, order: SamePattern) -> Rule:
    rule = await context.store.writing(
        lambda tx: feedback.rule_pattern(tx, require(tx, order.id).id, order.note)
    )
    return await _applied(context, rule)


async def undo(context: ViewContext, order: OrderById) -> Rule:
    try:
        rule = await context.store.writing(feedback.undo, order.id)
    except InputError as unknown:
        raise NotFound(str(unknown)) from None
    return await _applied(context, rule)


async def right_answer(context: ViewContext, order: RightAnswer) -> Marked:
    if (order.decision is not None) + (order.message is not None) + order.clear != 1:
        raise InputError("Give one of decision, message and clear.")
    right = order.decision if order.message is None else providers.message_decision(order.message)

    def mark(tx: Transaction) -> Marked:
        feedback.mark_step(tx, find(tx, order.id).id, right, order.mode, order.seen)
        return Marked(order.id, patterns.right_answer(tx, order.id))

    return await context.store.writing(mark)


async def right_option(context: ViewContext, order: RightOption) -> Pattern:
    if (order.option is not None) == order.clear:
        raise InputError("Give one of option and clear.")

    def mark(tx: Transaction) -> Pattern:
        feedback.mark_pattern(tx, require(tx, order.id).id, order.option)
        return require(tx, order.id)

    return await context.store.writing(mark)


async def _applied(context: ViewContext, rule: Rule) -> Rule:
    await patterns.apply_rules(context.store)
    return rule
