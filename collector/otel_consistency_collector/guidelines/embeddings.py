"""Texts as unit vectors: from an endpoint, from a local model, or from their words alone."""

import zlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..budget import Bucket, Budget
from ..replay import Replayer
from ..settings import Settings
from .embeddings_local import LocalEmbeddings
from .words import terms

Vectors = NDArray[np.float32]  # One row for each text.
Embed = Callable[[Sequence[str]], Awaitable[ArrayLike]]

# Measured by benchmarks/guideline_retrieval.py.
WORDS_THRESHOLD = 0.3
MODEL_THRESHOLD = 0.5

_WORD_DIMENSIONS = 1024
_REMEMBERED = 2048
_BATCH = 32


class Matcher:
    """Raises InputError for embeddings that are set up wrongly, and Unavailable for a fault that may pass."""

    def __init__(self, embed: Embed, threshold: float) -> None:
        self.threshold = threshold
        self._embed = embed
        self._known: OrderedDict[str, Vectors] = OrderedDict()

    async def similarities(self, texts: Sequence[str], others: Sequence[str]) -> Vectors:
        """Cosines, with a row for each of `texts`. An empty text is like nothing."""
        vectors = await self._vectors([*texts, *others])
        zero = np.zeros_like(next(iter(vectors.values()), np.zeros(1, np.float32)))
        rows, columns = (
            np.array([vectors.get(text, zero) for text in side], np.float32).reshape(len(side), len(zero))
            for side in (texts, others)
        )
        return rows @ columns.T

    async def _vectors(self, texts: Sequence[str]) -> dict[str, Vectors]:
        found = {text: self._known[text] for text in texts if text in self._known}
        missing = [text for text in dict.fromkeys(texts) if text and text not in found]
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            vectors = np.asarray(await self._embed(batch), np.float32)
            lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
            found.update(zip(batch, vectors / lengths, strict=True))
        for text, vector in found.items():
            self._known[text] = vector
            self._known.move_to_end(text)
        while len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return found


def matcher_for(settings: Settings, replayer: Replayer, bucket: Bucket) -> Matcher:
    embed: Embed = by_words
    if settings.guideline_embedding_model:
        embed = partial(replayer.embed, settings.guideline_embedding_model, budget=Budget(bucket))
    elif settings.guideline_embedding_local:
        embed = LocalEmbeddings(settings.guideline_embedding_local)
    usual = WORDS_THRESHOLD if embed is by_words else MODEL_THRESHOLD
    return Matcher(embed, settings.guideline_threshold or usual)


async def by_words(texts: Sequence[str]) -> Vectors:
    vectors = np.zeros((len(texts), _WORD_DIMENSIONS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for term in terms(text):
            # With signs, terms that share a place cancel out on average.
            code = zlib.crc32(term.encode())
            vector[code % _WORD_DIMENSIONS] += 1 if code >> 31 else -1
    return vectors
