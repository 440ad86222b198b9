"""Download a SmolLM2 model and write it as GGUF, with no need for torch: convert.py REPOSITORY OUT.gguf"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import deserialize


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for add, key in (
        (writer.add_vocab_size, "vocab_size"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ):
        add(config[key])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    controls = {added["content"] for added in tokenizer["added_tokens"] if added["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if token in controls else "NORMAL"] for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)


def interleave_rotary_halves(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    rows = np.arange(len(weights)).reshape(heads, 2, -1)
    return weights[rows.transpose(0, 2, 1).ravel()]


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, stored in sorted(deserialize((folder / "model.safetensors").read_bytes())):
        encoding = gguf.GGMLQuantizationType[stored["dtype"]]
        weights = gguf.dequantize(np.frombuffer(stored["data"], np.uint8), encoding).reshape(stored["shape"])
        layer = name.removesuffix(".weight")
        if heads := rotary.get(layer.rpartition(".")[2]):
            weights = interleave_rotary_halves(weights, heads)
        # llama.cpp wants the norms, which are vectors, at full precision.
        writer.add_tensor(
            f"{names[layer]}.weight", weights.astype(np.float16) if weights.ndim > 1 else weights
        )


def convert(repository: str, target: str) -> None:
    wanted = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    (folder,) = {Path(hf_hub_download(repository, name)).parent for name in wanted}
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*sys.argv[1:])
