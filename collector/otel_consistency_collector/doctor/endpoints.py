"""Does each endpoint answer, honour `n`, and give fresh replies? The prompts are our own, and tiny."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from .. import providers
from ..budget import Budget
from ..metrics import steps as metrics
from ..model import UNKNOWN_UPSTREAM, Api, Request, Skip, Upstream
from ..outlook import Sample
from ..providers import directory
from ..replay import Endpoint, Replayed, Replayer, Wait, WaitCause, routing
from ..reports.terminal import counted
from .finding import Finding, Status
from .traffic import Traffic

MODELS_PER_ENDPOINT = 3
PATIENCE_SECONDS = 60
STAND_IN = "otel-consistency-doctor"  # Where no model is known. Many servers answer under any name.

_COPIES = 3  # The first may be the miss that fills a cache.
_PASSING = (WaitCause.BUDGET, WaitCause.RATE_LIMIT)


@dataclass(frozen=True, slots=True)
class Target:
    """A model to try an endpoint with."""

    api: Api
    model: str
    sure: bool  # Whether the endpoint is meant to serve it, so that a refusal is a fault.
    upstream: Upstream = UNKNOWN_UPSTREAM

    @property
    def request(self) -> Request:
        """The outline of the steps that it stands for."""
        return Request(self.api, {"model": self.model}, self.upstream)


@dataclass
class EndpointCheck:
    replayer: Replayer
    budget: Budget
    k: int

    async def findings(self, traffic: Traffic | None, models: Sequence[str]) -> list[Finding]:
        """`models` are those that the user named."""
        samples = traffic.samples if traffic else []
        trials = await asyncio.gather(*(self._try(*each) for each in self.targets(traffic, models)))
        return [*(finding for trial in trials for finding in trial), *self._unrouted(samples)]

    def targets(self, traffic: Traffic | None, models: Sequence[str]) -> list[tuple[Endpoint, Target]]:
        samples = traffic.samples if traffic else []
        seen = traffic.counts.by(metrics.SEEN, "model").most_common() if traffic and not samples else []
        names = models or [model for (model,), _ in seen if model not in ("unknown", "other")]
        return [
            (endpoint, target)
            for endpoint in self.replayer.endpoints
            for target in self._targets(endpoint, [] if models else samples, names)
        ]

    def _targets(self, endpoint: Endpoint, samples: Sequence[Sample], names: Sequence[str]) -> list[Target]:
        """What the agents ask it for most, else the names that fit its patterns."""
        asked = Counter(
            Target(sample.request.api, sample.request.model, sure=True, upstream=sample.request.upstream)
            for sample in samples
            if self.replayer.route(sample.service, sample.request) is endpoint
        )
        own, alone = endpoint.settings, len(self.replayer.endpoints) == 1
        api = endpoint.api
        listed = [pattern for pattern in own.models if not set(pattern) & set("*?[")]
        fitting = [
            Target(api, name, sure=alone or name in listed)
            for name in dict.fromkeys([*names, *listed])
            if any(fnmatchcase(name, pattern) for pattern in own.models)
            and (alone or name in listed or not endpoint.maker or directory.maker_of(name) == endpoint.maker)
        ]
        targets = [target for target, _ in asked.most_common()] or fitting
        return targets[:MODELS_PER_ENDPOINT] or [Target(api, STAND_IN, sure=False)]

    def _unrouted(self, samples: Sequence[Sample]) -> Iterator[Finding]:
        lost = Counter(
            (s.request.model, s.request.upstream.provider, s.request.api, s.request.upstream.api)
            for s in samples
            if not self.replayer.route(s.service, s.request)
        )
        shown = Counter[str]()
        for (model, provider, api, sent_in), count in lost.most_common():
            shown[provider] += 1
            if shown[provider] > MODELS_PER_ENDPOINT:
                continue
            made = f", made to {provider}" if provider else ""
            message = f"No endpoint takes {counted(count, 'recent step')} of the model {model}{made}."
            fix = routing.advice(Request(api, {"model": model}, Upstream(provider, api=sent_in)))
            yield Finding(
                "endpoint", Status.FAIL, message, fix, {"model": model, "provider": provider or None}
            )

    async def _try(self, endpoint: Endpoint, target: Target) -> list[Finding]:
        api, model = target.api, target.model
        name = endpoint.name if model == STAND_IN else f"{endpoint.name}, {model}"
        about = {"endpoint": endpoint.name, "model": None if model == STAND_IN else model, "api": api.value}

        def finding(check: str, status: Status, message: str, fix: str = "", **data: object) -> Finding:
            return Finding(check, status, f"{name}: {message}", fix, about | data)

        ask = partial(self._ask, endpoint, target)
        # Its verdict on caching does not count: one prompt can't tell a cache from a server with a fixed id.
        first = await ask(k=self.k if providers.takes_n(api) else 1, independent=False)
        if not isinstance(first, Replayed) and first is not Skip.CACHED:
            return [finding("endpoint", *_trouble(first, target))]
        found = [finding("endpoint", Status.OK, f"{endpoint.host} answers.")]
        if providers.takes_n(api) and self.replayer.avoids_n(endpoint, model):
            message = f"n is refused or ignored, so each step's prompt is sent, and paid for, {self.k} times."
            fix = "Scores are still right. To pay less, lower --k or turn on the provider's prompt caching."
            found.append(finding("n", Status.WARN, message, fix, honours_n=False))
        elif providers.takes_n(api):
            found.append(finding("n", Status.OK, f"n={self.k} is honoured.", honours_n=True))

        second = await ask(k=_COPIES, independent=True)
        if second is Skip.CACHED:
            fix = "Turn the response cache off for the replay key. Until then, steps are skipped as cached."
            found.append(finding("cache", Status.FAIL, "a response cache answered.", fix, caches=True))
        elif isinstance(second, Replayed):
            alike = len(set(second.candidates)) == 1
            message = (
                "replies are fresh." if not alike else "replies were alike, but bore no sign of being stored."
            )
            found.append(finding("cache", Status.OK, message, caches=False))
        else:
            status, message, fix = _trouble(second, target)
            found.append(finding("cache", status, f"on a second try, {message}", fix))
        return found

    async def _ask(
        self, endpoint: Endpoint, target: Target, *, k: int, independent: bool
    ) -> Replayed | Skip | Wait:
        # The number keeps an earlier check's reply from being found in a cache.
        prompt = f"Test {secrets.randbelow(10**9)}. Reply with four random words."
        request = providers.plain_request(target.api, target.model, prompt, upstream=target.upstream)
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await self.replayer.replay(
                    endpoint, request, k=k, budget=self.budget, independent=independent
                )
        except TimeoutError:
            return Wait(0, WaitCause.UNREACHABLE)


def _trouble(result: Skip | Wait, target: Target) -> tuple[Status, str, str]:
    if result is Skip.REFUSED and not target.sure:
        fix = (
            "Pass --model with one that it serves. If that is refused too, check that the URL is a base URL."
        )
        return Status.WARN, "it refused a model that was only a guess.", fix
    if result is Skip.REFUSED:
        fix = "Check that the URL is the API's base URL, and that the endpoint serves this model."
        return Status.FAIL, "it refused a plain request.", fix
    if isinstance(result, Skip):
        return Status.FAIL, f"a test request ended as {result}.", result.advice
    status = Status.WARN if result.cause in _PASSING else Status.FAIL
    return status, f"a test request got no answer ({result.cause}).", result.cause.advice
