"""Sends a watch's canaries, in the cheapest form that its model answers."""

import logging
from functools import cached_property
from typing import NamedTuple

from .. import providers
from ..estimate.change import PASSES_A_DAY
from ..model import Api, Request, Skip, Upstream
from ..providers.logprobs import TOP, Logprobs
from ..replay import Replayed, Wait, WaitCause
from ..store.tables.canaries import CanaryHistory, Reply
from ..store.tables.probes import Watch
from .canaries import Canaries, Move
from .watch_replayer import WatchReplayer, each_of

_log = logging.getLogger(__name__)

# Each has many fair answers, so its first tokens are near-ties that any change of weights disturbs.
# Stored replies are matched to these by position: a change needs a migration that drops them.
PROMPTS = (
    "Name a colour.",
    "Invent a name for a small boat.",
    "Pick a number between 1 and 1000.",
    "Name an unusual animal.",
    "Write the first words of a story.",
    "Suggest a name for a bakery.",
    "Give me one rare English word.",
    "Name a town worth visiting.",
    "Describe rain in three words.",
    "Make up a title for a song.",
    "Name something to cook tonight.",
    "Think of a name for a robot.",
)
FEWEST = 6

_SHARE = 0.25  # Of a watch's tokens. Costly canaries are fewer, down to FEWEST.
_CAP = 16  # Tokens. Responses takes no less.
_CHARACTERS = 40  # Of a reply. Later ones part by chance.
_TOKENS = 8  # Of a reply, whose log probabilities are kept.
_FLOOR = -20.0  # Below this, servers give figures such as -9999.


class _Form(NamedTuple):
    temperature: float | None
    max_tokens: int | None  # None leaves it to the replayer, which gives a model room to think.
    logprobs: bool


_FORMS = (_Form(0, _CAP, True), _Form(0, _CAP, False), _Form(0, None, False), _Form(None, None, False))
_FAULTS = (WaitCause.SERVER_ERROR, WaitCause.GARBAGE)


class CanaryRequests:
    """Serves one pass."""

    def __init__(self, watch: Watch, history: CanaryHistory, replayer: WatchReplayer) -> None:
        self.answered = False
        self._watch, self._history, self._replayer = watch, history, replayer
        self._spent = self._replies = 0
        self._refused: set[int] = set()

    @property
    def tokens_per_pass(self) -> int:
        return round(self._history.count * self._spent / max(self._replies, 1))

    async def run(self, *, allowance: float) -> Move | None:
        """`allowance` is the watch's tokens for a pass."""
        history, first = self._history, None
        if history.form is None:
            if (first := await self._find_form()) is None:
                return None
            affordable = int(_SHARE * allowance / max(self._spent, 1))
            history.count = min(len(PROMPTS), max(FEWEST, affordable))
        canaries = Canaries(history, self._replayer.began)
        if first:
            canaries.add(0, first)

        async def ask(canary: int) -> None:
            canaries.add(canary, self._read(await self._send(canary, history.form or 0), canary))

        while wanted := canaries.wanted():
            await each_of(wanted, ask)
        self.answered = canaries.answered
        if len(self._refused) == history.count and history.passes:
            # A model that no longer takes these requests is another model.
            move = Move(history.passes[-1].at, self._replayer.began)
            history.form, history.passes, history.settled = None, [], 0
            return move
        return canaries.conclude()

    async def _find_form(self) -> Reply | None:
        history, watch = self._history, self._watch
        if history.rest:
            history.rest -= 1
            return None
        history.api, history.upstream = watch.api, watch.upstream
        forms = range(len(_FORMS))[-1 if providers.is_reasoning_model(watch.model) else 0 :]
        for form in forms:
            if _FORMS[form].logprobs and not self._logprobs:
                continue
            result = await self._send(0, form)
            if reply := self._read(result, 0):
                history.form, history.failures = form, 0
                return reply
            if _is_refusal(result):
                continue
            if not (isinstance(result, Wait) and result.cause in _FAULTS):
                return None
            # Some servers fail on a field or a prompt that they don't know. Each failure pauses scoring too.
            if not _FORMS[form].logprobs:
                break
        history.rest, history.failures = (
            min(2**history.failures - 1, PASSES_A_DAY),
            min(history.failures + 1, 9),
        )
        if history.failures == 1:
            _log.warning("%r answers no canary, so only probes can show that it changes.", watch.model[:80])
        return None

    def _request(self, canary: int, form: _Form) -> Request:
        request = providers.plain_request(
            Api(self._history.api),
            self._watch.model,
            PROMPTS[canary],
            temperature=form.temperature,
            max_tokens=form.max_tokens,
            upstream=Upstream.from_text(self._history.upstream),
        )
        return self._replayer.adapt(request)

    @cached_property
    def _logprobs(self) -> Logprobs | None:
        return providers.SPECS[self._request(0, _FORMS[0]).api].logprobs

    async def _send(self, canary: int, form: int) -> Replayed | Skip | Wait:
        request = self._request(canary, _FORMS[form])
        if _FORMS[form].logprobs and self._logprobs:
            request = request.with_body(self._logprobs.ask(request.body))
        # A model that thinks at length for the agent may do so here.
        longest = self._history.output_tokens or self._watch.output_tokens
        return await self._replayer.replay(
            self._watch.service, request, k=1, output_tokens=longest, is_trial=True
        )

    def _read(self, result: Replayed | Skip | Wait, canary: int) -> Reply | None:
        if _is_refusal(result):
            self._refused.add(canary)
            return None
        if not isinstance(result, Replayed):
            return None
        self._refused.discard(canary)
        self._spent, self._replies = self._spent + result.usage.total, self._replies + 1
        self._history.output_tokens = max(self._history.output_tokens, result.usage.output_tokens)
        logprobs, said = {}, ""
        for token in self._logprobs.read(result.last_reply)[:_TOKENS] if self._logprobs else ():
            for text, logprob in sorted(token.logprobs.items(), key=lambda item: -item[1])[: TOP + 1]:
                logprobs[f"{said}|{text[:_CHARACTERS]}"] = round(max(logprob, _FLOOR), 4)
            said += token.text[:_CHARACTERS]
        return Reply(_text(result), logprobs)


def _text(replayed: Replayed) -> str:
    decision = replayed.candidates[0]
    calls = "".join(call.name + call.arguments for call in decision.tool_calls)
    return (calls or decision.text).strip()[:_CHARACTERS]


def _is_refusal(result: Replayed | Skip | Wait) -> bool:
    """A model that thinks first says nothing within a small cap."""
    if isinstance(result, Replayed):
        return not _text(result)
    return isinstance(result, Skip) and result not in (
        Skip.BUDGET,
        Skip.TOO_COSTLY,
        Skip.NO_PRICE,
        Skip.CACHED,
    )
