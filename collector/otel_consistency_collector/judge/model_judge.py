"""Puts pairs of texts to a judge model. A failure of any kind gives no ruling, and never an error."""

import asyncio
import hashlib
import logging
import time
from collections import OrderedDict
from collections.abc import Sequence
from itertools import combinations
from math import comb

from pydantic import SecretStr

from ..budget import Budget
from ..metrics import Meter
from ..model import Decision, Skip
from ..replay import Replayed, Replayer, Wait, WaitCause
from ..settings import ReplaySettings, Settings
from ..settings.replay import EndpointSettings
from .question import MAX_CHARACTERS, TextPair, question, ruling

_REMEMBERED = 20_000  # Rulings. A probe gives the same answers pass after pass.
_REST_SECONDS = 30  # After a failure, so that a judge that is down doesn't slow every step.
_OUT_OF_TOKENS = (WaitCause.BUDGET, Skip.TOO_COSTLY)  # No fault of the judge.
_log = logging.getLogger(__name__)


class ModelJudge:
    def __init__(self, settings: Settings, url: str, model: str, meter: Meter | None) -> None:
        key = settings.judge_key
        headers = {"authorization": SecretStr(f"Bearer {key.get_secret_value()}")} if key else {}
        endpoint = EndpointSettings(name="judge", url=url, headers=headers, timeout=settings.judge_timeout)
        own = ReplaySettings(endpoints=(endpoint,), replay_ca_bundle=settings.replay_ca_bundle)
        self._replayer = Replayer(own, meter)
        self.name, self._max_pairs, self._timeout = model, settings.judge_max_pairs, settings.judge_timeout
        self._known: OrderedDict[bytes, bool | None] = OrderedDict()
        self._rest_until = 0.0

    async def groups(self, answers: Sequence[Decision], budget: Budget) -> list[int | None]:
        """A label for each answer, or None for one that has no ruling."""
        texts = [" ".join(c.name + c.arguments for c in each.tool_calls) or each.text for each in answers]
        short = [at for at, text in enumerate(texts) if len(text) <= MAX_CHARACTERS]
        asked = [at for count, at in enumerate(short, start=1) if comb(count, 2) <= self._max_pairs]
        pairs = list(combinations(asked, 2))
        rulings = await asyncio.gather(*(self._ruling((texts[x], texts[y]), budget) for x, y in pairs))
        labels = {} if None in rulings else {at: at for at in asked}
        for (one, other), same in zip(pairs, rulings, strict=True):
            if labels and same:
                labels[other] = labels[one]
        return [labels.get(at) for at in range(len(answers))]

    async def close(self) -> None:
        await self._replayer.__aexit__()

    async def _ruling(self, pair: TextPair, budget: Budget) -> bool | None:
        key = hashlib.blake2b(ascii(pair).encode(), digest_size=16).digest()
        if key in self._known:
            self._known.move_to_end(key)
            return self._known[key]
        if time.monotonic() < self._rest_until:
            return None
        try:
            async with asyncio.timeout(self._timeout):
                reply = await self._replayer.replay(
                    self._replayer.endpoints[0], question(self.name, pair), k=1, budget=budget
                )
        except TimeoutError:
            reply = Wait(_REST_SECONDS, WaitCause.UNREACHABLE)
        if not isinstance(reply, Replayed):
            cause = reply.cause if isinstance(reply, Wait) else reply
            if cause not in _OUT_OF_TOKENS:
                self._rest(cause)
            return None
        self._known[key] = same = ruling(reply.candidates[0])
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return same

    def _rest(self, cause: WaitCause | Skip) -> None:
        if time.monotonic() >= self._rest_until:
            _log.warning(
                "The judge gave no ruling (%s). The default comparison stands alone for %d s. "
                "Check judge_url, judge_model and judge_key.",
                cause,
                _REST_SECONDS,
            )
        self._rest_until = time.monotonic() + _REST_SECONDS
