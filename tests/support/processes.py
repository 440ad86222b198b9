"""Real programs on loopback."""

import itertools
import os
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

# Below the ports that the system hands out, one of which a connection could take before our child binds it.
# Each pytest worker has its own.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_WORKERS = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
_PORTS = range(12_000 + _WORKER, 32_000, _WORKERS)
_turns = itertools.count(secrets.randbelow(len(_PORTS)))


def free_port():
    for _ in _PORTS:
        port = _PORTS[next(_turns) % len(_PORTS)]
        with socket.socket() as listener, suppress(OSError):
            listener.bind(("127.0.0.1", port))
            return port
    raise OSError("No port is free on loopback.")


def clean_environment(**added):
    """This process's variables, less those that would point a child at somebody's real service."""
    foreign = ("OTEL_", "OPENAI_", "ANTHROPIC_", "AZURE_")
    return {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | added


def eventually(check, seconds=60):
    """The first true result of `check`. A refused connection counts as not yet."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
        except OSError as error:
            result, last = None, error
        else:
            last = result
        if result:
            return result
        assert time.monotonic() < deadline, f"still {last!r} after {seconds} s"
        time.sleep(max(0.1, seconds / 2000))


@contextmanager
def running(command, **options):
    process = subprocess.Popen([str(word) for word in command], **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def peak_memory(pid):
    """The peaks of resident bytes of a process and of its living children, added up. It needs Linux."""
    import psutil  # Not at the top: the environments of other SDK versions lack it.

    pids = [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    statuses = [Path(f"/proc/{each}/status").read_text().split() for each in pids]
    return sum(int(status[status.index("VmHWM:") + 1]) * 1024 for status in statuses if "VmHWM:" in status)
