"""Draws one step's candidates: one request first, then the rest at once, until there are k."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from math import ceil
from time import monotonic

from ..budget import Budget, Reservation
from ..model import Decision, Json, Skip, Usage
from ..providers.shapes import json_bytes
from .cost import cost_of, input_bound
from .outgoing import Outgoing, ParameterFallback, may_use_n
from .reply import Answer, EndpointFailure, Outcome, Refusal
from .results import Replayed, Wait, WaitCause
from .retry import FIRST_REQUEST, LATER_REQUEST, NO_RETRY, RATE_LIMITED_LATER_REQUEST, RetryPolicy
from .session import EndpointSession

BUDGET_WAIT = Wait(5, WaitCause.BUDGET)
_RETRY_SECONDS = 0.1
_HEAD_START_SECONDS = 0.1
_BILLED_AFTER_SECONDS = 2.0  # A reply that is lost sooner never reached a model.
_CAP_GROWTH = 4


class Draw:
    """One replay of one step."""

    def __init__(
        self, session: EndpointSession, outgoing: Outgoing, *, k: int, cap: int, independent: bool
    ) -> None:
        self._session, self._outgoing, self._k, self._cap = session, outgoing, k, cap
        self._model = outgoing.request.model
        self._capabilities = session.capabilities(self._model)
        self._may_use_n = not independent and may_use_n(outgoing.request, outgoing.mode)
        self._request_key = hash(json_bytes(outgoing.body(1, 1, set())))
        self._input_bound = input_bound(outgoing.request)
        self._caches_an_hour = b'"1h"' in json_bytes(outgoing.request.body)
        self._guesses: set[ParameterFallback] = set()
        self._answers: list[Answer] = []
        self._candidates: list[Decision] = []
        self._missing = k  # Choices still to come.
        self._cut_by_us = False
        self._cached = False

    async def run(self, budget: Budget) -> Replayed | Skip | Wait:
        self._budget = budget
        if refusal := await budget.refusal(self._model, self._options(self._k)[-1]):
            if refusal is Skip.NO_PRICE:
                self._session.warn(self._model, refusal, "the budget is in money", refusal.advice)
            return refusal
        if (pause := self._session.limiter.pause) and pause.seconds > FIRST_REQUEST.longest_pause:
            return pause
        await self._session.client()
        self._reservation = Reservation(budget, self._model)
        try:
            obstacle = await self._collect()
            if not obstacle and len(self._candidates) < self._k and (self._candidates or self._cut_by_us):
                # One more try for the choices that were no decisions.
                self._missing = self._k - len(self._candidates)
                self._cap *= _CAP_GROWTH if self._cut_by_us else 1
                await self._collect()
        finally:
            await self._reservation.settle()
        return self._result(obstacle)

    def _result(self, obstacle: Skip | Wait | None) -> Replayed | Skip | Wait:
        if self._cached or self._capabilities.cache_detector.are_copies(self._answers):
            self._session.warn(self._model, Skip.CACHED, "a cache hit", Skip.CACHED.advice)
            return Skip.CACHED
        if len(self._candidates) < min(self._k, 2):
            return obstacle or Skip.TOO_FEW_CANDIDATES
        last = self._answers[-1]
        return Replayed(
            tuple(self._candidates[: self._k]),
            self._reservation.spent,
            last.served_model,
            last.fingerprint,
            last.body,
        )

    def _most(self, prompts: int, choices: int) -> Usage:
        """Return the most that this many prompts and choices can take."""
        excess, limit = self._capabilities.excess, self._budget.most_per_replay / self._k
        # An excess that no reservation could cover would stop all replays, and so never be unlearned.
        prompt = self._input_bound + int(min(excess.input_tokens, limit))
        output = self._cap + int(min(excess.output_tokens, limit))
        return Usage(
            prompts * prompt,
            choices * output,
            hour_cache_write_tokens=prompts * prompt * self._caches_an_hour,
            requests=prompts,
        )

    def _options(self, choices: int) -> list[Usage]:
        """List what to reserve: enough to send for all choices at once, else enough for one at a time.

        Outputs are mostly far below their cap, so the second seldom needs to be renewed.
        """
        capabilities = self._capabilities
        uses_n = (
            self._may_use_n and not self._answers and ParameterFallback.NO_N not in capabilities.fallbacks
        )
        at_once = self._most(1 if uses_n and capabilities.bills_n_once else choices, choices)
        in_turn = self._most(choices, choices)
        in_turn = replace(in_turn, output_tokens=in_turn.output_tokens - max(0, choices - 2) * self._cap)
        # Giving up `n` costs k prompts, which is worth it only to avoid a long wait.
        is_worth_it = not uses_n or at_once.total > self._budget.capacity / 10
        return [at_once, in_turn] if is_worth_it and in_turn.total < at_once.total else [at_once]

    async def _collect(self) -> Skip | Wait | None:
        """Send rounds of requests until no choice is missing, or say what stopped them."""
        failures = 0
        while (missing := self._missing) > 0 and not self._cached:
            reservation = self._reservation
            if not (reservation.covers(self._most(1, 1)) or await reservation.cover(*self._options(missing))):
                return BUDGET_WAIT
            outcomes = await self._round(missing if reservation.covers(self._options(missing)[0]) else 1)
            if final := next((outcome for outcome in outcomes if isinstance(outcome, Skip | Wait)), None):
                return final
            if failure := next(
                (outcome for outcome in outcomes if isinstance(outcome, EndpointFailure)), None
            ):
                failures = 1 if self._missing < missing else failures + 1
                if not self._policy(failure).allows(Wait(0, failure.cause), failures=failures):
                    return self._wait_after(failure)
                await asyncio.sleep(_RETRY_SECONDS * failures)
        return None

    def _policy(self, failure: EndpointFailure) -> RetryPolicy:
        if self._candidates:
            return RATE_LIMITED_LATER_REQUEST if failure.cause is WaitCause.RATE_LIMIT else LATER_REQUEST
        # A failure that costs tokens is not repeated.
        return NO_RETRY if self._reservation.spent.total else FIRST_REQUEST

    def _wait_after(self, failure: EndpointFailure) -> Wait:
        # The fault may be this step's own, so other steps get the first try after the pause.
        pause = self._session.limiter.pause
        return Wait((pause.seconds if pause else 0) + 1, failure.cause, tried=True)

    async def _round(self, missing: int) -> list[EndpointFailure | Skip | Wait | None]:
        if not self._answers:  # Alone, to warm the prompt cache and to learn what the endpoint accepts.
            return [await self._first(missing if self._may_use_n else 1)]
        async with asyncio.TaskGroup() as group:
            requests = [group.create_task(self._request(1)) for _ in range(missing)]
        return [request.result() for request in requests]

    async def _first(self, choices: int) -> EndpointFailure | Skip | Wait | None:
        # Refusals come quickly. A short head start for a model's first request spares the others theirs.
        capabilities = self._capabilities
        if capabilities.first_reply is None:
            capabilities.first_reply = asyncio.Event()
        elif not capabilities.first_reply.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(capabilities.first_reply.wait(), _HEAD_START_SECONDS)
        try:
            return await self._request(choices)
        finally:
            capabilities.first_reply.set()

    async def _request(self, choices: int) -> EndpointFailure | Skip | Wait | None:
        """Send one request. None means progress: an answer, or a fallback to try."""
        policy = LATER_REQUEST if self._candidates else FIRST_REQUEST
        async with self._session.limiter.admit(policy.longest_pause) as wait:
            if wait:
                return wait
            fallbacks = self._capabilities.fallbacks | self._guesses
            body = self._outgoing.body(choices, self._cap, fallbacks)
            outcome = await self._pay_for(body)
        if isinstance(outcome, Answer):
            self._take(outcome, self._outgoing.choices_in(body))
            return None
        self._session.report(outcome, self._model)
        if isinstance(outcome, Refusal):
            return self._fall_back(outcome, body, fallbacks)
        return outcome if outcome.cause.is_transient else self._wait_after(outcome)

    async def _pay_for(self, body: Json) -> Outcome:
        worst = self._most(1, self._outgoing.choices_in(body))
        started = monotonic()
        try:
            outcome = await self._session.post(self._outgoing.request, body)
        except BaseException:  # Cancelled in flight. The provider carries on, and bills.
            self._reservation.charge(worst)
            raise
        if isinstance(outcome, EndpointFailure):
            slow = monotonic() - started >= min(_BILLED_AFTER_SECONDS, self._session.endpoint.timeout)
            self._charge(worst if outcome.lost and slow and not outcome.usage.total else outcome.usage, worst)
        return outcome

    def _take(self, answer: Answer, asked: int) -> None:
        capabilities = self._capabilities
        hit = capabilities.cache_detector.is_hit(answer, self._request_key)
        self._session.report(answer, self._model, cached=hit)
        usage = answer.usage if hit else cost_of(answer, self._input_bound, self._cap)
        if self._charge(usage, Usage(asked * self._input_bound, asked * self._cap, requests=asked)):
            self._learn_from(answer)
        self._cached |= hit
        self._answers.append(answer)
        self._missing -= len(answer.choices)
        for choice in answer.choices:
            # Production had no such cap, so a reply that ours ended is not what the agent would have got.
            ended_by_cap = choice.cut_off if choice else answer.usage.output_tokens >= self._cap
            if ended_by_cap and self._outgoing.capped_by_us:
                self._cut_by_us = True
            elif choice:
                self._candidates.append(choice)
        # The size of a cap that fits depends on the prompt, so that guess holds for this step alone.
        capabilities.fallbacks |= self._guesses - {ParameterFallback.SMALLER_CAP}
        if asked > 1 and len(answer.choices) == 1 and answer.choices[0]:
            capabilities.fallbacks.add(ParameterFallback.NO_N)

    def _charge(self, reported: Usage, bound: Usage) -> bool:
        """Charge for a reply, and return whether its own figure could be believed."""
        charged = self._reservation.believable(reported, bound)
        self._reservation.charge(charged)
        if charged != reported:
            self._session.report_implausible(self._model, reported, charged)
        return charged == reported

    def _learn_from(self, answer: Answer) -> None:
        capabilities, usage, choices = self._capabilities, answer.usage, len(answer.choices)
        if choices > 1:
            capabilities.bills_n_once = 0 < usage.input_tokens <= self._input_bound
        # An old excess fades, so that one odd reply does not swell every later reservation.
        old = capabilities.excess
        capabilities.excess = Usage(
            max(old.input_tokens * 9 // 10, ceil(usage.input_tokens / choices) - self._input_bound),
            max(old.output_tokens * 9 // 10, ceil(usage.output_tokens / choices) - self._cap),
        )

    def _fall_back(self, refusal: Refusal, sent: Json, tried: set[ParameterFallback]) -> Skip | None:
        found = self._outgoing.remedy(sent, refusal.complaint, tried)
        if found is None:
            advice = (
                "Check that the URL is the API's base URL, and that the endpoint serves this model and API."
            )
            self._session.warn(self._model, Skip.REFUSED, refusal.summary, advice)
            return Skip.REFUSED
        fallback, sure = found
        (self._capabilities.fallbacks if sure else self._guesses).add(fallback)
        return None
