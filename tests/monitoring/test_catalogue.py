"""Dashboards and rules use only the metrics and labels that the catalogue declares."""

import re
from functools import cache

import promql_parser as promql
import pytest

from otel_consistency_collector.metrics import METRICS
from otel_consistency_collector.model import Mode, Skip
from tests.monitoring.shipped import ALERTS, BOARDS, MARKS, PANELS, QUERIES, RULES, filled

TARGET = {"cluster", "namespace", "job"}
EXPORTED = {name: set(metric.labels) for name, metric in METRICS.items() if metric.type != "histogram"} | {
    name + suffix: {*metric.labels, *added}
    for name, metric in METRICS.items()
    if metric.type == "histogram"
    for suffix, added in {"_sum": (), "_count": (), "_bucket": ("le",)}.items()
}


@cache
def recorded(name):
    rules = [rule for rule in RULES if rule.get("record") == name]
    assert rules, f"nothing exports or records {name}"
    return set().union(
        *(labels_of(promql.parse(rule["expr"])) | set(rule.get("labels", ())) for rule in rules)
    )


def labels_of(node):
    """The labels that an expression's result can have. It fails on a name or label that is not there."""
    match node:
        case promql.VectorSelector():
            labels = EXPORTED[node.name] | TARGET if node.name in EXPORTED else recorded(node.name)
            return _having(labels, [matcher.name for matcher in node.matchers.matchers])
        case promql.MatrixSelector():
            return labels_of(node.vector_selector)
        case promql.ParenExpr() | promql.UnaryExpr() | promql.SubqueryExpr():
            return labels_of(node.expr)
        case promql.Call():
            added = {node.args[1].val} if node.func.name == "label_replace" else set()
            return added.union(*map(labels_of, node.args))
        case promql.AggregateExpr():
            return _aggregated(node)
        case promql.BinaryExpr():
            return _joined(node)
    return set()


def _having(labels, named):
    assert set(named) <= labels, f"no label {set(named) - labels}"
    return labels


def _aggregated(node):
    named = set(node.modifier.labels if node.modifier else ())
    inner = _having(labels_of(node.expr), named)
    if str(node.op) == "topk":
        return inner
    return inner - named if node.modifier and node.modifier.type == promql.AggModifierType.Without else named


def _joined(node):
    left, right = labels_of(node.lhs), labels_of(node.rhs)
    matching = node.modifier and node.modifier.matching
    named = set(matching.labels if matching else ())
    is_on = matching and matching.type == promql.LabelModifierType.Include
    _having(left & right if is_on else left | right, named)
    if str(node.op) == "or":
        return left | right
    if left and right and not is_on:
        assert left - named == right - named, f"the sides of `{node.op}` differ in {(left ^ right) - named}"
    if str(node.op) in ("and", "unless") or (
        matching and node.modifier.card != promql.VectorMatchCardinality.OneToOne
    ):
        return left
    return named if is_on else (left or right) - named


def selectors(expression):
    return re.findall(r"(?<![:\w])(agent_consistency_\w+)(\{[^}]*\})?", expression)


EXPRESSIONS = [rule["expr"] for rule in RULES] + [query["expr"] for query in QUERIES.values()]


@pytest.mark.parametrize(
    "wrong",
    [
        "agent_consistency_flips_total",
        'agent_consistency_provider_changed{agent="a"}',
        "sum by (site) (max by (model) (agent_consistency_steps_seen_total))",
        "agent_consistency_steps_skipped_total / agent_consistency_steps_seen_total",
    ],
)
def test_the_check_notices_a_wrong_name_or_label(wrong):
    with pytest.raises(AssertionError):
        labels_of(promql.parse(wrong))


def test_rules_and_their_messages():
    for rule in RULES:
        labels = labels_of(promql.parse(rule["expr"]))
        _having(labels, re.findall(r"\$labels\.(\w+)", str(rule.get("annotations"))))
    assert all(alert["labels"]["severity"] in ("critical", "warning", "info") for alert in ALERTS.values())


def test_marks_and_variables():
    for mark in MARKS.values():
        _having(labels_of(promql.parse(filled(mark["expr"]))), re.findall(r"\{\{(\w+)", mark["titleFormat"]))
    for variable in (each for board in BOARDS.values() for each in board["templating"]["list"]):
        if variable["type"] == "query":
            label = re.fullmatch(r"label_values\(.*, (\w+)\)", variable["query"])[1]
            for name, matchers in selectors(variable["query"]):
                _having(labels_of(promql.parse(filled(name + matchers))), [label])


@pytest.mark.parametrize("panel", PANELS.values(), ids=PANELS)
def test_queries_legends_links_and_columns(panel):
    linked = re.findall(r"\$\{__(?:field\.labels|data\.fields)\.(\w+)", str(panel["fieldConfig"]))
    for target in panel["targets"]:
        labels = labels_of(promql.parse(filled(target["expr"])))
        _having(labels, [*linked, *re.findall(r"\{\{(\w+)", target.get("legendFormat", ""))])
        if panel["type"] == "table":
            columns = panel["transformations"][-1]["options"]["renameByName"]
            assert labels == {name for name in columns if not name.startswith("Value #")}


def test_dashboards_need_no_recording_rule():
    assert not [name for name, query in QUERIES.items() if ":agent_consistency" in query["expr"]]


def test_faithful_and_stress_never_mix():
    for expression in EXPRESSIONS:
        for name, matchers in selectors(expression):
            if "mode" in EXPORTED[name]:
                assert f'mode="{Mode.FAITHFUL}"' in matchers or "sum by (mode)" in expression, expression


def test_skip_reasons_exist():
    named = re.findall(r'reason=~?"([^"]*)"', " ".join(EXPRESSIONS))
    assert set("|".join(named).split("|")) <= set(Skip)


def test_nothing_matches_on_le_which_prometheus_3_spells_differently():
    assert not [expression for expression in EXPRESSIONS if re.search(r"\ble *[=!]", expression)]
