"""The body that goes out: the recorded one, with as few changes as the endpoint allows."""

import re
from collections.abc import Set
from dataclasses import dataclass
from enum import Enum, auto

from .. import providers
from ..model import Api, Json, Mode, Request
from ..providers.shapes import count, table

STRESS_TEMPERATURE = 0.5

_SEED_FIELDS = ("seed", "random_seed")
_OPENAI_REASONING_MODEL = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9])")
_NAMES_N = re.compile(r"(?<![\w\\'/-])n(?![\w'/-])|'n'|n_cmpl|candidate_?count|multiple candidates")
_NAMES_CAP = re.compile(r"max_(completion_|output_)?tokens")
_TOO_LONG = re.compile(r"too (large|high|long)|context (length|window|size)|at most|less than|exceed|range")


class ParameterFallback(Enum):
    """Taking back a change of ours that an endpoint refused. What was recorded is never given up."""

    NO_N = auto()
    OTHER_CAP_FIELD = auto()
    SMALLER_CAP = auto()
    NO_STORE_FIELD = auto()
    NO_TEMPERATURE = auto()


def is_cool(request: Request) -> bool:
    """Whether stress mode would warm it. With no temperature a provider uses its default, above ours."""
    recorded = providers.temperature(request)
    return recorded is not None and recorded < STRESS_TEMPERATURE


def may_use_n(request: Request, mode: Mode) -> bool:
    """Choices of one call share a batch and a seed, which hides the noise of a greedy or seeded request."""
    if request.api is not Api.CHAT:
        return False
    seeded = any(request.body.get(field) is not None for field in _SEED_FIELDS)
    temperature = providers.temperature(request)
    return mode is Mode.STRESS or (not seeded and (temperature is None or temperature > 0))


def cap_for(request: Request, least: int, live_tokens: int) -> int:
    """The request's own output cap, else one that leaves room for a much longer reply than the live one."""
    if recorded := providers.output_cap(request):
        return recorded
    body = request.body
    reasons = body.get("reasoning") or body.get("reasoning_effort") or body.get("thinking")
    if reasons or _OPENAI_REASONING_MODEL.search(request.model):
        least *= 4
    return max(least, 3 * live_tokens) + count(table(body.get("thinking")).get("budget_tokens"))


@dataclass(frozen=True, slots=True)
class Outgoing:
    request: Request
    mode: Mode
    stores_by_default: bool  # The endpoint may keep a chat completion that does not mention `store`.

    @property
    def capped_by_us(self) -> bool:
        return providers.output_cap(self.request) is None

    def body(self, choices: int, cap: int, concessions: Set[ParameterFallback]) -> Json:
        body = {
            name: value for name, value in self.request.body.items() if name not in providers.DELIVERY_FIELDS
        }
        body.pop("n", None)  # Some models refuse even n=1.
        if choices > 1 and ParameterFallback.NO_N not in concessions:
            body["n"] = choices
        if self.request.api is Api.RESPONSES or (
            self._may_store and ParameterFallback.NO_STORE_FIELD not in concessions
        ):
            body["store"] = False
        if self.capped_by_us:
            for unlimited in providers.cap_fields(self.request.api):  # Such as null, or llama.cpp's -1.
                body.pop(unlimited, None)
            smaller = ParameterFallback.SMALLER_CAP in concessions
            body[self._cap_field(concessions)] = max(cap // 3, 16) if smaller else cap
        if self.mode is Mode.STRESS:
            for field in _SEED_FIELDS:
                body.pop(field, None)
            if self._warmed:
                body["temperature"] = STRESS_TEMPERATURE
                if ParameterFallback.NO_TEMPERATURE in concessions:
                    del body["temperature"]
        return body

    def remedy(
        self, sent: Json, complaint: str, tried: Set[ParameterFallback]
    ) -> tuple[ParameterFallback, bool] | None:
        """What to take back after a refusal, and whether the complaint leaves no doubt about it."""
        is_chat = self.request.api is Api.CHAT
        too_long = bool(_TOO_LONG.search(complaint))
        names_cap = self.capped_by_us and bool(_NAMES_CAP.search(complaint))
        candidates = (
            (ParameterFallback.NO_N, True, "n" in sent and _NAMES_N.search(complaint)),
            (
                ParameterFallback.NO_STORE_FIELD,
                True,
                is_chat and "store" in sent and re.search(r"\bstore\b", complaint),
            ),
            (ParameterFallback.NO_TEMPERATURE, False, self._warmed and "temperature" in complaint),
            (ParameterFallback.SMALLER_CAP, False, self.capped_by_us and too_long and "token" in complaint),
            (ParameterFallback.OTHER_CAP_FIELD, False, is_chat and names_cap and not too_long),
            (ParameterFallback.NO_N, False, "n" in sent and complaint and not too_long),
        )
        return next(
            ((remedy, sure) for remedy, sure, fits in candidates if fits and remedy not in tried), None
        )

    @property
    def _may_store(self) -> bool:
        return self.request.api is Api.CHAT and (self.stores_by_default or "store" in self.request.body)

    @property
    def _warmed(self) -> bool:
        return self.mode is Mode.STRESS and is_cool(self.request)

    def _cap_field(self, concessions: Set[ParameterFallback]) -> str:
        if self.request.api is not Api.CHAT:
            return providers.cap_fields(self.request.api)[0]
        # `max_tokens` goes first: a model that dislikes it says so, while some servers ignore the newer name.
        newer = bool(_OPENAI_REASONING_MODEL.search(self.request.model))
        return (
            "max_completion_tokens"
            if newer != (ParameterFallback.OTHER_CAP_FIELD in concessions)
            else "max_tokens"
        )
