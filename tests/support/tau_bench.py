"""The runs of tau-bench (Sierra, MIT licence) as the calls that their agent made."""

import gzip
import json

from otel_consistency_collector.offline.readers.runs.tool_schemas import DerivedTools
from tests.support import spans

FILE = "data/tau-bench-airline/gpt-4o-airline.json.gz"


def load(path):
    """Each run, with `steps`: its requests and replies."""
    runs = json.loads(gzip.decompress(path.read_bytes()))
    derived = DerivedTools()
    fields = derived.fields_for("", (m for run in runs for m in run["traj"] if m.get("tool_calls")))
    derived.supply()
    tools = fields["tools"]
    return [run | {"steps": steps_of(run["traj"], tools), "tools": tools} for run in runs]


def steps_of(messages, tools):
    return [
        (
            {"model": "gpt-4o", "messages": messages[:at], "tools": tools, "temperature": 0},
            spans.reply(message),
        )
        for at, message in enumerate(messages)
        if message["role"] == "assistant"
    ]


def distinct_copy(run, number):
    """The same run with no message but the system prompt in common, so that the store can't share them."""
    messages = [
        message
        if message["role"] == "system"
        else message | {"content": f"{message['content'] or ''} #{number}"}
        for message in run["traj"]
    ]
    return run | {"steps": steps_of(messages, run["tools"])} if number else run
