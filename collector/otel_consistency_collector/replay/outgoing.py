"""The body that goes out: the recorded one, with as few changes as the endpoint allows."""

import re
from collections.abc import Set
from dataclasses import dataclass
from enum import Enum, auto

from .. import providers
from ..model import Json, Mode, Request
from ..providers.shapes import count, table
from ..providers.spec import ApiSpec

STRESS_TEMPERATURE = 0.5

_SEED_FIELDS = ("seed", "random_seed")
_NAMES_N = re.compile(r"(?<![\w\\'/-])n(?![\w'/-])|'n'|n_cmpl|candidate_?count|multiple candidates")
_NAMES_CAP = re.compile(r"max_(completion_|output_)?tokens")
_TOO_LONG = re.compile(r"too (large|high|long)|context (length|window|size)|at most|less than|exceed|range")


class ParameterFallback(Enum):
    """A change of ours to a request, undone after an endpoint refused it. What was recorded stays."""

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
    """Whether one request may ask for all k choices.

    They share a batch and a seed, which would hide the noise of a greedy or seeded request.
    """
    if not providers.takes_n(request.api):
        return False
    sampling = providers.SPECS[request.api].sampling(request.body)
    seeded = any(sampling.get(field) is not None for field in _SEED_FIELDS)
    temperature = providers.temperature(request)
    return mode is Mode.STRESS or (not seeded and (temperature is None or temperature > 0))


def cap_for(request: Request, least: int, live_tokens: int) -> int:
    """The request's own output cap, else one that leaves room for a much longer reply than the live one."""
    if recorded := providers.output_cap(request):
        return recorded
    body = request.body
    reasons = body.get("reasoning") or body.get("reasoning_effort") or body.get("thinking")
    if reasons or providers.is_reasoning_model(request.model):
        least *= 4
    return max(least, 3 * live_tokens) + count(table(body.get("thinking")).get("budget_tokens"))


@dataclass(frozen=True, slots=True)
class Outgoing:
    """Writes the bodies of one replay."""

    request: Request
    mode: Mode
    stores_by_default: bool  # The endpoint may keep a chat completion that does not mention `store`.

    @property
    def capped_by_us(self) -> bool:
        return providers.output_cap(self.request) is None

    def body(self, choices: int, cap: int, fallbacks: Set[ParameterFallback]) -> Json:
        spec, recorded = self._spec, self.request.body
        body = {name: value for name, value in recorded.items() if name not in providers.DELIVERY_FIELDS}
        may_store = spec.stores == "sometimes" and (self.stores_by_default or "store" in recorded)
        if spec.stores == "always" or (may_store and ParameterFallback.NO_STORE_FIELD not in fallbacks):
            body["store"] = False
        sampling = dict(spec.sampling(body))
        sampling.pop(spec.choices_field or "n", None)  # Some models refuse even n=1.
        if choices > 1 and ParameterFallback.NO_N not in fallbacks:
            sampling[spec.choices_field] = choices
        if self.capped_by_us:
            for unlimited in spec.cap_fields:  # Such as null, or llama.cpp's -1.
                sampling.pop(unlimited, None)
            field = self._cap_fields[-1 if ParameterFallback.OTHER_CAP_FIELD in fallbacks else 0]
            sampling[field] = max(cap // 3, 16) if ParameterFallback.SMALLER_CAP in fallbacks else cap
        if self.mode is Mode.STRESS:
            for field in _SEED_FIELDS:
                sampling.pop(field, None)
            if self._warmed:
                sampling["temperature"] = STRESS_TEMPERATURE
                if ParameterFallback.NO_TEMPERATURE in fallbacks:
                    del sampling["temperature"]
        return spec.with_sampling(body, sampling)

    def choices_in(self, sent: Json) -> int:
        """The number of choices that a body from `body` asks for."""
        return count(self._spec.sampling(sent).get(self._spec.choices_field)) or 1

    def remedy(
        self, sent: Json, complaint: str, tried: Set[ParameterFallback]
    ) -> tuple[ParameterFallback, bool] | None:
        """What to undo after a refusal, and whether the complaint leaves no doubt about it."""
        several = self.choices_in(sent) > 1
        too_long = bool(_TOO_LONG.search(complaint))
        names_cap = self.capped_by_us and bool(_NAMES_CAP.search(complaint))
        names_store = "store" in sent and re.search(r"\bstore\b", complaint)
        candidates = (
            (ParameterFallback.NO_N, True, several and _NAMES_N.search(complaint)),
            (ParameterFallback.NO_STORE_FIELD, True, self._spec.stores == "sometimes" and names_store),
            (ParameterFallback.NO_TEMPERATURE, False, self._warmed and "temperature" in complaint),
            (ParameterFallback.SMALLER_CAP, False, self.capped_by_us and too_long and "token" in complaint),
            (ParameterFallback.OTHER_CAP_FIELD, False, self._cap_fields[1:] and names_cap and not too_long),
            (ParameterFallback.NO_N, False, several and complaint and not too_long),
        )
        return next(
            ((remedy, sure) for remedy, sure, fits in candidates if fits and remedy not in tried), None
        )

    @property
    def _spec(self) -> ApiSpec:
        return providers.SPECS[self.request.api]

    @property
    def _warmed(self) -> bool:
        return self.mode is Mode.STRESS and is_cool(self.request)

    @property
    def _cap_fields(self) -> tuple[str, ...]:
        by_model = self._spec.cap_fields_to_try
        return by_model(self.request.model) if by_model else self._spec.cap_fields[:1]
