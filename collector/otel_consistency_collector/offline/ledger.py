"""A command's budget, which also keeps count of what each model cost."""

import math
from collections import defaultdict

from ..model import Usage
from ..replay import MemoryBudget


class Ledger(MemoryBudget):
    def __init__(self, token_limit: int | None) -> None:
        super().__init__(math.inf if token_limit is None else token_limit)
        self.by_model: dict[str, Usage] = defaultdict(Usage)

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        if used.total:
            self.by_model[model] += used
        await super().settle(reserved, used, model)
