"""Turn a Llama-architecture safetensors checkpoint into a GGUF file that llama.cpp loads."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

from mindlog.events.errors import MindlogError

Json = dict[str, Any]

_SMOLLM_PRETOKENIZERS = ["Digits", "ByteLevel"]


def check_convertible(folder: Path, name: str) -> None:
    """Refuse, before the weights are fetched, a model that would convert into nonsense."""
    config, tokenizer = _read(folder, "config.json"), _read(folder, "tokenizer.json")
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if (
        config.get("model_type") != "llama"
        or config.get("rope_scaling")
        or [step["type"] for step in steps] != _SMOLLM_PRETOKENIZERS
    ):
        raise MindlogError(
            f"{name} has no GGUF file, and only models of the SmolLM2 family can be converted",
            hint="name a repository that holds a GGUF file, or use local:FILE.gguf",
        )


def convert(folder: Path, target: Path) -> None:
    config = _read(folder, "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config)
    _add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(folder: Path, name: str) -> Json:
    content: Json = json.loads((folder / name).read_bytes())
    return content


def _add_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    tokenizer = _read(folder, "tokenizer.json")
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    texts = {index: text for text, index in tokenizer["model"]["vocab"].items()} | added
    indexes = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([texts.get(index, f"[PAD{index}]") for index in indexes])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if index in added else gguf.TokenType.NORMAL for index in indexes]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)


def _add_weights(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    quantised = gguf.GGMLQuantizationType.Q8_0
    for shard in sorted(folder.glob("*.safetensors")):
        for source, tensor in sorted(safetensors.deserialize(shard.read_bytes())):
            name = names.get_name(source, try_suffixes=(".weight", ".bias"))
            if name is None:
                continue
            weights = _as_float32(tensor)
            if heads := rotary_heads.get(source.split(".")[-2]):
                weights = _interleave_rotary_halves(weights, heads)
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                writer.add_tensor(name, gguf.quantize(weights, quantised), raw_dtype=quantised)


def _as_float32(tensor: Json) -> NDArray[np.float32]:
    packed = np.frombuffer(tensor["data"], np.uint8)
    weights = gguf.dequantize(packed, gguf.GGMLQuantizationType[tensor["dtype"]])
    return weights.astype(np.float32, copy=False).reshape(tensor["shape"])


def _interleave_rotary_halves(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    halves = weights.reshape(heads, 2, weights.shape[0] // heads // 2, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)
