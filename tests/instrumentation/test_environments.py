"""Runs tests in the environments that `.ci/sdk-environments` builds: old SDKs, and frameworks."""

import subprocess
from pathlib import Path

import pytest

from tests.instrumentation import environments
from tests.support import needs

pytestmark = pytest.mark.slow

SUITES = {
    "openai-1": ["test_call_styles.py", "test_processes.py"],
    "openai-2": ["test_call_styles.py"],
    "frameworks": ["in_frameworks.py", "in_graphs.py", "in_other_sdks.py"],
}


@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", SUITES)
def test_in_another_environment(name, tmp_path):
    python = environments.python(name)
    files = [Path(__file__).parent / file for file in SUITES[name]]
    # The conftest.py above this folder needs the collector, which these environments lack.
    options = [
        "-q",
        "--disable-warnings",
        "--tb=short",
        "-p",
        "no:cacheprovider",
        f"--confcutdir={Path(__file__).parent}",
    ]
    command = [python, "-m", "pytest", *options, *files]
    done = subprocess.run(
        command, cwd=needs.ROOT, env=environments.variables(tmp_path), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-8000:]
