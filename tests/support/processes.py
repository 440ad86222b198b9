"""Real programs on loopback."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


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
