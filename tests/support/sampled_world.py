"""The service's own intake, sampling, dispatch and budget on a simulated clock. Only the replay is played.

A step is a site, its cost in tokens and the chance of its unusual answer.
"""

import random
from collections import Counter, defaultdict
from typing import NamedTuple

from otel_consistency_collector.estimate import reliability
from otel_consistency_collector.service.dispatch import Dispatcher
from otel_consistency_collector.store.queries import records
from otel_consistency_collector.store.tables import demand, queue, steps
from otel_consistency_collector.store.tables.buckets import Spend
from otel_consistency_collector.store.tables.scores import SCORES, Score
from tests.support import spans
from tests.support.pipeline import Pipeline


class Played(NamedTuple):
    site: str = "start"
    tokens: int = 6000
    unusual: float = 0

    @property
    def flip_rate(self):
        return 2 * self.unusual * (1 - self.unusual)


class Scored(NamedTuple):
    at: float
    run: int
    site: str
    tokens: int
    flips: float
    weight: float


class SampledWorld(Pipeline):
    """`overrun` is how many times its expected cost each replay takes. A token costs a millionth."""

    def __init__(self, store, clock, *, seed=0, overrun=1, **options):
        super().__init__(store, **{"tokens_per_hour": None, "run_idle": 30, **options})
        self.intake.estimate_cost = lambda service, request, size, output_tokens: output_tokens
        self.clock, self.chance, self.overrun = clock, random.Random(seed), overrun
        self.scored = defaultdict(list)  # By service.
        self._unusual = {}

    def arrive(self, service, *runs, name=None):
        made = []
        for played in runs:
            run_id = name or self.chance.randbytes(8).hex()
            for step in played:
                span_id = self.chance.randbytes(8)
                self._unusual[span_id] = step.unusual
                body = {"model": "m", "messages": [{"role": "user", "content": span_id.hex()}]}
                cost = {"gen_ai.usage.output_tokens": step.tokens}
                tags = {"run_id": run_id, "agent": "agent", "site": step.site, "span_id": span_id}
                made.append(spans.step(body, attributes=cost, **tags))
        if made:
            self.send(*made, service=service)

    def wait(self, seconds=60):
        """Let time pass, then close the idle runs and replay all that can be paid for."""
        self.clock.now += seconds
        self.close_runs()
        while True:
            with self.store.write() as tx:
                load = self.sampler.load(tx)
                jobs = Dispatcher(self.settings, lambda load=load: load).claim(tx, "default", 64)
                for job in jobs:
                    self._replay(tx, job)
            if not jobs:
                return

    def _replay(self, tx, job):
        step, tokens = steps.STEPS.get(tx, job.step), job.cost * self.overrun
        if job.is_shed:
            queue.finish(tx, job)
            steps.set_state(tx, step.id, steps.State.SKIPPED, "budget")
            return
        for limit in self.sampler.terms.limits:
            limit.take(tx, Spend(tokens / 1e6, tokens))
        demand.calibrate(tx, job.service, job.cost, tokens)
        queue.finish(tx, job)
        steps.set_state(tx, step.id, steps.State.SCORED)
        answers = [int(self.chance.random() < self._unusual[step.span]) for _ in range(5)]
        flips = sum(answers) * (5 - sum(answers)) / 10
        figures = {"stability": 1 - flips, "flagged": flips > 0, "diverged": False, "live_matches": None}
        classes = " ".join(map(str, answers))
        SCORES.insert(
            tx, Score(step=step.id, mode="faithful", at=tx.now, endpoint="", classes=classes, **figures)
        )
        self.scored[job.service].append(Scored(tx.now, step.run, step.site, tokens, flips, step.weight))

    def spent(self, service, since=0):
        return sum(each.tokens for each in self.scored[service] if each.at >= since)

    def by_site(self, service, since=0):
        return Counter(each.site for each in self.scored[service] if each.at >= since)

    def counters_flip_rate(self, service):
        """As a sum of the unweighted counters over sites gives it."""
        flips = [each.flips for each in self.scored[service] if each.weight]
        return sum(flips) / len(flips)

    def weighted_flip_rate(self, service):
        with self.store.read() as tx:
            return reliability(records.of_agent(tx, service, "agent", 0), (2,)).flip_rate.value
