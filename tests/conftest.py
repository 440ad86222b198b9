import gc
import os

import pytest
from hypothesis import settings

from tests.support.processes import clean_environment

pytest_plugins = ["tests.support.stores"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    # The imported SDKs are so many objects that each full collection would take seconds.
    gc.freeze()


@pytest.fixture(autouse=True)
def no_outside_services(monkeypatch):
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
