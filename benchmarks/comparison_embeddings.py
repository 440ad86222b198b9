"""Whether sentence embeddings would improve the comparison of prose. They are given a judge's powers.

Needs onnxruntime, tokenizers 0.21 and huggingface_hub, and downloads Xenova/all-MiniLM-L6-v2.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
from comparison_cases import Case, read_cases

from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.settings import CompareSettings

MODEL = "Xenova/all-MiniLM-L6-v2"
Similarity = Callable[[str, str], float]


def load_similarity() -> Similarity:
    download, runtime = import_module("huggingface_hub").hf_hub_download, import_module("onnxruntime")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(download(MODEL, "onnx/model.onnx"), options)
    tokenizer = import_module("tokenizers").Tokenizer.from_file(download(MODEL, "tokenizer.json"))

    @cache
    def embed(text: str) -> np.ndarray:
        encoded = tokenizer.encode(text)
        ids = np.array([encoded.ids[: sum(encoded.attention_mask)]])  # Without padding.
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    return lambda left, right: float(embed(left) @ embed(right))


def f1(cases: Sequence[Case], similarity: Similarity, split_below: float, join_above: float) -> float:
    settings = CompareSettings.model_validate({})
    comparer = Comparer(settings)
    hits = errors = 0
    for case in cases:
        answers = comparer.answers(case.candidates)
        scores = {pair: similarity(*pair) for pair in answers.doubts()}
        sure = {pair: score for pair, score in scores.items() if not split_below <= score <= join_above}
        answers.settle({pair: score > join_above for pair, score in sure.items()})
        flagged = answers.comparison().flagged(settings.flag_below)
        hits += flagged and any(case.groups)
        errors += flagged != any(case.groups)
    return 2 * hits / (2 * hits + errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    similarity = load_similarity()
    for path in parser.parse_args().files:
        cases = read_cases(path)
        print(f"{path.name}: default {f1(cases, similarity, -2, 2):.3f}")
        for above in (0.7, 0.8, 0.9, 0.95):
            print(f"  join above {above}: {f1(cases, similarity, -2, above):.3f}", end="")
        for below in (0.4, 0.6, 0.8):
            print(f"  split below {below}: {f1(cases, similarity, below, 2):.3f}", end="")
        print(flush=True)


if __name__ == "__main__":
    main()
