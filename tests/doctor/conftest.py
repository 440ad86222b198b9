import asyncio
import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from otel_consistency_collector.cli.root import root
from otel_consistency_collector.doctor import examine
from otel_consistency_collector.settings import Settings
from tests.support.service import flags, new_addresses


class Findings(list):
    def of(self, check, status=None):
        return [f for f in self if f.check == check and status in (None, f.status)]

    def figure(self, name):
        [value] = [f.data[name] for f in self if name in f.data]
        return value


@pytest.fixture
def options(tmp_path):
    """Ports where nothing listens and a folder with no store, so that no default address is ever asked."""
    return {**new_addresses(), "data_dir": tmp_path / "store"}


@pytest.fixture
def doctor(options):
    def run(*, models=(), steps_per_day=None, listen=0, **settings):
        arguments = {"models": models, "steps_per_day": steps_per_day, "listen": listen}
        return Findings(asyncio.run(examine(Settings(**options | settings), **arguments)))

    return run


@pytest.fixture
def command(options):
    def run(*arguments, last=(), **settings):
        result = CliRunner().invoke(
            root, ["doctor", *arguments, *flags(options | settings), *last], catch_exceptions=False
        )
        if "--json" in arguments:
            result.findings = Findings(SimpleNamespace(**f) for f in json.loads(result.stdout)["findings"])
        return result

    return run
