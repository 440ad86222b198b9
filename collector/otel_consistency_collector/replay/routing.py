"""Chooses a step's endpoint, so that no prompt goes to a company that has not seen it, unless told to."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import chain

from ..model import Api, Request
from ..providers import directory
from ..providers.translation import split_prefix
from . import official
from .endpoint import Endpoint, Source

GENERAL_ADVICE = (
    "Name the agent's providers, as in --provider openai,anthropic. "
    "For a gateway or a local server, set --replay-url."
)


_COMMON_APIS = (Api.CHAT, Api.RESPONSES, Api.MESSAGES)


class _Fit(Enum):
    OWN = auto()  # It is the step's provider, its entry asks for the step, or nothing says otherwise.
    GATEWAY = auto()  # It is no public provider, so it may lead to any.


def route(endpoints: Sequence[Endpoint], service: str, request: Request) -> Endpoint | None:
    """The first that is the step's own, else the first gateway. `replay_url` comes last in any case."""
    fitting = [(each, _fit(each, request)) for each in endpoints if each.serves(service, request)]
    own = (each for each, fit in fitting if fit is _Fit.OWN and each.source is not Source.REPLAY_URL)
    return next(own, None) or next((each for each, fit in fitting if fit), None)


def route_model(endpoints: Sequence[Endpoint], service: str, model: str) -> Endpoint | None:
    """The endpoint for a setting's model: one that lists it, else its maker's, else no other maker's."""
    maker = directory.maker_of(model)
    able = [each for each in endpoints if each.takes(service, model)]
    makers = (
        each
        for each in able
        if maker and any(directory.PROVIDERS[name].maker == maker for name in each.providers)
    )
    # A name that we don't know may be a deployment's or a tuned model's, unless nothing chose the endpoint.
    others = (each for each in able if not (each.maker and (maker or each.source is Source.PROVIDER)))
    named = (each for each in able if "models" in each.settings.model_fields_set)
    return next(chain(named, makers, others), None)


def advice(request: Request) -> str:
    """How to give a step an endpoint at its own provider."""
    name = request.upstream.provider or ("gemini" if request.api is Api.GEMINI else "")
    if name == "google":
        return "Add --provider gemini or --provider vertex, whichever the agent calls."
    if name in official.NAMES:
        keys = directory.PROVIDERS[name].keys.split()[-1:] if directory.PROVIDERS[name].url else []
        return f"Add --provider {name}{''.join(f', and set {key}' for key in keys)}."
    return f"Add an entry to `endpoints` with {name}'s URL and key." if name else GENERAL_ADVICE


def _fit(endpoint: Endpoint, request: Request) -> _Fit | None:
    settings, made_at = endpoint.settings, request.upstream.provider
    if not made_at and directory.maker_of(request.model) == "bedrock":
        made_at = "bedrock"
    elif not made_at and endpoint.maker:  # Those who serve open models put the maker before the name.
        made_at = split_prefix(request.model)[0]
    if settings.providers:
        return _Fit.OWN if made_at in map(directory.named, settings.providers) else None
    if made_at in endpoint.providers or "models" in settings.model_fields_set:
        return _Fit.OWN
    if endpoint.source is Source.PROVIDER:  # It takes a step that names no provider by its model or API.
        is_its_own = directory.maker_of(request.model) == endpoint.maker or request.api not in _COMMON_APIS
        return _Fit.OWN if is_its_own and not made_at else None
    if not made_at:
        return _Fit.OWN
    return None if endpoint.conventions.provider else _Fit.GATEWAY
