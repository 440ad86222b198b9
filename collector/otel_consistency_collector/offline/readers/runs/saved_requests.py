"""A saved request as a step, with the answer that was saved beside it."""

from dataclasses import replace
from typing import Any

from .... import providers
from ....model import Api, Decision, Fidelity, InputError, Json, Request
from ....model.recorded import Step
from ....providers.shapes import table
from ..formats import SavedRequest
from ..messages import is_message, was_cut_off, with_calls_listed
from ..request_bodies import request_of


def step_of(saved: SavedRequest, defaults: Json) -> Step:
    """Raises InputError for a body that is of no API."""
    if not (request := request_of(saved.body)):
        raise InputError("its request has no messages, so there is no decision to replay.")
    if not request.body.get(
        "model"
    ):  # Some APIs take it in the URL. A missing temperature is part of the request.
        request = request.with_body(request.body | {"model": defaults["model"]})
    usage = providers.usage(request.api, table(saved.answer))
    return Step(
        site=providers.site(providers.turns(request)),
        request=replace(request, input_tokens=usage.input_tokens),
        live=_decision(request, saved.answer),
        fidelity=Fidelity.EXACT,
        output_tokens=usage.output_tokens,
    )


def _decision(request: Request, answer: Any) -> Decision | None:
    """None for an error, or for an answer that we can't read. The request is scored without it."""
    if isinstance(answer, str):
        return Decision(answer)
    if found := providers.decision(request.api, answer) or providers.decision(Api.CHAT, answer):
        return found
    message = table(answer).get("message", answer)
    try:
        found = providers.message_decision(with_calls_listed(message)) if is_message(message) else Decision()
    except InputError:
        return None
    return replace(found, cut_off=was_cut_off(answer)) if found.text or found.tool_calls else None
