"""Drawing one step's candidates: one request first, then the rest at once, until there are k."""

import asyncio
from contextlib import suppress
from math import ceil
from time import monotonic

from ..model import Budget, Decision, Json, Skip, Usage
from ..providers.shapes import json_bytes
from .cost import Reservation, cost_of, input_bound
from .limiter import SPORADIC
from .outgoing import Outgoing, ParameterFallback, may_use_n
from .reply import Answer, EndpointFailure, Outcome, Refusal
from .results import Replayed, Wait, WaitCause
from .session import EndpointSession

BUDGET_WAIT = Wait(5, WaitCause.BUDGET)
# How many rounds may fail in a row, and how many seconds of pause are sat out. Paid work gets more.
_SETBACKS, _SETBACKS_ONCE_PAID, _RATE_LIMITS_ONCE_PAID = 3, 4, 10
_PATIENCE, _PATIENCE_ONCE_PAID = 1.0, 10.0
_RETRY_SECONDS = 0.1
_HEAD_START_SECONDS = 0.1
_BILLED_AFTER_SECONDS = 2.0  # A reply that is lost sooner never reached a model.
_CAP_GROWTH = 4


class Draw:
    def __init__(
        self, link: EndpointSession, outgoing: Outgoing, k: int, cap: int, independent: bool
    ) -> None:
        self._link, self._outgoing, self._k, self._cap = link, outgoing, k, cap
        self._model = outgoing.request.model
        self._habits = link.habits(self._model)
        self._may_use_n = not independent and may_use_n(outgoing.request, outgoing.mode)
        self._request_key = hash(json_bytes(outgoing.body(1, 1, set())))
        self._input_bound = input_bound(outgoing.request)
        self._guesses: set[ParameterFallback] = set()
        self._answers: list[Answer] = []
        self._candidates: list[Decision] = []
        self._owed = k  # Choices still to come.
        self._cut_by_us = False
        self._cached = False

    async def run(self, budget: Budget) -> Replayed | Skip | Wait:
        if self._most(self._k) > budget.capacity:
            return Skip.TOO_COSTLY
        if (pause := self._link.gate.pause) and pause.seconds > _PATIENCE:
            return pause
        await self._link.client()
        self._purse = Reservation(budget, self._model)
        try:
            setback = await self._collect()
            if not setback and len(self._candidates) < self._k and (self._candidates or self._cut_by_us):
                # One more try for the choices that were no decisions.
                self._owed = self._k - len(self._candidates)
                self._cap *= _CAP_GROWTH if self._cut_by_us else 1
                await self._collect()
        finally:
            await self._purse.settle()
        return self._result(setback)

    def _result(self, setback: Skip | Wait | None) -> Replayed | Skip | Wait:
        if self._cached or self._habits.freshness.are_copies(self._answers):
            self._link.warn(self._model, Skip.CACHED, "a cache hit", Skip.CACHED.advice)
            return Skip.CACHED
        if len(self._candidates) < min(self._k, 2):
            return setback or Skip.TOO_FEW_CANDIDATES
        last = self._answers[-1]
        return Replayed(
            tuple(self._candidates[: self._k]), self._purse.spent, last.served_model, last.fingerprint
        )

    def _most(self, choices: int) -> int:
        """As if each choice took a request of its own, since `n` may be ignored."""
        return choices * (self._input_bound + self._habits.excess + self._cap)

    async def _collect(self) -> Skip | Wait | None:
        """Send rounds of requests until nothing is owed, or say what stopped them."""
        setbacks = 0
        while (owed := self._owed) > 0 and not self._cached:
            if not await self._purse.cover(self._most(owed)):
                return BUDGET_WAIT
            outcomes = await self._round(owed)
            if final := next((outcome for outcome in outcomes if isinstance(outcome, Skip | Wait)), None):
                return final
            if trouble := next(
                (outcome for outcome in outcomes if isinstance(outcome, EndpointFailure)), None
            ):
                setbacks = 1 if self._owed < owed else setbacks + 1
                if setbacks >= self._tries_after(trouble):
                    return self._wait_after(trouble)
                await asyncio.sleep(_RETRY_SECONDS * setbacks)
        return None

    def _tries_after(self, trouble: EndpointFailure) -> int:
        if self._candidates:
            return _RATE_LIMITS_ONCE_PAID if trouble.cause is WaitCause.RATE_LIMIT else _SETBACKS_ONCE_PAID
        return 1 if self._purse.spent.total else _SETBACKS  # A failure that costs tokens is not repeated.

    def _wait_after(self, trouble: EndpointFailure) -> Wait:
        # The fault may be this step's own, so other steps get the first try after the pause.
        pause = self._link.gate.pause
        return Wait((pause.seconds if pause else 0) + 1, trouble.cause, tried=True)

    async def _round(self, owed: int) -> list[EndpointFailure | Skip | Wait | None]:
        if not self._answers:  # Alone, to warm the prompt cache and to learn what the endpoint accepts.
            return [await self._first(owed if self._may_use_n else 1)]
        async with asyncio.TaskGroup() as group:
            requests = [group.create_task(self._request(1)) for _ in range(owed)]
        return [request.result() for request in requests]

    async def _first(self, choices: int) -> EndpointFailure | Skip | Wait | None:
        # Refusals come quickly. A short head start for a model's first request spares the others theirs.
        habits = self._habits
        if habits.first_reply is None:
            habits.first_reply = asyncio.Event()
        elif not habits.first_reply.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(habits.first_reply.wait(), _HEAD_START_SECONDS)
        try:
            return await self._request(choices)
        finally:
            habits.first_reply.set()

    async def _request(self, choices: int) -> EndpointFailure | Skip | Wait | None:
        """None means that there was progress: an answer, or a concession to try."""
        async with self._link.gate.admit(_PATIENCE_ONCE_PAID if self._candidates else _PATIENCE) as wait:
            if wait:
                return wait
            concessions = self._habits.concessions | self._guesses
            body = self._outgoing.body(choices, self._cap, concessions)
            outcome = await self._pay_for(body)
        if isinstance(outcome, Answer):
            self._take(outcome, body.get("n", 1))
            return None
        self._link.report(outcome, self._model)
        if isinstance(outcome, Refusal):
            return self._concede(outcome, body, concessions)
        return outcome if outcome.cause in (*SPORADIC, WaitCause.RATE_LIMIT) else self._wait_after(outcome)

    async def _pay_for(self, body: Json) -> Outcome:
        worst = Usage(self._input_bound + self._habits.excess, self._cap * body.get("n", 1))
        started = monotonic()
        try:
            outcome = await self._link.post(self._outgoing.request, json_bytes(body))
        except BaseException:  # Cancelled in flight. The provider carries on, and bills.
            self._purse.charge(worst)
            raise
        if isinstance(outcome, EndpointFailure):
            slow = monotonic() - started >= min(_BILLED_AFTER_SECONDS, self._link.endpoint.timeout)
            self._purse.charge(worst if outcome.lost and slow and not outcome.usage.total else outcome.usage)
        return outcome

    def _take(self, answer: Answer, asked: int) -> None:
        habits = self._habits
        hit = habits.freshness.is_hit(answer, self._request_key)
        self._link.report(answer, self._model, cached=hit)
        self._purse.charge(answer.usage if hit else cost_of(answer, self._input_bound, self._cap))
        self._cached |= hit
        self._answers.append(answer)
        self._owed -= len(answer.choices)
        for choice in answer.choices:
            # Production had no such cap, so a reply that ours ended is not what the agent would have got.
            ended_by_cap = choice.cut_off if choice else answer.usage.output_tokens >= self._cap
            if ended_by_cap and self._outgoing.capped_by_us:
                self._cut_by_us = True
            elif choice:
                self._candidates.append(choice)
        # The size of a cap that fits depends on the prompt, so that guess holds for this step alone.
        habits.concessions |= self._guesses - {ParameterFallback.SMALLER_CAP}
        if asked > 1 and len(answer.choices) == 1 and answer.choices[0]:
            habits.concessions.add(ParameterFallback.NO_N)
        habits.excess = max(habits.excess, self._excess_of(answer))

    def _excess_of(self, answer: Answer) -> int:
        """For each choice, since that is how tokens are reserved."""
        usage, choices = answer.usage, len(answer.choices)
        parts = (usage.input_tokens, self._input_bound), (usage.output_tokens, self._cap)
        return sum(max(0, ceil(used / choices) - bound) for used, bound in parts)

    def _concede(self, refusal: Refusal, sent: Json, tried: set[ParameterFallback]) -> Skip | None:
        found = self._outgoing.remedy(sent, refusal.complaint, tried)
        if found is None:
            advice = (
                "Check that the URL is the API's base URL, and that the endpoint serves this model and API."
            )
            self._link.warn(self._model, Skip.REFUSED, refusal.summary, advice)
            return Skip.REFUSED
        concession, sure = found
        (self._habits.concessions if sure else self._guesses).add(concession)
        return None
