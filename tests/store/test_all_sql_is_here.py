"""Outside `store/`, code calls named queries and writes no SQL."""

import ast
import re
from pathlib import Path

import pytest

import otel_consistency_collector

PACKAGE = Path(otel_consistency_collector.__file__).parent
# `compare/` and the exam are about a model's SQL. The journal is a file that `analyze` resumes from.
MAY_HOLD_SQL = ("store/", "compare/", "judge/exam.py", "offline/journal.py")
RUNS_SQL = {"execute", "insert", "many", "all", "one", "value", "among", "script"}
TAKES_A_CONDITION = {"where", "_where", "among", "first"}
STATEMENT = re.compile(r"\bSELECT\b.*\bFROM\b|\bUPDATE \w+ SET\b|\bINSERT INTO\b|\bDELETE FROM\b", re.DOTALL)
CONDITION = re.compile(r"\bWHERE\b|\w [=<>]+ \?|\bIN \(['{]|\bIS (NOT )?NULL\b")


def sql_in(source):
    """Yield the line of each statement, condition, or call that takes one."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="tx"), attr=method)) if method in RUNS_SQL:
                yield node.lineno
            case ast.Call(func=ast.Attribute(attr=method), args=[ast.Name(id="tx"), *_]):
                if method in TAKES_A_CONDITION:
                    yield node.lineno
            case ast.Constant(value=str(text)) if STATEMENT.search(text) or CONDITION.search(text):
                yield node.lineno


@pytest.mark.parametrize(
    "source",
    [
        "tx.value(query)",
        "STEPS.where(tx, flagged)",
        "q = 'SELECT id FROM runs'",
        "q = f'{column} AND run = ?'",
    ],
)
def test_sql_is_recognised(source):
    assert list(sql_in(source)) == [1]


@pytest.mark.slow
def test_no_other_folder_holds_sql():
    found = [
        f"{path.relative_to(PACKAGE)}:{line}"
        for path in PACKAGE.rglob("*.py")
        if not path.relative_to(PACKAGE).as_posix().startswith(MAY_HOLD_SQL)
        for line in sql_in(path.read_text(encoding="utf-8"))
    ]
    assert found == []
