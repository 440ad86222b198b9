"""What has arrived lately. A store tells the most; a server's counters tell less, and since they began."""

from collections import Counter
from dataclasses import dataclass, field

from ..metrics import steps as metrics
from ..model import Request, Skip
from ..outlook import STEPS_READ, Sample
from ..store import Transaction
from ..store.queries import status
from ..store.tables import steps
from ..store.tables.steps import Step
from .counts import Counts

DAY = 86_400
SAMPLING = (Skip.NOT_SAMPLED, Skip.BUDGET, Skip.OWN_REPLAY)  # These say nothing of the step itself.


@dataclass(slots=True)
class Traffic:
    counts: Counts
    steps: int = 0
    seconds: float | None = None  # In which those steps arrived.
    age: float | None = None  # Seconds since the last did.
    read: Counter[str] = field(default_factory=Counter)  # Sampled steps that were looked at, by service.
    skips: Counter[tuple[str, Skip]] = field(default_factory=Counter)  # Of those, by service and reason.
    skip_ages: dict[tuple[str, Skip], float] = field(default_factory=dict)  # Seconds since the last of each.
    fidelities: Counter[tuple[str, str]] = field(default_factory=Counter)  # By service and fidelity.
    samples: list[Sample] = field(default_factory=list)  # Those that could be replayed.
    calls: list[tuple[Step, Request | None]] = field(default_factory=list)  # All that were looked at.
    expired: int = 0  # Those that could, but whose content is gone.
    unsafe_fields: set[str] = field(default_factory=set)


def of_store(tx: Transaction) -> Traffic:
    """The day up to the last step."""
    traffic = Traffic(Counts.of_store(tx))
    arrivals = status.arrivals(tx, DAY)
    if arrivals is None:
        return traffic
    traffic.steps, traffic.seconds = arrivals.steps, arrivals.seconds
    traffic.age = max(0, tx.now - arrivals.last)
    for step in status.latest_steps(tx, arrivals.last - DAY, STEPS_READ):
        traffic.read[step.service] += 1
        if step.fidelity:
            traffic.fidelities[step.service, step.fidelity] += 1
        if step.skip:
            traffic.skips[step.service, Skip(step.skip)] += 1
            traffic.skip_ages.setdefault((step.service, Skip(step.skip)), max(0, tx.now - step.arrived))
        content = steps.content(tx, step)
        traffic.calls.append((step, content.request if content else None))
        if content:
            traffic.samples.append(
                Sample(step.service, content.request, step.output_tokens, content.decision)
            )
        elif not step.skip:
            traffic.expired += 1
    return traffic


def of_counts(counts: Counts) -> Traffic:
    traffic = Traffic(counts, counts.total(metrics.SEEN))
    for (service,), count in counts.by(metrics.SEEN, "service_name").items():
        traffic.read[service] = count
    for (service, reason), count in counts.by(metrics.SKIPPED, "service_name", "reason").items():
        if reason in SAMPLING:
            traffic.read[service] -= count
        elif reason in tuple(Skip):  # The server may be of a newer release.
            traffic.skips[service, Skip(reason)] = count
    traffic.read = +traffic.read
    for (service, fidelity), count in counts.by(
        metrics.SCORED, "service_name", "fidelity", mode="faithful"
    ).items():
        traffic.fidelities[service, fidelity] = count
    return traffic
