"""The tokens that one replay has reserved."""

from ..model import Usage
from .budget import Bucket, Hold

_IMPOSSIBLE_TOKENS = 20_000_000  # No request to any model takes as many.
_OVERRUN = 4  # Times our own bound. A gateway may add a prompt, or a model ignore its cap.


class Reservation:
    """Covers a replay's requests before they are sent, and is then charged with what they used."""

    def __init__(self, budget: Bucket, model: str) -> None:
        self.spent = Usage()
        self._budget = budget
        self._model = model
        self._hold: Hold | None = None
        self._unsettled = Usage()
        self._bounds = 0  # The sum of those of the replies so far.

    def believable(self, reported: Usage, bound: Usage) -> Usage:
        """Return what to charge for a reply: what it reports, unless that is far past our `bound` for it.

        One wrong figure would otherwise leave the budget in debt for years.
        """
        self._bounds += bound.total
        if reported.total <= bound.total:
            return reported
        if reported.total > _IMPOSSIBLE_TOKENS:
            return bound
        most = self._budget.most_per_replay(self._model, reported)
        room = max(most, _OVERRUN * self._bounds) - self.spent.total
        if reported.total <= room:
            return reported
        return Usage(max(int(room) - bound.output_tokens, bound.input_tokens), bound.output_tokens)

    def charge(self, usage: Usage) -> None:
        self.spent += usage
        self._unsettled += usage

    def covers(self, usage: Usage) -> bool:
        """Whether `usage` more is reserved. Input and output count apart, since their prices differ."""
        needed, held = self._unsettled + usage, self._hold.usage if self._hold else Usage()
        return needed.input_tokens <= held.input_tokens and needed.output_tokens <= held.output_tokens

    async def cover(self, *options: Usage) -> bool:
        """Reserve the first of these that the budget has, the largest first. No request may be in flight."""
        if self.covers(options[0]):
            return True
        await self.settle()
        if not await self._budget.refusal(self._model, options[-1]):
            self._hold = await self._budget.reserve(self._model, *options)
        return self._hold is not None

    async def settle(self) -> None:
        """Give back what was reserved and not used."""
        hold, used = self._hold, self._unsettled
        self._hold, self._unsettled = None, Usage()
        if hold:
            await self._budget.settle(hold, used)
