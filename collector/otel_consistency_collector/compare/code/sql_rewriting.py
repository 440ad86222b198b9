"""Rewrites of SQL's syntax tree, each of which hides one sort of difference. Importing sqlglot is slow."""

from sqlglot import exp
from sqlglot.optimizer import optimize
from sqlglot.optimizer.eliminate_ctes import eliminate_ctes
from sqlglot.optimizer.merge_subqueries import merge_subqueries
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.simplify import simplify

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
_AGGREGATES = (exp.Sum, exp.Avg, exp.Min, exp.Max)
_HOLD_VALUES = (*_COMPARISONS, exp.In, exp.Between, exp.Like, exp.ILike, exp.Limit, exp.Interval, exp.Tuple)


def optimised(statement: exp.Expr) -> exp.Expr:
    """Merges subqueries and common tables, and simplifies conditions. It needs no schema."""
    if not isinstance(statement, exp.Query):  # It would take an assignment for a condition.
        return statement
    rules = (qualify, merge_subqueries, eliminate_ctes, simplify)
    return optimize(
        statement, rules=rules, validate_qualify_columns=False, quote_identifiers=False, isolate_tables=False
    )


def is_value(node: exp.Expr) -> bool:
    """Whether it is a constant that selects or writes rows, unlike a default or a precision."""
    holder = node.parent.parent if isinstance(node.parent, exp.Neg | exp.Cast) else node.parent
    return isinstance(node, exp.Literal | exp.Boolean) and isinstance(holder, _HOLD_VALUES)


def without_values(node: exp.Expr) -> exp.Expr:
    return exp.Placeholder() if is_value(node) else node


def without_operators(node: exp.Expr) -> exp.Expr:
    """Hides which comparison, aggregate or sort order is used, and any negation."""
    if isinstance(node, exp.Not):
        return node.this.transform(without_operators)  # type: ignore[no-any-return]
    if isinstance(node, _COMPARISONS):
        return exp.EQ(this=node.this, expression=node.expression)
    if isinstance(node, _AGGREGATES):
        return exp.Sum(this=node.this)
    if isinstance(node, exp.Ordered):
        return exp.Ordered(this=node.this)
    return node


def undecorated(statement: exp.Expr) -> exp.Expr:
    """Drops what seldom changes the answer: casts, guards against null and a final order."""
    statement = statement.copy()
    for node in reversed(list(statement.dfs())):
        if isinstance(node, exp.Coalesce | exp.Cast | exp.Round | exp.Nullif):
            node.replace(node.this)
        elif isinstance(node, exp.Count) and isinstance(node.this, exp.Column | exp.Literal):
            node.set("this", exp.Star())
        elif isinstance(node, exp.And) and (
            guards := [side for side in node.unnest_operands() if _is_guard(side)]
        ):
            node.replace(node.expression if guards[0] is node.this.unnest() else node.this)
        elif (isinstance(node, exp.Where) and _is_guard(node.this)) or (
            isinstance(node, exp.Order) and node.parent is statement and not statement.args.get("limit")
        ):
            node.pop()
    return statement


def _is_guard(node: exp.Expr) -> bool:
    return isinstance(node, exp.Not) and isinstance(node.this, exp.Is)


def outline(statement: exp.Expr) -> tuple[object, ...]:
    """What stays when a query is written in another shape: its tables, measures, grain and filters."""
    named = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
    group = statement.args.get("group")
    limit = statement.args.get("limit")
    return (
        {table.name.lower() for table in statement.find_all(exp.Table)} - named,
        {node.key for node in statement.find_all(exp.Sum, exp.Avg, exp.Count)},
        len(statement.selects) if isinstance(statement, exp.Query) else statement.sql(),
        max(1, len(group.expressions)) if group else 0,
        {node.name.lower() for node in statement.dfs() if is_value(node)} - {"0", "1"},
        bool(limit),
    )


def grouping_ids(statement: exp.Expr) -> set[str]:
    """The id columns that a query groups by. Other columns mostly describe one of those."""
    group = statement.args.get("group")
    names = {column.name.lower() for column in group.find_all(exp.Column)} if group else set()
    return {name for name in names if name.endswith(("_id", "_identifier", "_key"))}
