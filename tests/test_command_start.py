"""Help loads none of a command's work."""

import subprocess
import sys

import pytest

from otel_consistency_collector.cli.root import root

HEAVY = {"aiohttp", "grpc", "numpy", "openai", "psycopg", "sqlglot"}


def help_of(*command):
    """Its text, and the packages that it loaded."""
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "otel_consistency_collector", *command, "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    return " ".join(done.stdout.split()), {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_the_list_of_commands_gives_each_one_s_own_summary_and_loads_none():
    text, loaded = help_of()
    assert "click" in loaded and not loaded & {*HEAVY, "pydantic"}
    for name in root.list_commands(None):
        assert f"{name} {root.get_command(None, name).get_short_help_str(200)}" in text


@pytest.mark.parametrize("name", ["serve", "doctor", "analyze", "score", "passk", "store"])
def test_a_command_s_help_loads_no_heavy_package(name):
    assert not help_of(name)[1] & HEAVY
