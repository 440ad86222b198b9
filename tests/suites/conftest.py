import pytest

from tests.support.provider import simulated


@pytest.fixture
def provider():
    with simulated() as running:
        yield running
