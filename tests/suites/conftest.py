import pytest

from tests.inspector.conftest import site, start, tab  # noqa: F401
from tests.support.provider import simulated


@pytest.fixture
def provider():
    with simulated() as running:
        yield running
