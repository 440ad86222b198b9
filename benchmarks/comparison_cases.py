"""Reads labelled sets of candidates: JSON lines as `score` takes them, or the YAML in benchmarks/cases."""

import gzip
import json
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from otel_consistency_collector.model import Decision, ToolCall
from otel_consistency_collector.providers import message_decision

CASES = Path(__file__).parent / "cases"


class Case(NamedTuple):
    name: str
    candidates: list[Decision]
    groups: tuple[int, ...]  # The true class of each candidate, numbered in order of appearance.
    question: str = ""


def read_cases(path: Path) -> list[Case]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if path.suffix == ".yaml":
        return [_from_yaml(name, classes) for name, classes in yaml.safe_load(data).items()]
    return [_from_json(json.loads(line)) for line in data.splitlines()]


def _from_json(line: dict[str, Any]) -> Case:
    order = list(dict.fromkeys(line["groups"]))
    candidates = [message_decision(message) for message in line["candidates"]]
    name = f"{line['id']} {line.get('why', '')}"
    return Case(name, candidates, tuple(map(order.index, line["groups"])), line.get("question", ""))


def _from_yaml(name: str, classes: list[list[Any]]) -> Case:
    """A case is a list of classes, each a list of answers: a text, or a map from tools to arguments."""
    groups = tuple(number for number, answers in enumerate(classes) for _ in answers)
    return Case(name, [_decision(answer) for answers in classes for answer in answers], groups)


def _decision(answer: str | dict[str, Any]) -> Decision:
    if isinstance(answer, str):
        return Decision(answer)
    return Decision(tool_calls=tuple(ToolCall(name, json.dumps(given)) for name, given in answer.items()))
