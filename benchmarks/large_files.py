"""Peak memory and CPU time for reading large files. The content is generated, and no text is repeated."""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from backports.zstd import zipfile

Json = dict[str, Any]

CHANCE = random.Random(0)
# With one character outside the BMP, Python takes four bytes for every character of a text.
WORDS = ["".join(CHANCE.choices("abcdefghijklmnopqrstuvwxyz", k=2 + n % 7)) for n in range(5000)] + ["🙂"]
TOOLS = [{"type": "function", "function": {"name": "search", "parameters": {"type": "object"}}}]


def text(words: int) -> str:
    return " ".join(CHANCE.choices(WORDS, k=words))


def history(steps: int, words: int) -> list[Json]:
    messages: list[Json] = [{"role": "system", "content": text(800)}, {"role": "user", "content": text(30)}]
    for step in range(steps):
        function = {"name": "search", "arguments": json.dumps({"query": text(5)})}
        call = {"id": f"call_{step}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": text(words)})
    return messages


def body(messages: list[Json]) -> Json:
    return {"model": "gpt-4o", "temperature": 0, "tools": TOOLS, "messages": messages}


def message_list(run: int) -> Json:
    return {"task_id": run // 4, "reward": run % 3 // 2, **body(history(12, 130))}


def sample(run: int) -> Json:
    messages = history(12, 800)
    for call in (call for message in messages for call in message.get("tool_calls", ())):
        call |= {"function": "search", "arguments": json.loads(call["function"]["arguments"])}
    return {
        "id": run // 4,
        "epoch": run % 4,
        "messages": messages,
        "scores": {"match": {"value": "CI"[run % 2]}},
    }


def promptfoo_result(run: int) -> Json:
    case = {"vars": {"item": run // 4}, "assert": [{"type": "contains", "value": "glass"}]}
    return {
        "id": f"{run:036}",
        "testIdx": run,
        "promptIdx": 0,
        "provider": {"id": "openai:gpt-4o", "label": ""},
        "prompt": {"raw": text(100), "label": "Name the bin for {{item}}"},
        "response": {"output": text(60), "tokenUsage": {"total": run % 900, "prompt": 50, "completion": 9}},
        "gradingResult": {"pass": run % 3 > 0, "score": 1, "reason": text(12)},
        "latencyMs": run % 5000,
        "success": run % 3 > 0,
        "testCase": case,
        "vars": case["vars"],
    }


def calls(run: int) -> Iterator[tuple[str, str, Json]]:
    messages = history(8, 400)
    for step in range(8):
        reply = {"choices": [{"message": messages[2 + 2 * step], "finish_reason": "tool_calls"}]}
        values = {"input.value": body(messages[: 2 + 2 * step]), "output.value": reply}
        attributes = {"openinference.span.kind": "LLM"} | {key: json.dumps(v) for key, v in values.items()}
        yield f"{run + 1:032x}", f"{step + 1:016x}", attributes


def otlp_request(run: int) -> Json:
    spans = [
        {
            "traceId": trace,
            "spanId": span,
            "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in values.items()],
        }
        for trace, span, values in calls(run)
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def jaeger_trace(run: int) -> Json:
    spans = [
        {"traceID": trace, "spanID": span, "tags": [{"key": key, "value": v} for key, v in values.items()]}
        for trace, span, values in calls(run)
    ]
    return {"spans": spans, "processes": {}}


def records(make: Callable[[int], Json], size: int) -> Iterator[bytes]:
    for run in count():
        yield (record := json.dumps(make(run), ensure_ascii=False).encode())
        if (size := size - len(record)) < 0:
            return


def write(path: Path, found: Iterator[bytes], around: Json | None) -> None:
    """As lines, as the list that "ITEMS" stands for in a document, or as the samples of an archive."""
    if path.suffix == ".eval":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
            for number, record in enumerate(found):
                archive.writestr(f"samples/{number}.json", record)
            archive.writestr("header.json", json.dumps(around))
        return
    start, _, end = json.dumps(around).encode().partition(b'"ITEMS"') if around else (b"", b"", b"")
    with path.open("wb") as file:
        file.write(start + next(found))
        file.writelines((b"," if around else b"\n") + record for record in found)
        file.write(end)


FILES: dict[str, tuple[Callable[[int], Json], Json | None, list[str]]] = {
    "message-lists.jsonl": (message_list, None, ["analyze", "passk"]),
    "otlp.jsonl": (otlp_request, None, ["analyze"]),
    "jaeger.json": (jaeger_trace, {"data": ["ITEMS"]}, ["analyze"]),
    "promptfoo.json": (promptfoo_result, {"results": {"results": ["ITEMS"]}}, ["passk"]),
    "inspect.eval": (sample, {"eval": {"task": "t", "model": "gpt-4o"}, "plan": {}}, ["analyze", "passk"]),
}


def measure(command: str, path: Path) -> str:
    arguments = [command, str(path), "--json", *["--dry-run"] * (command == "analyze")]
    program = [sys.executable, "-m", "otel_consistency_collector", *arguments]
    process = subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert process.stdout
    printed = json.loads(process.stdout.read())
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    size = f"{printed['runs']:,} runs" + (f", {printed['steps']:,} steps" if "steps" in printed else "")
    megabytes, seconds = used.ru_maxrss * 1024 / 1e6, used.ru_utime + used.ru_stime
    return f"| `{command}` | {size} | {megabytes:.0f} MB | {seconds:.0f} s |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("names", nargs="*", default=list(FILES), help=f"Any of {', '.join(FILES)}.")
    options = parser.parse_args()
    for name in options.names:
        make, around, commands = FILES[name]
        with TemporaryDirectory() as folder:
            write(path := Path(folder, name), records(make, options.megabytes * 10**6), around)
            for command in commands:
                print(f"| {name} {measure(command, path)}", flush=True)


if __name__ == "__main__":
    main()
