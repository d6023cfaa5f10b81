"""Fetches one of OpenAI's Whisper models and rewrites it for faster-whisper, in 8 bits.

CTranslate2's own converter needs torch, which a default install lacks. This runs as a process of its own,
`python -m engagecut.models.words.convert NAME FOLDER`, so that the caller never holds the float weights.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

_COPIED = ("tokenizer.json", "preprocessor_config.json")


def convert(name: str, folder: Path) -> None:
    names = ("config.json", "generation_config.json", *_COPIED, "model.safetensors")
    files = {file: Path(hf_hub_download(name, file)) for file in names}
    config, generation = (json.loads(files[file].read_bytes()) for file in names[:2])
    sys.modules["torch"] = None  # type: ignore[assignment]  # Or this import loads it, for nothing.
    from ctranslate2.specs import WhisperSpec

    sizes = ("encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads")
    spec = WhisperSpec(*(config[size] for size in sizes))
    _fill(spec, load_file(files["model.safetensors"]))

    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    vocabulary = Tokenizer.from_file(str(files["tokenizer.json"])).get_vocab()
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    timestamps = [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    for file in _COPIED:
        shutil.copyfile(files[file], folder / file)


def _fill(spec: Any, weights: dict[str, Any]) -> None:
    def linear(target: Any, *sources: str) -> None:
        parts = [weights[f"{source}.weight"] for source in sources]
        target.weight = np.concatenate(parts)
        # The key projection has no bias.
        target.bias = np.concatenate(
            [weights.get(f"{s}.bias", np.zeros(len(p), p.dtype)) for s, p in zip(sources, parts, strict=True)]
        )

    def norm(target: Any, source: str) -> None:
        target.gamma, target.beta = weights[f"{source}.weight"], weights[f"{source}.bias"]

    def attention(target: Any, source: str, groups: tuple[str, ...]) -> None:
        for fused, group in zip(target.linear[:-1], groups, strict=True):
            linear(fused, *(f"{source}.{letter}_proj" for letter in group))
        linear(target.linear[-1], f"{source}.out_proj")
        norm(target.layer_norm, f"{source}_layer_norm")

    for stack, root in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        stack.position_encodings.encodings = weights[f"{root}.embed_positions.weight"]
        norm(stack.layer_norm, f"{root}.layer_norm")
        for number, layer in enumerate(stack.layer):
            source = f"{root}.layers.{number}"
            attention(layer.self_attention, f"{source}.self_attn", ("qkv",))
            if stack is spec.decoder:
                attention(layer.attention, f"{source}.encoder_attn", ("q", "kv"))
            linear(layer.ffn.linear_0, f"{source}.fc1")
            linear(layer.ffn.linear_1, f"{source}.fc2")
            norm(layer.ffn.layer_norm, f"{source}.final_layer_norm")
    linear(spec.encoder.conv1, "model.encoder.conv1")
    linear(spec.encoder.conv2, "model.encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights[
        "model.decoder.embed_tokens.weight"
    ]


if __name__ == "__main__":
    try:
        convert(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:  # The caller shows this one line.
        sys.exit(f"{type(error).__name__}: {str(error).partition(chr(10))[0]}")
