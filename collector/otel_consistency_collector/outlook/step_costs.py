"""What an average step costs to score and to watch."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from statistics import median_low

from ..budget import Cost, Prices
from ..judge.forecast import expected_call
from ..model import Decision, Mode, Request, Usage
from ..replay import Replayer, is_cool
from ..settings import Settings


@dataclass(frozen=True, slots=True)
class Sample:
    service: str
    request: Request
    output_tokens: int
    live: Decision | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Watched:
    """One model at one endpoint."""

    model: str
    request: Cost  # For one candidate, on average.
    typical: Usage  # The median of the same.
    honours_n: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class StepCosts:
    step: Cost  # Those that are skipped count as free.
    scorable: float = 1  # The share of steps that are not.
    watched: Sequence[Watched] = field(default=())
    unpriced: tuple[str, ...] = ()  # The models that a limit in money skips, where it scores others.

    @staticmethod
    def of(
        samples: Sequence[Sample],
        settings: Settings,
        replayer: Replayer,
        *,
        steps: int,
        without_n: Collection[str] = (),
    ) -> "StepCosts | None":
        """Price the samples, which are those of `steps` steps that could be replayed.

        With no endpoint yet, the forecast is for one that takes everything. `without_n` names the services
        whose endpoints are known to ignore `n`, beyond what the replayer has seen.
        """

        def usage(sample: Sample, k: int, mode: Mode = Mode.FAITHFUL) -> Usage:
            return replayer.expected_usage(
                sample.request,
                k=k,
                mode=mode,
                output_tokens=sample.output_tokens,
                independent=sample.service in without_n,
            )

        def scoring(sample: Sample) -> Cost:
            modes = [*Mode] if settings.stress and is_cool(sample.request) else [Mode.FAITHFUL]
            call = expected_call(settings, sample.request, sample.live, sample.output_tokens)
            draws = [(sample.request.model, usage(sample, settings.k, mode)) for mode in modes]
            return Cost.of(draws + ([call] * len(modes) if call else []), settings)

        def watched(model: str, own: Sequence[Sample]) -> Watched:
            each = [usage(sample, 1) for sample in own]
            return Watched(
                model=model,
                request=Cost.of([(model, one) for one in each], settings) * (1 / len(own)),
                typical=Usage(
                    median_low(u.input_tokens for u in each), median_low(u.output_tokens for u in each)
                ),
                honours_n=2 * sum(usage(sample, 2).requests == 1 for sample in own) > len(own),
            )

        routed: dict[tuple[object, str], list[Sample]] = defaultdict(list)
        for sample in samples:
            endpoint = replayer.route(sample.service, sample.request)
            if endpoint or not replayer.endpoints:
                routed[endpoint, sample.request.model].append(sample)
        unpriced: set[str] = set()
        if settings.spend_per_day is not None:
            has_price = Prices(settings).has
            if priced := {key: own for key, own in routed.items() if has_price(key[1])}:
                routed, unpriced = priced, {model for _, model in routed.keys() - priced.keys()}
        costs = [scoring(sample) for own in routed.values() for sample in own]
        if not costs:
            return None
        return StepCosts(
            step=sum(costs, Cost(money=0)) * (1 / steps),
            scorable=len(costs) / steps,
            watched=[watched(model, own) for (_, model), own in routed.items()],
            unpriced=tuple(sorted(unpriced)),
        )
