"""What the budget buys, from the traffic that was seen."""

from collections.abc import Iterator

from .. import outlook
from ..budget import Cost, Prices
from ..metrics import operations, steps
from ..model import Mode, Usage
from ..outlook import StepCosts, Stored
from ..outlook.step_costs import Watched
from ..replay import Replayer
from ..settings import Settings
from .counts import Counts
from .finding import Finding, Status
from .traffic import Traffic


def findings(
    settings: Settings,
    replayer: Replayer,
    *,
    traffic: Traffic | None,
    stored: Stored | None,
    steps_per_day: float | None,
) -> Iterator[Finding]:
    """`replayer` knows by now which endpoints honour `n`."""
    costs = _costs(settings, replayer, traffic) if traffic else None
    basis = ""
    if traffic and steps_per_day is None:
        steps_per_day, basis = outlook.daily(traffic.steps, traffic.seconds)
    said = outlook.statements(
        settings,
        costs,
        steps_per_day=steps_per_day,
        basis=basis,
        sites=stored.sites if stored else None,
        running=stored.watches if stored else (),
    )
    for each in said:
        status = Status.FAIL if each.stops_scoring else Status.WARN if each.is_gap else Status.OK
        yield Finding("cost", status, each.text, each.fix, each.data)
    if costs is None:
        fix = "Let the agent send steps with content, then run `doctor` again."
        yield Finding("cost", Status.WARN, "What the budget buys of your own steps is not known yet.", fix)
    elif steps_per_day is None:
        fix = "Pass --steps-per-day N, or run `doctor` again later."
        yield Finding("cost", Status.WARN, "The steps seen don't show how many come in a day.", fix)


def _costs(settings: Settings, replayer: Replayer, traffic: Traffic) -> StepCosts | None:
    looked_at = traffic.read.total() - traffic.expired
    costs = StepCosts.of(traffic.samples, settings, replayer, steps=looked_at)
    return costs or _spent(settings, traffic.counts, skipped=traffic.skips.total())


def _spent(settings: Settings, counts: Counts, *, skipped: int) -> StepCosts | None:
    """With no requests at hand, go by what the server has paid so far. A probe is an average request."""
    by_model = counts.by(steps.SCORED, "model", mode=Mode.FAITHFUL)
    scored = by_model.total() + counts.total(steps.EXTRA_SCORED)
    tokens = sum(counts.total(operations.REPLAY_TOKENS, purpose=each) for each in ("steps", "judge"))
    requests = counts.total(operations.REPLAY_REQUESTS, result="ok")
    if not (scored and tokens and requests):
        return None
    everything = counts.total(operations.REPLAY_TOKENS)
    # Under a limit in money, every model that was paid for has a price.
    money = counts.amount(operations.REPLAY_COST) if settings.spend_per_day is not None else None
    paid = Cost(input_tokens=everything, money=money, currency=Prices(settings).currency)
    request, step = paid * (1 / requests), paid * (tokens / everything / scored)
    honours_n = step.tokens < 2 * request.tokens
    return StepCosts(
        step=step * (scored / (scored + skipped)),
        scorable=scored / (scored + skipped),
        watched=[
            Watched(model=model, request=request, typical=Usage(round(request.tokens)), honours_n=honours_n)
            for (model,) in by_model
        ],
    )
