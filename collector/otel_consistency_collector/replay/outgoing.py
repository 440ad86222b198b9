"""The body that goes out: the recorded one, with as few changes as the endpoint allows."""

from collections.abc import Set
from dataclasses import dataclass
from enum import Enum, auto

from .. import providers
from ..model import Json, Mode, Request
from ..providers.rebuilding.parts import SENT_BACK
from ..providers.shapes import tables
from ..providers.spec import ApiSpec
from .output_cap import is_ours

STRESS_TEMPERATURE = 0.5

_SEED_FIELDS = ("seed", "random_seed")


class ParameterFallback(Enum):
    """Another way to write a request, after an endpoint refused one. What the agent sent stays."""

    NO_N = auto()
    OTHER_CAP_FIELD = auto()
    NO_STORE_FIELD = auto()
    NO_TEMPERATURE = auto()
    NO_CACHE_MARKS = auto()
    NO_FLEX = auto()
    STREAM = auto()
    NO_STREAM = auto()
    NO_STREAM_USAGE = auto()
    NO_SAVED_REASONING = auto()  # A file kept it from a reply, and this endpoint does not take it back.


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Sent:
    """One request's body, and what we asked for in it."""

    body: Json
    choices: int
    cap: int
    is_marked: bool  # We added marks for the prompt cache.
    is_flex: bool
    is_streamed: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Outgoing:
    """Writes the bodies of one replay."""

    request: Request
    mode: Mode
    stores_by_default: bool  # The endpoint may keep a chat completion that does not mention `store`.
    flex: bool = False
    takes_long: bool = False  # A reply may take minutes, so it is streamed.
    is_trial: bool = False  # The caller has another form to try, so a refusal is no news.
    lowers_cap: bool = False  # Our cap replaces the request's own, which the budget can't reserve.

    @property
    def spec(self) -> ApiSpec:
        return providers.SPECS[self.request.api]

    @property
    def capped_by_us(self) -> bool:
        return self.lowers_cap or is_ours(self.request)

    @property
    def is_warmed(self) -> bool:
        return self.mode is Mode.STRESS and is_cool(self.request)

    @property
    def cap_fields(self) -> tuple[str, ...]:
        by_model = self.spec.cap_fields_to_try
        return by_model(self.request.model) if by_model else self.spec.cap_fields[:1]

    def write(
        self, choices: int, cap: int, fallbacks: Set[ParameterFallback], *, cache: bool = False
    ) -> Sent:
        """With `cache`, the provider is asked to keep the prompt for the requests that follow."""
        spec = self.spec
        choices = 1 if ParameterFallback.NO_N in fallbacks else choices
        plain = self._recorded(fallbacks)
        plain = spec.with_sampling(plain, self._sampling(plain, choices, cap, fallbacks))
        body = (
            spec.with_cache_marks(plain)
            if cache and ParameterFallback.NO_CACHE_MARKS not in fallbacks
            else plain
        )
        flex = spec.flex_fields if self.flex and ParameterFallback.NO_FLEX not in fallbacks else {}
        stream = self._stream_fields(fallbacks)
        return Sent(
            body=body | flex | stream,
            choices=choices,
            cap=cap,
            is_marked=body != plain,
            is_flex=bool(flex),
            is_streamed=bool(stream),
        )

    def _recorded(self, fallbacks: Set[ParameterFallback]) -> Json:
        spec, recorded = self.spec, self.request.body
        body = {name: value for name, value in recorded.items() if name not in spec.delivery_fields}
        may_store = spec.stores == "sometimes" and (self.stores_by_default or "store" in recorded)
        if spec.stores == "always" or (may_store and ParameterFallback.NO_STORE_FIELD not in fallbacks):
            body["store"] = False
        if ParameterFallback.NO_SAVED_REASONING in fallbacks:
            body[spec.history_field] = [
                {name: value for name, value in message.items() if name not in SENT_BACK}
                for message in tables(body[spec.history_field])
            ]
        return body

    def _sampling(self, body: Json, choices: int, cap: int, fallbacks: Set[ParameterFallback]) -> Json:
        spec = self.spec
        sampling = dict(spec.sampling(body))
        sampling.pop(spec.choices_field or "n", None)  # Some models refuse even n=1.
        if choices > 1:
            sampling[spec.choices_field] = choices
        if self.capped_by_us:
            for unlimited in spec.cap_fields:  # Such as null, or llama.cpp's -1.
                sampling.pop(unlimited, None)
            sampling[self.cap_fields[-1 if ParameterFallback.OTHER_CAP_FIELD in fallbacks else 0]] = cap
        if self.mode is Mode.STRESS:
            for field in _SEED_FIELDS:
                sampling.pop(field, None)
            if self.is_warmed:
                sampling["temperature"] = STRESS_TEMPERATURE
                if ParameterFallback.NO_TEMPERATURE in fallbacks:
                    del sampling["temperature"]
        return sampling

    def _stream_fields(self, fallbacks: Set[ParameterFallback]) -> Json:
        streaming, is_wanted = self.spec.streaming, self.takes_long or ParameterFallback.STREAM in fallbacks
        if streaming is None or not is_wanted or ParameterFallback.NO_STREAM in fallbacks:
            return {}
        with_usage = {} if ParameterFallback.NO_STREAM_USAGE in fallbacks else streaming.usage_fields
        return {"stream": True, **with_usage}
