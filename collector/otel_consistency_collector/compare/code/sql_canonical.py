"""Writes SQL's syntax tree without aliases, and with conditions in one order. Importing sqlglot is slow."""

import re

from sqlglot import exp

from .part import Part

_COMMUTING = {"and", "or", "eq", "neq", "add", "mul"}
_CHAINING = {"and", "or", "add", "mul"}
_MIRRORED = {"gt": "lt", "gte": "lte"}
_IMPLIED = {"INNER", "OUTER"}


def canonical_parts(statements: list[exp.Expr]) -> list[Part]:
    """One part for each clause."""
    return [part for statement in statements for part in _Writer(statement).parts()]


class _Writer:
    def __init__(self, statement: exp.Expr) -> None:
        self._statement = statement
        self._tables: dict[str, str] = {}  # What each alias stands for.
        self._outputs: dict[str, exp.Expr] = {}
        sources: list[str] = []
        for node in statement.dfs():
            if node.key in ("cte", "subquery") and node.alias:
                self._tables[node.alias.lower()] = f"${len(self._tables)}"
            elif node.key == "table":
                sources.append(name := node.name.lower())
            elif node.key == "alias" and node.parent is statement:
                self._outputs[node.alias.lower()] = node.this
        seen: list[str] = []
        for table in (node for node in statement.dfs() if node.key == "table"):
            seen.append(name := self._tables.get(table.name.lower(), table.name.lower()))
            if table.alias:  # A table that is joined to itself is two things.
                self._tables[table.alias.lower()] = name + "'" * (seen.count(name) - 1)
        self._one_source = len(sources) == 1

    def parts(self) -> list[Part]:
        parts = [Part(self._statement.key, self._statement.key.upper())]
        for name, value in sorted(self._statement.args.items()):
            for clause in value if isinstance(value, list) else [value] if value else []:
                parts.append(Part(f"{name} {self._write(clause, name == 'order')}", clause))
        return parts

    def _write(self, node: object, sorting: bool = False) -> str:
        """Within ORDER BY, a name is first that of an output column."""
        match node:
            case list():
                return f"[{','.join(self._write(item, sorting) for item in node)}]"
            case exp.Column():
                name, table = node.name.lower(), node.table.lower()
                if sorting and not table and name in self._outputs:
                    return self._write(self._outputs[name])
                owner = "" if self._one_source else self._tables.get(table, table)
                return f"{owner}.{self._write(node.this)}"
            case exp.Identifier():
                return node.name if node.quoted else node.name.lower()
            case exp.Literal():
                return repr(node.name) if node.is_string else re.sub(r"\.0*$|(\.\d*?)0+$", r"\1", node.name)
            case exp.Table():
                name = node.name.lower()
                rest = [node.args.get(part) for part in ("catalog", "db", "joins")]
                return (self._tables.get(name, name) or self._write(node.this)) + self._write(rest)
            case exp.Paren():
                return self._write(node.this, sorting)
            case exp.Alias() if node.parent is self._statement:
                return self._write(node.this)
            case exp.TableAlias():
                return self._write(node.columns)
            case exp.In() if node.expressions:
                return f"in({self._write(node.this)},{sorted(map(self._write, node.expressions))})"
            case exp.Expr():
                return self._operation(node, sorting or node.key == "having")
        return str(node).lower()

    def _operation(self, node: exp.Expr, sorting: bool) -> str:
        assigns = node.parent is not None and node.parent.key in ("update", "onconflict", "set", "setitem")
        if node.key in _COMMUTING and not assigns:
            return f"{node.key}({','.join(sorted(self._write(each, sorting) for each in _operands(node)))})"
        if node.key in _MIRRORED:
            operands = (
                f"expression={self._write(node.this, sorting)},this={self._write(node.expression, sorting)}"
            )
            return f"{_MIRRORED[node.key]}({operands})"
        given = sorted((name, value) for name, value in node.args.items() if value)
        written = (
            f"{name}={self._write(value, sorting)}"
            for name, value in given
            if not (name == "kind" and value in _IMPLIED)
        )
        return f"{node.key}({','.join(written)})"


def _operands(node: exp.Expr) -> list[exp.Expr]:
    operands: list[exp.Expr] = []
    for side in (node.this.unnest(), node.expression.unnest()):
        operands += _operands(side) if side.key == node.key and node.key in _CHAINING else [side]
    return operands
