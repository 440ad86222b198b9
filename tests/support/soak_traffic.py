"""The soak test's traffic: a shop whose flip rate is known, among every input that has hurt the service."""

import itertools
import random
from dataclasses import dataclass
from typing import NamedTuple

from otel_consistency_collector.model import Decision
from otel_consistency_collector.pipeline.sampling import sample
from otel_consistency_collector.store.tables.runs import Run
from tests.support import spans
from tests.support.provider import call

SHOP = {"service_name": "shop", "agent": "support"}
STEPS_PER_RUN = 4

# About 5,000 tokens.
_POLICY = " ".join(f"Rule {number} of the shop applies to every order." for number in range(480))
_WORDS = ("order", "lamp", "refund", "courier", "invoice", "warranty", "parcel", "address", "delay")
# How many of each step's five candidates dissent. Later runs flip more, so a sample that leans in time shows.
_CALM, _USUAL, _UNSTEADY = (0, 0, 0, 1), (0, 0, 2, 0), (1, 0, 0, 1)


@dataclass(frozen=True, kw_only=True)
class Mix:
    shop_runs: int
    agents: int  # With outcomes. Every eleventh is busy.
    pods: int  # Names that come and go.
    endless_steps: int  # Of one trace.
    slow_steps: int  # To compare.
    costly_steps: int  # Of 60,000 tokens, which together pass the budget.
    huge_bytes: int  # Of one run.


class Batch(NamedTuple):
    request: object
    steps: int


class Traffic:
    def __init__(self, mix, seed):
        self.mix, self._chance = mix, random.Random(seed)
        self._model_chance, self._turns = random.Random(seed), itertools.count()
        self._dissents = []  # Of every step of the shop.
        self.outcomes = {}  # By run of the shop.
        self.busy_agents = {f"agent-{number}" for number in range(10, mix.agents, 11)}

    @property
    def true_flip_rate(self):
        """Of the shop's steps so far, sampled or not."""
        return sum(dissent * (5 - dissent) / 10 for dissent in self._dissents) / len(self._dissents)

    def decide(self, body):
        """The model. A request's last word says how it is answered."""
        word = str(body["messages"][-1]["content"]).rpartition(" ")[2]
        if word == "essay":
            return Decision(self._essay(self._model_chance))
        turn = next(self._turns) % 5  # The split is exact, so any error comes from sampling or from a loss.
        return call("escalate" if word in ("1", "2") and turn < int(word) else "refund")

    def parts(self, count):
        """Yield lists of batches, each with its share of every input, in a random order."""
        mix = self.mix
        streams = [
            ("shop", self._shop_run, mix.shop_runs, 20),
            *((f"team-{team}", self._agents_of(team), mix.agents // 10, 50) for team in range(10)),
            ("cluster", self._pod, mix.pods, 10),
            ("daemon", self._endless_step, mix.endless_steps, 25),
            ("writer", self._slow_step, mix.slow_steps, 5),
            ("research", self._costly_step, mix.costly_steps, 5),
        ]
        for part in range(count):
            batches = []
            for service, make, total, size in streams:
                numbers = range(total * part // count, total * (part + 1) // count)
                batches += self._batches(service, [span for each in numbers for span in make(each)], size)
            if part == count // 2:
                batches += self._batches("archive", list(self._huge_run()), 4)
            self._chance.shuffle(batches)
            yield batches

    def _batches(self, service, made, size):
        """A run's spans are strewn over batches, and so over replicas."""
        self._chance.shuffle(made)
        groups = (made[start : start + size] for start in range(0, len(made), size))
        return [Batch(spans.export(group, service=service), len(group)) for group in groups]

    def _step(self, text, *, history=(), body=None, reply="Done.", **tags):
        request = {"model": "m", "temperature": 1, "messages": [*history, {"role": "user", "content": text}]}
        ids = {"trace_id": self._chance.randbytes(16), "span_id": self._chance.randbytes(8)}
        return spans.step(request | (body or {}), spans.reply(reply), **ids | tags)

    def _shop_run(self, number):
        name, lateness = f"order-{number}", number / self.mix.shop_runs
        dissents = self._chance.choices([_CALM, _USUAL, _UNSTEADY], [1 - lateness, 0.5, lateness])[0]
        self._dissents += dissents
        self.outcomes[name] = self._chance.random() < 0.8
        tags = {
            "agent": "support",
            "run_id": name,
            "task_id": str(number // 2),
            "outcome": self.outcomes[name],
        }
        history = [{"role": "system", "content": _POLICY}]
        for turn, dissent in enumerate(dissents):
            text = f"{name}, turn {turn}: {dissent}"
            yield self._step(text, history=history, **tags)
            history = [*history, {"role": "user", "content": text}, {"role": "assistant", "content": "Done."}]

    def _agents_of(self, team):
        def runs(number):
            agent = f"agent-{team * (self.mix.agents // 10) + number}"
            for run in range(6 if agent in self.busy_agents else 1):
                tags = {"run_id": f"{agent}/{run}", "task_id": str(run // 3), "outcome": run % 4 != 3}
                yield self._step(f"{agent}, run {run}", agent=agent, **tags)

        return runs

    def _pod(self, number):
        name = f"worker-{self._chance.randbytes(5).hex()}"
        yield self._step(f"Job {number} of the day", agent=name, site=f"on {name}", run_id=name)

    def _endless_step(self, number):
        yield self._step(
            f"Tick {number} came", agent="daemon", trace_id=b"never-ending-one", parent_id=b"the root"
        )

    def _slow_step(self, number):
        tags = {"agent": "writer", "run_id": _sampled_name(f"essay-{number}")}
        yield self._step(f"Write report {number} as an essay", body={"max_tokens": 9000}, **tags)

    def _costly_step(self, number):
        text = f"Paper {number} says: {_POLICY * 12}"
        yield self._step(text, body={"temperature": 0}, agent="reader", run_id=f"paper-{number}")

    def _huge_run(self):
        name = _sampled_name("huge")
        for _ in range(self.mix.huge_bytes // 200_000):
            yield self._step(self._chance.randbytes(200_000).hex(), agent="archivist", run_id=name)

    @staticmethod
    def _essay(chance):
        """Just under the length past which prose is compared as plain text."""
        sentences = (
            f"The {' '.join(chance.choices(_WORDS, k=7))} is {chance.randrange(999)}."
            for _ in itertools.count()
        )
        return " ".join(itertools.islice(sentences, 450))


def _sampled_name(stem):
    """A run id that is sampled at any rate over a hundredth."""
    runs = (Run(name=f"{stem}-{number}") for number in itertools.count())
    return next(run.name for run in runs if sample(run, 0.01) or run.sampled)
