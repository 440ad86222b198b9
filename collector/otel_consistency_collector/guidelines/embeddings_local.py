"""Embeddings from an ONNX sentence model on this machine. Its libraries load on first use."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model import InputError

_MOST_TOKENS = 256
_SECONDS_BETWEEN_LOADS = 60

# A thread of its own: a slow download must not take up those that the store needs.
_worker = ThreadPoolExecutor(1, "embeddings")


class LocalEmbeddings:
    def __init__(self, name: str) -> None:
        self._name = name
        self._failure, self._retry_at = "", 0.0

    async def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return await asyncio.get_running_loop().run_in_executor(_worker, self._embed, texts)

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokenizer, session = self._model()
        wanted = {given.name for given in session.get_inputs()}
        vectors = []
        for text in texts:  # One at a time needs no padding, and little memory.
            tokens = list(tokenizer.encode(text).ids)
            ids = np.array([tokens[:-1][: _MOST_TOKENS - 1] + tokens[-1:]], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
            output = session.run(None, {name: inputs[name] for name in wanted})[0][0]
            vectors.append(output.mean(axis=0) if output.ndim > 1 else output)
        return np.array(vectors, np.float32)

    def _model(self) -> tuple[Any, Any]:
        if monotonic() >= self._retry_at:
            try:
                return _load(self._name)
            except ImportError:
                self._failure = "it needs more packages. Install otel-consistency[embeddings]"
            except Exception as error:  # Each library has errors of its own.
                self._failure = (
                    f"{self._name} can't be loaded ({type(error).__name__}). Give a folder or a Hugging Face "
                    "name that has tokenizer.json and onnx/model.onnx, such as Xenova/all-MiniLM-L6-v2"
                )
            self._retry_at = monotonic() + _SECONDS_BETWEEN_LOADS
        raise InputError(f"guideline_embedding_local: {self._failure}.")


@cache
def _load(name: str) -> tuple[Any, Any]:
    onnxruntime, tokenizers = import_module("onnxruntime"), import_module("tokenizers")
    onnxruntime.disable_telemetry_events()
    folder = Path(name).expanduser()
    if folder.is_dir():
        words = str(folder / "tokenizer.json")
        weights = str(folder / ("model.onnx" if (folder / "model.onnx").exists() else "onnx/model.onnx"))
    else:
        download = import_module("huggingface_hub").hf_hub_download
        words, weights = (download(name, file) for file in ("tokenizer.json", "onnx/model.onnx"))
    tokenizer = tokenizers.Tokenizer.from_file(words)
    tokenizer.padding = None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return tokenizer.compile(), onnxruntime.InferenceSession(
        weights, options, providers=["CPUExecutionProvider"]
    )
