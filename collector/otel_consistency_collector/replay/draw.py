"""Draws one step's candidates: one request first, then the rest at once, until there are k."""

import asyncio
from contextlib import nullcontext, suppress
from time import monotonic

from ..budget import Budget
from ..model import Decision, Skip
from ..providers.shapes import json_bytes
from . import refusals
from .outgoing import Outgoing, ParameterFallback, Sent, may_use_n
from .prompt_cache import SHORTEST_MARKED
from .prompt_size import expected_input
from .refusals import Scope
from .reply import Answer, EndpointFailure, Outcome, Refusal
from .results import Replayed, Wait, WaitCause
from .retry import FIRST_REQUEST, LATER_REQUEST, NO_RETRY, RATE_LIMITED_LATER_REQUEST, RetryPolicy
from .session import EndpointSession
from .spending import Spending

BUDGET_WAIT = Wait(5, WaitCause.BUDGET)
_RETRY_SECONDS = 0.1
_HEAD_START_SECONDS = 0.1
_BILLED_AFTER_SECONDS = 2.0  # A reply that is lost sooner never reached a model.
_SLOW_SECONDS = 30  # A reply that is lost later may have been too long to wait for.
_LEAST_SLOW_CAP = 1_000  # A shorter reply is never that.
_CAP_GROWTH = 4
_MOST_GROWTHS = 2


