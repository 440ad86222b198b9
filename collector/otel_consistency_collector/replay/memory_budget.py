"""The budget of a command that runs once."""

import asyncio

from ..model import Usage


class MemoryBudget:
    """A fixed number of tokens, which may be infinite. Whoever reserves settles before reserving again."""

    def __init__(self, tokens: float) -> None:
        self.capacity = tokens
        self.spent = Usage()
        self._reserved = 0
        self._settled = asyncio.Event()

    async def reserve(self, tokens: int) -> bool:
        # Most of a reservation comes back, so waiting for the others beats a false "used up".
        while tokens <= self.capacity - self.spent.total:
            if tokens <= self.capacity - self.spent.total - self._reserved:
                self._reserved += tokens
                return True
            self._settled.clear()
            await self._settled.wait()
        return False

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        self._reserved -= reserved
        self.spent += used
        self._settled.set()
