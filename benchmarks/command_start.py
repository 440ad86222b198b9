"""The CPU time that a command takes to start, beside another checkout's.

python benchmarks/command_start.py OTHER_CHECKOUT
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parents[1]
REPEATS = 7
HELPS = ("", "serve", "doctor", "analyze", "score", "passk", "store", "guidelines")
COMMANDS = (*(f"{name} --help".strip() for name in HELPS), "passk runs.csv", "score sets.jsonl")
FILES = {
    "runs.csv": "task,success\na,1\na,1\nb,0\nb,1\n",
    "sets.jsonl": '{"id": 1, "candidates": [{"content": "Yes."}, {"content": "No."}]}\n',
}


def cpu_seconds(checkout: Path, command: str, folder: str) -> float:
    variables = os.environ | {"PYTHONPATH": f"{checkout}{os.pathsep}{checkout / 'collector'}"}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = [sys.executable, "-m", "otel_consistency_collector", *command.split()]
    subprocess.run(words, cwd=folder, env=variables, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    checkouts = parser.parse_args().other.resolve(), HERE
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        print(f"{'The least of ' + str(REPEATS):20}  other   here  share")
        for command in COMMANDS:
            tries = [[cpu_seconds(each, command, folder) for each in checkouts] for _ in range(REPEATS)]
            other, here = map(min, zip(*tries, strict=True))
            print(f"{command:20} {other:6.2f} {here:6.2f} {here / other:6.0%}", flush=True)


if __name__ == "__main__":
    main()
