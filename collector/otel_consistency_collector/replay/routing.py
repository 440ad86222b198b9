"""Chooses a step's endpoint, so that no prompt goes to a company that has not seen it, unless told to."""

from collections.abc import Sequence
from itertools import chain

from ..model import Api, Request
from ..providers import directory
from ..providers.registry import HOSTS
from . import official
from .endpoint import Endpoint, Fit, Source

GENERAL_ADVICE = (
    "Name the agent's providers, as in --provider openai,anthropic. "
    "For a gateway or a local server, set --replay-url."
)


def route(endpoints: Sequence[Endpoint], service: str, request: Request) -> Endpoint | None:
    """The first that is the step's own, else the first that may take it. `replay_url` comes last."""
    serving = [each for each in endpoints if each.serves(service, request)]
    own = (each for each in serving if each.source is not Source.REPLAY_URL and each.fit(request) is Fit.OWN)
    return next(chain(own, serving), None)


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
        host = HOSTS[directory.PROVIDERS[name].kind]
        if not {request.api, request.upstream.api} & {*host.apis, *host.hosted_apis}:
            kind = next(kind for kind, each in HOSTS.items() if request.api in each.apis)
            return (
                f"Add an entry to `endpoints` of the kind {kind}, with {name}'s key and the agent's base URL."
            )
        keys = directory.PROVIDERS[name].keys.split()[-1:] if directory.PROVIDERS[name].url else []
        return f"Add --provider {name}{''.join(f', and set {key}' for key in keys)}."
    return f"Add an entry to `endpoints` with {name}'s URL and key." if name else GENERAL_ADVICE
