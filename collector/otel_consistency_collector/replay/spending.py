"""One replay's dealings with the budget: what it reserves before sending, and what each reply is charged."""

from dataclasses import replace
from math import ceil

from .. import providers
from ..budget import Budget, Reservation
from ..model import Request, Skip, Usage
from .cost import cost_of
from .prompt_size import input_bound
from .reply import Answer
from .session import EndpointSession


class Spending:
    def __init__(
        self, session: EndpointSession, request: Request, budget: Budget, *, k: int, cap: int
    ) -> None:
        self.cap = cap  # On each choice's output.
        self._recorded_cap = providers.output_cap(request)
        self.prompt = input_bound(request)
        self._session, self._budget, self._k, self._model = session, budget, k, request.model
        self._capabilities = session.capabilities(self._model)
        self._reservation = Reservation(budget, self._model)
        marks = providers.SPECS[request.api].cache_marks(request.body)
        self._caches_an_hour = any(mark.get("ttl") == "1h" for mark in marks)
        # What a picture or held history took beyond its estimate says nothing of other steps.
        self._is_plain_text = not (providers.attachments(request) or providers.names_held_input(request))
        self._is_measured = False  # A reply has counted this prompt.
        self._caps_in_turn = 2  # Outputs are mostly far below their cap, so this seldom needs to be renewed.

    @property
    def spent(self) -> Usage:
        return self._reservation.spent

    async def refusal(self, *, uses_n: bool) -> Skip | None:
        """Say why the budget can never pay for this replay, if so."""
        refusal = await self._budget.refusal(self._model, self._options(self._k, uses_n)[-1])
        if refusal is Skip.TOO_COSTLY and self._caps_in_turn > 1:
            self._caps_in_turn = 1
            return await self.refusal(uses_n=uses_n)
        if refusal is Skip.NO_PRICE:
            self._session.warn(self._model, refusal, "its steps are skipped", refusal.advice)
        return refusal

    async def raise_cap(self, cap: int) -> bool:
        """Raise the cap, unless it is that high already or the budget could never pay for it."""
        before, self.cap = self.cap, max(min(cap, self._recorded_cap or cap), self.cap)
        if self.cap > before and await self._budget.refusal(self._model, self._options(self._k, False)[-1]):
            self.cap = before
        return self.cap > before

    async def cover(self, choices: int, *, uses_n: bool) -> int:
        """Reserve for these choices, and return how many may be asked for now: all, one or none."""
        reservation, options = self._reservation, self._options(choices, uses_n)
        if not (reservation.covers(self.most(1, 1)) or await reservation.cover(*options)):
            return 0
        return choices if reservation.covers(options[0]) else 1

    async def settle(self) -> None:
        await self._reservation.settle()

    def most(self, prompts: int, choices: int) -> Usage:
        """Return the most that this many prompts and choices can take."""
        excess = self._capabilities.excess
        limit = self._budget.most_per_replay(self._model, excess) / self._k if excess.total else 0
        # An excess that no reservation could cover would stop all replays, and so never be unlearned.
        added = 0 if self._is_measured else int(min(excess.input_tokens, limit))
        tokens = self.prompt.first + (prompts - 1) * self.prompt.later + prompts * added
        output = self.cap + int(min(excess.output_tokens, limit))
        return Usage(
            tokens, choices * output, hour_cache_write_tokens=tokens * self._caches_an_hour, requests=prompts
        )

    def charge(self, reported: Usage, bound: Usage) -> bool:
        """Charge for a request, and return whether the reported figure could be believed."""
        charged = self._reservation.believable(reported, bound)
        self._reservation.charge(charged)
        if charged != reported:
            self._session.report_implausible(self._model, reported, charged)
        return charged == reported

    def charge_answer(self, answer: Answer, asked: int, *, is_cache_hit: bool) -> Usage:
        """Charge for a reply to a request for `asked` choices, and return what it is taken to have used."""
        first = self.prompt.first
        usage = answer.usage if is_cache_hit else cost_of(answer, first, self.cap)
        if self.charge(usage, Usage(asked * first, asked * self.cap, requests=asked)):
            self._learn_from(answer, usage)
        return usage

    def _learn_from(self, answer: Answer, charged: Usage) -> None:
        capabilities, usage, choices = self._capabilities, answer.usage, len(answer.choices)
        if choices > 1:
            capabilities.bills_n_once = 0 < usage.input_tokens <= self.prompt.first
        # An old excess fades, so that one odd reply does not swell every later reservation.
        old, added = capabilities.excess, ceil(usage.input_tokens / choices) - self.prompt.first
        if not self._is_measured:
            capabilities.excess = old = replace(
                old, input_tokens=max(old.input_tokens * 9 // 10, added * self._is_plain_text)
            )
        overrun = ceil(usage.output_tokens / choices) - self.cap
        capabilities.excess = replace(old, output_tokens=max(old.output_tokens * 9 // 10, overrun))
        # The requests that follow have the same prompt.
        tokens = charged.input_tokens if capabilities.bills_n_once else ceil(charged.input_tokens / choices)
        tokens = max(tokens, self.prompt.later)
        self.prompt, self._is_measured = self.prompt._replace(first=tokens, later=tokens), True

    def _options(self, choices: int, uses_n: bool) -> list[Usage]:
        """List what to reserve: enough to send for all choices at once, else enough for one at a time."""
        at_once = self.most(1 if uses_n and self._capabilities.bills_n_once else choices, choices)
        in_turn = self.most(choices, choices)
        unheld = max(0, choices - self._caps_in_turn) * self.cap
        in_turn = replace(in_turn, output_tokens=in_turn.output_tokens - unheld)
        # Giving up `n` costs k prompts, which is worth it only to avoid a long wait.
        is_worth_it = not uses_n or at_once.total > self._budget.capacity / 10
        return [at_once, in_turn] if is_worth_it and in_turn.total < at_once.total else [at_once]
