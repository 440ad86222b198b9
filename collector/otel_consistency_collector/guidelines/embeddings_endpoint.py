"""Embeddings from an OpenAI-style replay endpoint, paid for out of the token budget."""

import asyncio
import json
from collections.abc import Sequence

import numpy as np

from .. import providers
from ..model import Api, InputError, Request, Unavailable, Usage
from ..replay import Endpoint, WaitCause
from ..replay.client import Client
from ..replay.cost import text_bound
from ..replay.reply import NoReply, Reply
from ..runtime import Runtime
from .embeddings import Vectors

_TIMEOUT_SECONDS = 30
_MARKS_PER_TEXT = 4  # Tokens that a model adds around a text.


class EndpointEmbeddings:
    def __init__(self, runtime: Runtime, model: str) -> None:
        self._runtime = runtime
        self._model = model
        self._like_chat = Request(Api.CHAT, {"model": model})  # It is routed and addressed as one.

    async def __call__(self, texts: Sequence[str]) -> Vectors:
        endpoint = self._runtime.replayer.route("", self._like_chat)
        if endpoint is None:
            raise InputError(
                "guideline_embedding_model: no endpoint serves it for every service. "
                "Set --replay-url, or add an OpenAI-style endpoint."
            )
        budget = self._runtime.budget("guidelines")
        spent = most = sum(text_bound(text.encode()) + _MARKS_PER_TEXT for text in texts)
        if not await budget.reserve(most):
            raise Unavailable(f"No embeddings. {WaitCause.BUDGET.advice}")
        try:
            reply = await self._post(endpoint, texts)
            if isinstance(reply, NoReply):
                spent = most if reply.sent else 0
                raise Unavailable(f"No embeddings from {endpoint.name}. {WaitCause.UNREACHABLE.advice}")
            if reply.status != 200:
                spent = 0
                raise Unavailable(
                    f"No embeddings from {endpoint.name}: status {reply.status}. "
                    "Check its key, and that it serves guideline_embedding_model."
                )
            vectors, reported = _read(reply.content, len(texts))
            spent = reported or most
            return vectors
        finally:
            await budget.settle(most, Usage(spent), self._model)

    async def _post(self, endpoint: Endpoint, texts: Sequence[str]) -> Reply | NoReply:
        before, _, query = endpoint.address(self._like_chat).rpartition(providers.path(Api.CHAT))
        content = json.dumps({"model": self._model, "input": list(texts), "encoding_format": "float"})
        client = await asyncio.to_thread(Client, endpoint)
        try:
            async with asyncio.timeout(min(_TIMEOUT_SECONDS, endpoint.timeout)):
                address = f"{before}/embeddings{query}"
                return await client.post(address, content.encode())
        except TimeoutError:
            return NoReply("timed out", sent=True)
        finally:
            await client.close()


def _read(content: bytes, texts: int) -> tuple[Vectors, int]:
    try:
        body = json.loads(content)
        items = sorted(body["data"], key=lambda item: item.get("index", 0))
        vectors = np.array([item["embedding"] for item in items], np.float32)
        tokens = max(0, int((body.get("usage") or {}).get("prompt_tokens") or 0))
        if vectors.ndim == 2 and len(vectors) == texts and vectors.size and np.isfinite(vectors).all():
            return vectors, tokens
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        pass
    raise Unavailable(f"No embeddings. {WaitCause.GARBAGE.advice}")
