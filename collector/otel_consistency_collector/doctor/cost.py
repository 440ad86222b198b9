"""What a day will cost, and what share of runs the budget can pay for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from ..budget import WATCH_SHARE, Cost
from ..judge.forecast import expected_call
from ..metrics import operations, steps
from ..model import Mode
from ..replay import Replayer, is_cool
from ..reports.terminal import counted, duration
from ..settings import Settings
from .finding import Finding, Status
from .traffic import DAY, Sample, Traffic

_SHORTEST_WINDOW = 30  # Seconds. Less traffic than that gives no rate at all.
_ROUGH_WINDOW = 3600


@dataclass
class Forecast:
    settings: Settings
    replayer: Replayer  # It knows by now which endpoints honour `n`.

    def findings(self, traffic: Traffic | None, steps_per_day: float | None) -> Iterator[Finding]:
        yield self._ceiling()
        costs = self._costs(traffic) if traffic else None
        if traffic is None or costs is None:
            fix = "Let the agent send steps with content, then run `doctor` again."
            yield Finding(
                "cost", Status.WARN, "No step could be priced, so the ceiling is all that is known.", fix
            )
            return
        step, probes = costs
        message = f"Replaying 1,000 steps takes about {step * 1000}, and probes {probes} a day."
        data = {
            "tokens_per_step": step.tokens,
            "money_per_step": step.money,
            "probe_tokens_per_day": probes.tokens,
        }
        yield Finding("cost", Status.OK, message, data=data)
        if unpriced := sorted({s.request.model for s in self._routed(traffic)} - self.settings.prices.keys()):
            message = f"No price is set for {', '.join(unpriced[:5])}, so costs are in tokens alone."
            fix = 'Give money for a million tokens: --prices \'{"MODEL": {"input": 2.5, "output": 10}}\''
            yield Finding("cost", Status.OK, message, fix, {"unpriced_models": unpriced})
        if (needed := probes.tokens / WATCH_SHARE / 24) > self.settings.tokens_per_hour:
            message = f"Probes may take {WATCH_SHARE:.0%} of the budget, which is too little for all of them."
            fix = f"Lower --probes, raise --probe-interval, or raise --tokens-per-hour to {ceil(needed)}."
            yield Finding("cost", Status.WARN, message, fix)
        yield from self._day(traffic, step, probes, steps_per_day)

    def _ceiling(self) -> Finding:
        tokens, prices = 24 * self.settings.tokens_per_hour, self.settings.prices.values()
        dearest = max((max(price.input, price.output) for price in prices), default=None)
        money = None if dearest is None else tokens * dearest / 1e6
        data = {"budget_tokens_per_day": tokens, "budget_money_per_day": money}
        if not tokens:
            return Finding("cost", Status.FAIL, "The budget is 0.", "Raise --tokens-per-hour.", data)
        most = Cost(input_tokens=tokens, money=money)
        message = f"The budget allows at most {most} a day, and one saved day on top."
        return Finding("cost", Status.OK, message, data=data)

    def _day(self, traffic: Traffic, step: Cost, probes: Cost, given: float | None) -> Iterator[Finding]:
        settings, seconds = self.settings, traffic.seconds or 0
        if given is None and seconds < _SHORTEST_WINDOW:
            message = "The steps seen don't show how many come in a day."
            yield Finding(
                "cost", Status.WARN, message, "Pass --steps-per-day N, or run `doctor` again later."
            )
            return
        count = traffic.steps / seconds * DAY if given is None else given
        basis = (
            ""
            if given is not None
            else f", going by {'only ' * (seconds < _ROUGH_WINDOW)}{duration(seconds)}"
        )
        budget, everything = 24 * settings.tokens_per_hour, step * count
        for_probes = probes * min(1, WATCH_SHARE * budget / probes.tokens) if probes.tokens else probes
        affordable = min(1, (budget - for_probes.tokens) / everything.tokens)
        rate = min(settings.sample_rate, affordable)
        day = everything * rate + for_probes
        message = (
            f"At {counted(count, 'step')} a day{basis}, a day costs about {day}, probes included. "
            f"The budget pays for replaying {100 * affordable:.3g}% of runs."
        )
        data = {"steps_per_day": count, "tokens_per_day": day.tokens, "money_per_day": day.money}
        data |= {"affordable_sample_rate": affordable, "sample_rate": rate}
        needed = (
            max(everything.tokens * settings.sample_rate + probes.tokens, probes.tokens / WATCH_SHARE) / 24
        )
        if affordable < settings.sample_rate:
            fix = (
                f"Sampling falls to that by itself. For {100 * settings.sample_rate:g}%, "
                f"raise --tokens-per-hour to {ceil(needed)}."
            )
            yield Finding("cost", Status.WARN, message, fix, data | {"tokens_per_hour_needed": needed})
        else:
            yield Finding("cost", Status.OK, message, data=data)

    def _costs(self, traffic: Traffic) -> tuple[Cost, Cost] | None:
        """Of an average step, those that are skipped included, and of a day's probes."""
        samples = self._routed(traffic)
        if not samples:
            return self._spent(traffic)
        step = sum(map(self._replay, samples), Cost(money=0)) * (1 / (traffic.read.total() - traffic.expired))
        watches: dict[tuple[object, str], list[Cost]] = defaultdict(list)
        for sample in samples:
            endpoint = self.replayer.route(sample.service, sample.request)
            watches[endpoint, sample.request.model].append(self._draw(sample, 1, Mode.FAITHFUL))
        one_each = sum(
            (sum(costs, Cost(money=0)) * (1 / len(costs)) for costs in watches.values()), Cost(money=0)
        )
        return step, one_each * self._probe_draws

    def _spent(self, traffic: Traffic) -> tuple[Cost, Cost] | None:
        """With no requests at hand, what the server has paid so far. A probe is an average request."""
        counts = traffic.counts
        scored = counts.by(steps.SCORED, "model", mode=Mode.FAITHFUL)
        tokens = sum(counts.total(operations.REPLAY_TOKENS, purpose=each) for each in ("steps", "judge"))
        requests = counts.total(operations.REPLAY_REQUESTS, result="ok")
        if not (scored and tokens and requests):
            return None
        step = tokens / (scored.total() + traffic.skips.total())
        per_request = (tokens + counts.total(operations.REPLAY_TOKENS, purpose="probes")) / requests
        return Cost(input_tokens=step), Cost(input_tokens=len(scored) * per_request * self._probe_draws)

    def _routed(self, traffic: Traffic) -> list[Sample]:
        """With no endpoint yet, the forecast is for one that takes everything."""
        route = self.replayer.route
        return [s for s in traffic.samples if not self.replayer.endpoints or route(s.service, s.request)]

    @property
    def _probe_draws(self) -> float:
        interval = self.settings.probe_interval
        return self.settings.probes * DAY / interval if interval else 0

    def _replay(self, sample: Sample) -> Cost:
        settings = self.settings
        modes = [*Mode] if settings.stress and is_cool(sample.request) else [Mode.FAITHFUL]
        call = expected_call(settings, sample.request, sample.live, sample.output_tokens)
        judging = Cost.of([call] * len(modes), settings) if call else Cost(money=0)
        return sum((self._draw(sample, settings.k, mode) for mode in modes), judging)

    def _draw(self, sample: Sample, k: int, mode: Mode) -> Cost:
        usage = self.replayer.expected_usage(
            sample.request, k=k, mode=mode, output_tokens=sample.output_tokens
        )
        return Cost.of([(sample.request.model, usage)], self.settings)