class Draw:
    """One replay of one step."""

    def __init__(
        self,
        session: EndpointSession,
        outgoing: Outgoing,
        budget: Budget,
        *,
        k: int,
        cap: int,
        independent: bool,
    ) -> None:
        request = outgoing.request
        self._session, self._outgoing, self._k, self._model = session, outgoing, k, request.model
        self._capabilities = session.capabilities(self._model)
        self._spending = Spending(session, request, budget, k=k, cap=cap)
        self._may_use_n = not independent and may_use_n(request, outgoing.mode)
        content = json_bytes(outgoing.write(1, 1, set()).body)
        self._request_key = hash(content)
        self._is_worth_caching = k > 1 and expected_input(request, len(content)) >= SHORTEST_MARKED
        self._caches = False  # The first request asked for the prompt to be kept, and so the others do.
        self._guesses: dict[ParameterFallback, Scope] = {}
        self._answers: list[Answer] = []
        self._candidates: list[Decision] = []
        self._missing = k  # Choices still to come.
        self._cut_by_us = 0  # Choices that our cap ended, since it last grew.
        self._growths = 0
        self._cached = False

    async def run(self) -> Replayed | Skip | Wait:
        if refusal := await self._spending.refusal(uses_n=self._uses_n):
            return refusal
        if (pause := self._session.limiter.pause) and pause.seconds > FIRST_REQUEST.longest_pause:
            return pause
        await self._session.client()
        if self._outgoing.capped_by_us:
            await self._spending.raise_cap(self._capabilities.needed_cap)
        is_hurried = self._is_worth_caching and not self._uses_n and not self._outgoing.flex
        async with self._session.limiter.few_steps if is_hurried else nullcontext():
            try:
                obstacle = await self._collect()
                if not obstacle and 0 < len(self._candidates) < self._k:
                    # One more try for the choices that were no decisions.
                    self._missing = self._k - len(self._candidates)
                    await self._collect()
            finally:
                await self._spending.settle()
        return self._result(obstacle)

    @property
    def _fallbacks(self) -> set[ParameterFallback]:
        is_slow = self._capabilities.is_slow and self._spending.cap >= _LEAST_SLOW_CAP
        return {*self._capabilities.fallbacks, *self._guesses, *[ParameterFallback.STREAM] * is_slow}

    @property
    def _uses_n(self) -> bool:
        return self._may_use_n and not self._answers and ParameterFallback.NO_N not in self._fallbacks

    def _result(self, obstacle: Skip | Wait | None) -> Replayed | Skip | Wait:
        if self._cached or self._capabilities.cache_detector.are_copies(self._answers):
            self._session.warn(self._model, Skip.CACHED, "a cache hit", Skip.CACHED.advice)
            return Skip.CACHED
        if len(self._candidates) < min(self._k, 2):
            return obstacle or Skip.TOO_FEW_CANDIDATES
        # A malformed call may come as an error, which names no model.
        last = next((answer for answer in reversed(self._answers) if answer.served_model), self._answers[-1])
        return Replayed(
            tuple(self._candidates[: self._k]),
            self._spending.spent,
            last.served_model,
            last.fingerprint,
            last.body,
        )

    async def _collect(self) -> Skip | Wait | None:
        """Send rounds of requests until no choice is missing, or say what stopped them."""
        failures = 0
        while (missing := self._missing) > 0 and not self._cached:
            if not (covered := await self._spending.cover(missing, uses_n=self._uses_n)):
                return BUDGET_WAIT
            outcomes = await self._round(covered)
            if final := next((outcome for outcome in outcomes if isinstance(outcome, Skip | Wait)), None):
                return final
            if failure := next(
                (outcome for outcome in outcomes if isinstance(outcome, EndpointFailure)), None
            ):
                failures = 1 if self._missing < missing else failures + 1
                if not self._policy(failure).allows(Wait(0, failure.cause), failures=failures):
                    return self._wait_after(failure)
                await asyncio.sleep(_RETRY_SECONDS * failures)
            await self._make_room()
        return None

    async def _make_room(self) -> None:
        """Draw again what our cap ended. That favours short replies, so later steps start with the room."""
        if self._cut_by_us and self._growths < _MOST_GROWTHS:
            self._growths += 1
            if await self._spending.raise_cap(self._spending.cap * _CAP_GROWTH):
                self._capabilities.needs_cap(self._spending.cap)
                self._missing, self._cut_by_us = self._missing + self._cut_by_us, 0

    def _policy(self, failure: EndpointFailure) -> RetryPolicy:
        if self._candidates:
            return RATE_LIMITED_LATER_REQUEST if failure.cause is WaitCause.RATE_LIMIT else LATER_REQUEST
        # A failure that costs tokens is not repeated.
        return NO_RETRY if self._spending.spent.total else FIRST_REQUEST

    def _wait_after(self, failure: EndpointFailure) -> Wait:
        # The fault may be this step's own, so other steps get the first try after the pause.
        pause = self._session.limiter.pause
        return Wait((pause.seconds if pause else 0) + 1, failure.cause, tried=True)

    async def _round(self, choices: int) -> list[EndpointFailure | Skip | Wait | None]:
        if not self._answers:  # Alone, to warm the prompt cache and to learn what the endpoint accepts.
            return [await self._first(choices if self._may_use_n else 1)]
        async with asyncio.TaskGroup() as group:
            requests = [group.create_task(self._request(1)) for _ in range(choices)]
        return [request.result() for request in requests]

    async def _first(self, choices: int) -> EndpointFailure | Skip | Wait | None:
        # Refusals come quickly. A short head start for a model's first request spares the others theirs.
        capabilities = self._capabilities
        if capabilities.first_reply is None:
            capabilities.first_reply = asyncio.Event()
        elif not capabilities.first_reply.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(capabilities.first_reply.wait(), _HEAD_START_SECONDS)
        opening = capabilities.prompt_cache.opening(self._outgoing.request)
        try:
            async with opening if self._is_worth_caching else nullcontext():
                return await self._request(choices)
        finally:
            capabilities.first_reply.set()

    async def _request(self, choices: int) -> EndpointFailure | Skip | Wait | None:
        """Send one request. None means progress: an answer, or a fallback to try."""
        policy, outgoing = LATER_REQUEST if self._candidates else FIRST_REQUEST, self._outgoing
        is_flex = outgoing.flex and ParameterFallback.NO_FLEX not in self._fallbacks
        async with self._session.limiter.admit(policy.longest_pause, flex=is_flex) as wait:
            if wait:
                return wait
            fallbacks = self._fallbacks
            if not self._answers:
                self._caches = self._is_worth_caching and (choices == 1 or not self._uses_n)
            sent = outgoing.write(choices, self._spending.cap, fallbacks, cache=self._caches)
            outcome = await self._pay_for(sent)
        if isinstance(outcome, Answer):
            self._take(outcome, sent)
            return None
        self._session.report(outcome, self._model)
        if isinstance(outcome, Refusal):
            return self._fall_back(outcome, sent, fallbacks)
        return outcome if outcome.cause.is_transient else self._wait_after(outcome)

    async def _pay_for(self, sent: Sent) -> Outcome:
        worst, started = self._spending.most(1, sent.choices), monotonic()
        try:
            outcome = await self._session.post(self._outgoing.request, sent)
        except BaseException:  # Cancelled in flight. The provider carries on, and bills.
            self._spending.charge(worst, worst)
            raise
        if isinstance(outcome, EndpointFailure):
            waited, timeout = monotonic() - started, self._session.endpoint.timeout
            is_billed = outcome.lost and waited >= min(_BILLED_AFTER_SECONDS, timeout)
            self._spending.charge(worst if is_billed and not outcome.usage.total else outcome.usage, worst)
            self._capabilities.is_slow |= outcome.lost and waited >= min(_SLOW_SECONDS, timeout)
        return outcome

    def _take(self, answer: Answer, sent: Sent) -> None:
        capabilities = self._capabilities
        hit = capabilities.cache_detector.is_hit(answer, self._request_key)
        self._session.report(answer, self._model, cached=hit)
        used = self._spending.charge_answer(answer, sent.choices, is_cache_hit=hit)
        if answer.is_error and sent.choices > 1:  # It hides the good choices, and how many were bad.
            capabilities.fallbacks.add(ParameterFallback.NO_N)
            return
        capabilities.prompt_cache.learn(answer.usage, is_repeat=bool(self._answers))
        capabilities.replied_in(used.output_tokens // len(answer.choices))
        self._cached |= hit
        self._answers.append(answer)
        self._missing -= len(answer.choices)
        for choice in answer.choices:
            # Production had no such cap, so a reply that ours ended is not what the agent would have got.
            if choice is None:
                ended_by_cap = answer.usage.output_tokens >= sent.cap
            else:
                ended_by_cap = choice.cut_off or (choice.is_malformed and used.output_tokens >= sent.cap)
            if ended_by_cap and self._outgoing.capped_by_us:
                self._cut_by_us += 1
            elif choice:
                self._candidates.append(choice)
        capabilities.fallbacks |= {each for each, scope in self._guesses.items() if scope is not Scope.STEP}
        if sent.choices > 1 and len(answer.choices) == 1 and answer.choices[0]:
            capabilities.fallbacks.add(ParameterFallback.NO_N)
        if sent.is_marked and capabilities.prompt_cache.is_wasteful:
            capabilities.fallbacks.add(ParameterFallback.NO_CACHE_MARKS)
            advice = "Replays no longer ask for it. Have the gateway send them all to one workspace."
            self._session.warn(self._model, "prompt cache", "it is written and never read", advice)

    def _fall_back(self, refusal: Refusal, sent: Sent, tried: set[ParameterFallback]) -> Skip | None:
        if cap := refusals.smaller_cap(self._outgoing, sent, refusal):
            self._spending.cap, self._growths = cap, _MOST_GROWTHS
            return None
        if found := refusals.remedy(self._outgoing, sent, refusal, tried):
            self._guesses[found.fallback] = found.scope
            if found.scope is Scope.MODEL:
                self._capabilities.fallbacks.add(found.fallback)
            return None
        skip = refusals.reason(self._outgoing.request, refusal)
        self._capabilities.last_refusal = refusal.summary
        if self._outgoing.is_trial:
            return skip
        advice = "Check that the URL is the API's base URL, and that the endpoint serves this model and API."
        self._session.warn(
            self._model, skip, refusal.summary, advice if skip is Skip.REFUSED else skip.advice
        )
        return skip
