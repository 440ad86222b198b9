"""Embeddings from an OpenAI-style replay endpoint, within its limits and the budget."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import isfinite

from .. import providers
from ..budget import Budget, Reservation
from ..model import Api, Request, Unavailable, Usage
from .prompt_size import text_bound
from .reply import EndpointFailure, NoReply, Refusal, Reply, interpret
from .results import WaitCause
from .retry import FIRST_REQUEST
from .session import EndpointSession

_TIMEOUT_SECONDS = 30
_MARKS_PER_TEXT = 4  # Tokens that a model adds around a text.


@dataclass(frozen=True, slots=True)
class _Embedded:
    vectors: list[list[float]]
    tokens: int


def like_chat(model: str) -> Request:
    """Return the chat request as which a request for embeddings is routed and addressed."""
    return Request(Api.CHAT, {"model": model})


async def embed(
    session: EndpointSession, model: str, texts: Sequence[str], budget: Budget
) -> list[list[float]]:
    """Return a vector for each text, or raise Unavailable."""
    failed = f"No embeddings from {session.endpoint.name}"
    base, _, query = session.endpoint.address(like_chat(model)).rpartition(providers.path(Api.CHAT))
    content = json.dumps({"model": model, "input": list(texts), "encoding_format": "float"}).encode()
    most = used = sum(text_bound(text.encode()) + _MARKS_PER_TEXT for text in texts)
    if refusal := await budget.refusal(model, Usage(most)):
        raise Unavailable(f"{failed}. {refusal.advice}")
    reservation = Reservation(budget, model)
    if not await reservation.cover(Usage(most)):
        raise Unavailable(f"{failed}. {WaitCause.BUDGET.advice}")
    try:
        async with session.limiter.admit(FIRST_REQUEST.longest_pause) as wait:
            if wait:
                used = 0
                raise Unavailable(f"{failed}. {wait.cause.advice}")
            read = partial(_read, len(texts))
            timeout = min(_TIMEOUT_SECONDS, session.endpoint.timeout)
            outcome = await session.send(f"{base}/embeddings{query}", content, read, timeout)
        if isinstance(outcome, _Embedded):
            used = outcome.tokens or most
            return outcome.vectors
        if isinstance(outcome, EndpointFailure):
            used = most if outcome.lost else 0
            raise Unavailable(f"{failed}: {outcome.summary}. {outcome.cause.advice}")
        used = 0
        raise Unavailable(f"{failed}: {outcome.summary}. Check that it serves guideline_embedding_model.")
    finally:
        reservation.charge(reservation.believable(Usage(used), Usage(most)))
        await reservation.settle()


def _read(texts: int, reply: Reply | NoReply) -> _Embedded | Refusal | EndpointFailure:
    if isinstance(reply, NoReply) or reply.status != 200:
        failure = interpret(Api.CHAT, reply)
        if isinstance(failure, Refusal | EndpointFailure):
            return failure
    else:
        try:
            body = json.loads(reply.content)
            items = sorted(body["data"], key=lambda item: item.get("index", 0))
            vectors = [list(map(float, item["embedding"])) for item in items]
            tokens = max(0, int((body.get("usage") or {}).get("prompt_tokens") or 0))
            is_matrix = len(vectors) == texts and len(set(map(len, vectors))) == 1 and vectors[0]
            if is_matrix and all(isfinite(number) for vector in vectors for number in vector):
                return _Embedded(vectors, tokens)
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            pass
    return EndpointFailure(WaitCause.GARBAGE, "the reply holds no vectors", lost=True)
