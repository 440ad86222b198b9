"""Intake and the closing of runs without a server, on a clock that the test moves."""

from collections import Counter

from otel_consistency_collector.ingest import Reader
from otel_consistency_collector.pipeline import Intake, RunCloser
from otel_consistency_collector.pipeline.sampling import Sampler
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.tables import counters
from otel_consistency_collector.store.tables.labels import Labels
from otel_consistency_collector.store.tables.runs import RUNS
from otel_consistency_collector.store.tables.steps import STEPS
from tests.support import spans


class Pipeline:
    def __init__(self, store, step_cost=100, **options):
        self.store = store
        options = {"run_idle": 0, "tokens_per_hour": 1e9, **options}  # None stands for the default.
        self.settings = Settings(**{name: value for name, value in options.items() if value is not None})
        self.reader, labels = Reader(self.settings), Labels(self.settings.max_label_values)
        self.intake = Intake(self.settings, self.reader, labels, lambda *_: step_cost)
        self.sampler = Sampler(self.settings)
        self.closer = RunCloser(self.settings, labels, lambda *_: "default", self.sampler)

    def send(self, *made, **options):
        self.take(self.reader.traces(spans.export(made, **options)))

    def take(self, batch):
        with self.store.write() as tx:
            self.intake.process(tx, batch, self.sampler.load(tx).kept_rate)

    def close_runs(self):
        while True:
            with self.store.write() as tx:
                if not self.closer.close_idle_runs(tx):
                    return

    def runs(self):
        with self.store.read() as tx:
            return RUNS.where(tx, "TRUE ORDER BY id")

    def steps(self):
        with self.store.read() as tx:
            return STEPS.where(tx, "TRUE ORDER BY id")

    def rows(self, table):
        with self.store.read() as tx:
            return tx.value(f"SELECT count(*) FROM {table}")

    def counted(self, name, label):
        """A counter's sums, by the label at that position."""
        sums = Counter()
        with self.store.read() as tx:
            for (found, labels), value in counters.read(tx).items():
                if found == f"agent_consistency_{name}":
                    sums[labels[label]] += value
        return sums


def conversation(opening, length, answers="answer"):
    """The request and reply of each step of a chat."""
    messages = [{"role": "system", "content": "Help the customer."}]
    for turn in range(length):
        messages.append({"role": "user", "content": f"{opening}, turn {turn}"})
        answer = {"role": "assistant", "content": f"{answers} {turn}"}
        yield {"model": "m", "messages": list(messages)}, spans.reply(answer)
        messages.append(answer)


def chat(opening, length, answers="answer", **options):
    """Its spans: each in a trace of its own, unless `options` give a trace_id."""
    return [spans.step(*step, **options) for step in conversation(opening, length, answers)]
