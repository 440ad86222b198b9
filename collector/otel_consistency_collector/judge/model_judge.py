"""One model at one endpoint, as a judge: it is examined once, and then asked."""

import asyncio
import logging
from collections import OrderedDict
from functools import partial
from time import monotonic

from .. import providers
from ..budget import Budget
from ..model import UNKNOWN_UPSTREAM, Api, Request, Skip
from ..model.ids import printable
from ..replay import Endpoint, Replayed, Replayer, Wait, WaitCause
from ..replay.retry import JUDGE_CALL
from ..store.tables.exams import ExamResult, Grade
from .exam import VERSION, Sitting
from .exam_results import ExamResults
from .outcome import NotJudgedError, Outcome
from .prompt import INSTRUCTIONS, Labels, Prompt

_REMEMBERED = 2_000  # Groupings. An agent that is asked the same often answers the same.
_REST_SECONDS = 30  # After a failure, so that a judge that is down doesn't slow every step.
_OUTPUT_TOKENS = 700  # A replay's cap is three times this, which leaves a model room to think first.
_NO_REPLY = "It was empty, or reached the token limit first: choose a judge_model that thinks less."
_log = logging.getLogger(__name__)


def url_of(endpoint_url: str) -> str:
    """Return the URL under which an exam result is kept."""
    return endpoint_url.partition("?")[0]


class ModelJudge:
    """Its calls go the way of replays, with the endpoint's limiter, the replay mark and a reservation."""

    def __init__(self, *, replayer: Replayer, endpoint: Endpoint, model: str, results: ExamResults) -> None:
        self.endpoint, self.name = endpoint, printable(model)
        self.api: Api = endpoint.api  # One in which the model is known to answer, once a step shows it.
        self.upstream = UNKNOWN_UPSTREAM  # That step's, which may name a deployment.
        self._replayer, self._model, self._results = replayer, model, results
        self._url = url_of(endpoint.settings.url)
        self._known: OrderedDict[tuple[float, str], Labels] = OrderedDict()
        self._sitting, self._examining = Sitting(), asyncio.Lock()
        self._wants_bare_request = False
        self._rest: tuple[float, Outcome] = (0, Outcome.UNAVAILABLE)

    async def groups(self, prompt: Prompt, budget: Budget) -> Labels:
        """Return each answer's group. Raise NotJudgedError."""
        result = await self.exam_result(budget)
        if result is None or result.grade != Grade.PASSED:
            raise NotJudgedError(Outcome.UNQUALIFIED)
        key = result.at, prompt.digest
        if key not in self._known:
            self._known[key] = await self._ask(prompt, budget)
            if len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
        return self._known[key]

    async def exam_result(self, budget: Budget) -> ExamResult | None:
        """Examine the model unless it has a result. None while another replica does. Raise NotJudgedError."""
        async with self._examining:
            result = await self.kept_result()
            if result and result.grade != Grade.UNFINISHED:
                return result
            self._check_rest()
            return await self.examine(budget) if await self._results.claim(self._url, self.name) else None

    async def kept_result(self) -> ExamResult | None:
        return await self._results.get(self._url, self.name)

    async def examine(self, budget: Budget) -> ExamResult:
        """Examine the model now, and keep the result. Raise NotJudgedError if the exam is stopped."""
        sitting = self._sitting
        try:
            await sitting.finish(partial(self._ask, budget=budget))
        except NotJudgedError as error:
            self._begin_rest(error)
            await self._keep(Grade.UNFINISHED, str(error))
            raise
        self._sitting = Sitting()
        grade = Grade.PASSED if sitting.passed else Grade.FAILED
        level = logging.INFO if sitting.passed else logging.WARNING
        _log.log(level, "%s at endpoint %s %s the judge's exam.", self.name, self.endpoint.name, grade)
        return await self._keep(grade, "; ".join(sitting.mistakes))

    async def _keep(self, grade: Grade, note: str) -> ExamResult:
        result = ExamResult(
            url=self._url,
            model=self.name,
            endpoint=self.endpoint.name,
            version=VERSION,
            grade=grade.value,
            note=note,
        )
        await self._results.put(result)
        return result

    async def _ask(self, prompt: Prompt, budget: Budget) -> Labels:
        self._check_rest()
        was_bare = self._wants_bare_request
        reply = await self._send(self._request(prompt, bare=was_bare), budget)
        if reply is Skip.REFUSED and not was_bare:
            reply = await self._send(self._request(prompt, bare=True), budget)
            self._wants_bare_request |= isinstance(reply, Replayed)
        if isinstance(reply, Replayed):
            return prompt.read(reply.candidates[0].text)
        error = _error_for(reply)
        if error.outcome is Outcome.UNAVAILABLE:
            self._begin_rest(error)
        raise error

    def _request(self, prompt: Prompt, *, bare: bool) -> Request:
        """A bare request suits models that refuse a temperature or a system prompt.

        Neither form has a JSON schema, which many endpoints refuse, and some in ways that name no cause.
        """
        request = partial(providers.plain_request, self.api, self._model, upstream=self.upstream)
        if bare:
            return request(f"{INSTRUCTIONS}\n\n{prompt.text}")
        temperature = None if providers.is_reasoning_model(self._model) else 0
        return request(prompt.text, system=INSTRUCTIONS, temperature=temperature)

    async def _send(self, request: Request, budget: Budget) -> Replayed | Skip | Wait:
        return await self._replayer.replay(
            self.endpoint, request, k=1, budget=budget, output_tokens=_OUTPUT_TOKENS, retry=JUDGE_CALL
        )

    def _check_rest(self) -> None:
        until, outcome = self._rest
        if monotonic() < until:
            raise NotJudgedError(outcome)

    def _begin_rest(self, error: NotJudgedError) -> None:
        if monotonic() >= self._rest[0]:
            self._rest = monotonic() + _REST_SECONDS, error.outcome
            message = "%s at endpoint %s judges nothing for %d s: %s"
            _log.warning(message, self.name, self.endpoint.name, _REST_SECONDS, error)


def _error_for(reply: Skip | Wait) -> NotJudgedError:
    match reply:
        case Skip.TOO_COSTLY | Wait(cause=WaitCause.BUDGET):
            return NotJudgedError(Outcome.BUDGET, "Raise it.")
        case Wait(cause=cause):
            return NotJudgedError(Outcome.UNAVAILABLE, cause.advice)
        case Skip.TOO_FEW_CANDIDATES:
            return NotJudgedError(Outcome.UNREADABLE, _NO_REPLY)
        case Skip.CACHED:
            return NotJudgedError(Outcome.UNAVAILABLE, Skip.CACHED.advice)
    return NotJudgedError(Outcome.REFUSED, "Check that it serves this model.")
