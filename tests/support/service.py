"""A real `otel-consistency serve`, as a child process."""

import json
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import contextmanager

from prometheus_client.parser import text_string_to_metric_families

from tests.support import spans
from tests.support.processes import clean_environment, eventually, free_port, running

COMMAND = [sys.executable, "-m", "otel_consistency_collector"]
_QUICK = {"run_idle": 0.2, "tokens_per_hour": 1e9, "probe_interval": 0}


def get(url, **headers):
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=30) as response:
        return response.read().decode()


def flags(options):
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        else:
            yield f"--{flag}={json.dumps(value) if isinstance(value, list | dict) else value}"


def cli(*arguments, **options):
    command = [*COMMAND, *map(str, arguments), *flags(options)]
    return subprocess.run(command, capture_output=True, text=True, env=clean_environment(), timeout=200)


class Metrics:
    def __init__(self, text):
        self.samples = [s for family in text_string_to_metric_families(text) for s in family.samples]

    def series(self, name, **labels):
        wanted = labels.items()
        return [
            s for s in self.samples if s.name == f"agent_consistency_{name}" and wanted <= s.labels.items()
        ]

    def sum(self, name, **labels):
        return sum(sample.value for sample in self.series(name, **labels))

    @property
    def finished(self):
        return self.sum("steps_scored_total", mode="faithful") + self.sum("steps_skipped_total")


class Served:
    def __init__(self, process, addresses, log):
        self.process, self._log = process, log
        self.otlp, self.grpc = f"http://{addresses['otlp_http']}", addresses["otlp_grpc"]
        self.url = f"http://{addresses['http']}"

    @property
    def log(self):
        with open(self._log.name) as file:
            return file.read()

    def ready(self):
        assert self.process.poll() is None, self.log
        return get(f"{self.url}/readyz")

    def send(self, *made, **options):
        assert spans.post(self.otlp, spans.export(made, **options)) == 200

    def metrics(self):
        return Metrics(get(f"{self.url}/metrics"))

    def until(self, condition, seconds=60):
        """The first scrape that meets the condition."""
        return eventually(lambda: (now := self.metrics()) and condition(now) and now, seconds)

    def finished(self, steps, seconds=60):
        return self.until(lambda now: now.finished >= steps, seconds)


def new_addresses():
    return {name: f"127.0.0.1:{free_port()}" for name in ("otlp_http", "otlp_grpc", "http")}


@contextmanager
def serving(environment=None, **options):
    """`options` are settings, and name a store. By default runs end quickly and the budget is large."""
    options = new_addresses() | _QUICK | options
    with (
        tempfile.NamedTemporaryFile() as log,
        running(
            [*COMMAND, "serve", *flags(options)],
            stdout=log,
            stderr=log,
            env=clean_environment(**environment or {}),
        ) as process,
    ):
        served = Served(process, options, log)
        eventually(served.ready)
        yield served
