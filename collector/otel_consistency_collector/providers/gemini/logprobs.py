"""Log probabilities in Gemini's API. Many of its models refuse to give them."""

from collections.abc import Iterable
from itertools import zip_longest

from ...model import Json
from ..logprobs import TOP, Logprobs, Token, token
from ..shapes import table, tables


def _ask(body: Json) -> Json:
    config = {**table(body.get("generationConfig")), "responseLogprobs": True, "logprobs": TOP}
    return {**body, "generationConfig": config}


def _read(response: Json) -> list[Token]:
    result = table(next(iter(tables(response.get("candidates"))), {}).get("logprobsResult"))
    steps: Iterable[tuple[Json, Json]] = zip_longest(
        tables(result.get("chosenCandidates")), tables(result.get("topCandidates")), fillvalue={}
    )
    return [token(chosen, tables(top.get("candidates")), "logProbability") for chosen, top in steps if chosen]


LOGPROBS = Logprobs(ask=_ask, read=_read)
