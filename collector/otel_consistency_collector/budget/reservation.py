"""The tokens that one replay has reserved."""

from ..model import Usage
from .budget import Bucket


class Reservation:
    """Covers a replay's requests before they are sent, and is then charged with what they used."""

    def __init__(self, budget: Bucket, model: str) -> None:
        self.spent = Usage()
        self._budget = budget
        self._model = model
        self._reserved = 0
        self._unsettled = Usage()

    def charge(self, usage: Usage) -> None:
        self.spent += usage
        self._unsettled += usage

    async def cover(self, tokens: int) -> bool:
        """Make sure that `tokens` more are reserved. No request may be in flight."""
        if self._unsettled.total + tokens <= self._reserved:
            return True
        await self.settle()
        if tokens <= self._budget.capacity and await self._budget.reserve(tokens):
            self._reserved = tokens
        return bool(self._reserved)

    async def settle(self) -> None:
        """Give back what was reserved and not used."""
        reserved, used = self._reserved, self._unsettled
        self._reserved, self._unsettled = 0, Usage()
        if reserved:
            await self._budget.settle(reserved, used, self._model)
