"""Each run's one random number, by which it is sampled."""

from hashlib import blake2b

from ...model import Skip
from ...settings import SamplingSettings
from ...store.tables.runs import Run


def sample(run: Run, rate: float) -> None:
    """Decide whether a run's content is kept. Only its key goes into that, never its length or content."""
    key = (run.name or run.conversation).encode() or run.trace
    run.draw = int.from_bytes(blake2b(key, digest_size=6, person=b"replay").digest()) / 2**48
    run.rate = run.kept_rate = rate


def unsampled_reason(run: Run, settings: SamplingSettings) -> Skip:
    return Skip.BUDGET if (run.draw or 0) < settings.sample_rate else Skip.NOT_SAMPLED
