"""The provider watch without a server: scored steps go in, and the test says when a pass runs."""

import os
from contextlib import asynccontextmanager

from otel_consistency_collector import drift
from otel_consistency_collector.drift import probe_maintenance
from otel_consistency_collector.drift.offers import Offers
from otel_consistency_collector.model import Comparison, Kind
from otel_consistency_collector.service.components import open_components
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.tables import changes, probes, scores, steps
from otel_consistency_collector.store.tables.scores import Score
from otel_consistency_collector.store.tables.steps import STEPS
from tests.support import spans
from tests.support.pipeline import Pipeline


def question(number, model="m", padding=""):
    return {"model": model, "messages": [{"role": "user", "content": f"{padding}question {number}"}]}


def number_of(body):
    return int(body["messages"][-1]["content"].split()[-1])


def _new_id():
    return os.urandom(6).hex()


class Rig:
    def __init__(self, components):
        self.components, self.store = components, components.store
        self.pipeline = Pipeline(self.store)
        self._probers, self._bucket = {}, components.bucket("probes")
        self._endpoints = [endpoint.name for endpoint in components.replayer.endpoints]

    def score(self, bodies, candidates, answer=None):
        """Store a run for each body, scored as if `candidates` had come back. They may depend on the body."""
        bodies, answer = list(bodies), answer or spans.reply("ok")
        self.pipeline.send(
            *(spans.step(body, answer | {"id": _new_id()}, run_id=_new_id()) for body in bodies)
        )
        self.score_waiting(candidates)

    def score_waiting(self, candidates):
        self.pipeline.close_runs()
        with self.store.write() as tx:
            for step in STEPS.where(tx, "id NOT IN (SELECT step FROM scores) ORDER BY id"):
                drawn = (
                    candidates(steps.content(tx, step).request.body) if callable(candidates) else candidates
                )
                comparison = Comparison(tuple(map(list(dict.fromkeys(drawn)).index, drawn)), Kind.TOOL_CALL)
                figures = {
                    "stability": comparison.stability,
                    "flagged": comparison.flagged(0.85),
                    "diverged": False,
                    "classes": " ".join(map(str, comparison.groups)),
                    "live_matches": None,
                }
                score = Score(step=step.id, mode="faithful", at=tx.now, endpoint="default", **figures)
                scores.add(tx, score, drawn, comparison)

    def tend(self):
        with self.store.write() as tx:
            for id in probe_maintenance.refresh_probes(
                tx,
                Offers().find(tx, 0),
                settings=self.components.settings,
                replayer=self.components.replayer,
                bucket=self._bucket,
                labels=self.components.labels,
            ):
                self._probers.setdefault(id, self.components.watch.prober(id))

    async def passes(self, count=1):
        for _ in range(count):
            for prober in self._probers.values():
                await prober.run_pass()

    async def passes_to_alarm(self, most):
        for count in range(1, most + 1):
            await self.passes()
            if self.gauge("provider_changed"):
                return count
        return None

    def read(self, function, *arguments):
        with self.store.read() as tx:
            return function(tx, *arguments)

    def write(self, function, *arguments, **options):
        with self.store.write() as tx:
            return function(tx, *arguments, **options)

    def gauge(self, name, *labels):
        found = self.read(
            lambda tx: list(
                drift.readings(
                    tx, probe_interval=self.components.settings.probe_interval, endpoints=self._endpoints
                )
            )
        )
        values = [r.value for r in found if r.metric.short_name == name and set(labels) <= set(r.labels)]
        return sum(values) if values else None

    @property
    def probes(self):
        return self.read(probes.PROBES.where, "TRUE ORDER BY id")

    @property
    def changes(self):
        return self.read(changes.listed)


@asynccontextmanager
async def rigged(provider, **options):
    settings = Settings(
        **{
            "replay_url": provider.url,
            "tokens_per_hour": 1e9,
            "probe_interval": 0.01,
            "canaries": False,
            **options,
        }
    )
    async with open_components(settings, create=True) as components:
        yield Rig(components)
