"""Log probabilities in Chat Completions."""

from ...model import Json
from ..logprobs import TOP, Logprobs, Token, openai_style
from ..shapes import table, tables


def _read(response: Json) -> list[Token]:
    first = next(iter(tables(response.get("choices"))), {})
    return openai_style(table(first.get("logprobs")).get("content"))


LOGPROBS = Logprobs(ask=lambda body: {**body, "logprobs": True, "top_logprobs": TOP}, read=_read)
