"""What a test needs beyond Python. Without it the test skips; under CI=true a missing program fails it."""

import os
import shutil
from glob import glob
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def program(name):
    # Debian keeps PostgreSQL's server programs, and PgBouncer, off the PATH.
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", *glob("/usr/lib/postgresql/*/bin")])
    return shutil.which(name, path=path) or missing(f"needs the program {name}; .ci/run installs it")


def module(name):
    try:
        return import_module(name)
    except ImportError:
        return missing(f"needs the Python package {name}; .ci/run installs it")


def shared(path):
    """Data that is kept beside the checkout, not in it."""
    found = ROOT.parent / "shared" / path
    return found if found.exists() else pytest.skip(f"needs ../shared/{path}")
