"""Runs tests in the environments that `.ci/sdk-environments` builds: old SDKs, and frameworks."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support import needs

pytestmark = pytest.mark.slow

SUITES = {
    "openai-1": ["test_call_styles.py", "test_processes.py"],
    "openai-2": ["test_call_styles.py"],
    "frameworks": ["in_frameworks.py"],
}


@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", SUITES)
def test_in_another_environment(name):
    python = Path(os.environ.get("SDK_ENVIRONMENTS", "absent")).absolute() / name / "bin" / "python"
    if not python.exists():
        needs.missing("needs SDK_ENVIRONMENTS, a folder that .ci/sdk-environments has filled")
    files = [Path(__file__).parent / file for file in SUITES[name]]
    command = [python, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", *files]
    done = subprocess.run(command, cwd=needs.ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]
