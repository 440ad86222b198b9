"""Log probabilities in Responses."""

from ...model import Json
from ..logprobs import TOP, Logprobs, Token, openai_style
from ..shapes import tables


def _ask(body: Json) -> Json:
    return {**body, "include": ["message.output_text.logprobs"], "top_logprobs": TOP}


def _read(response: Json) -> list[Token]:
    parts = (part for item in tables(response.get("output")) for part in tables(item.get("content")))
    return [token for part in parts for token in openai_style(part.get("logprobs"))]


LOGPROBS = Logprobs(ask=_ask, read=_read)
