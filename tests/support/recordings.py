"""Recorded runs for `analyze`, and the commands that read them."""

import json
import sys

from click.testing import CliRunner

from otel_consistency_collector.cli.root import root
from tests.support.provider import call, cycle

COMMAND = [sys.executable, "-m", "otel_consistency_collector"]


def tool_call(name, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "c1", "type": "function", "function": function}],
    }


def conversation(steps=3, **fields):
    """A run whose every step refunds 100."""
    messages = [{"role": "system", "content": "Handle refunds."}, {"role": "user", "content": "Refund me."}]
    for step in range(steps):
        messages += [
            tool_call("refund", amount=100),
            {"role": "tool", "tool_call_id": "c1", "content": f"ok {step}"},
        ]
    return {"model": "m", "temperature": 1, "messages": messages, **fields}


def step_of(body):
    return len(body["messages"]) // 2


def splits_at(step):
    """A model that agrees with `conversation`, but for a 3 to 2 split at one step."""
    torn = cycle(*(call("refund", amount=amount) for amount in (100, 1000, 100, 1000, 100)))
    return lambda body: torn(body) if step_of(body) == step else call("refund", amount=100)


def write_lines(path, *records):
    path.write_text("".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in records))
    return path


def invoke(*arguments, **options):
    return CliRunner().invoke(root, list(map(str, arguments)), catch_exceptions=False, **options)
