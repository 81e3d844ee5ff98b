"""Whisper's published weights, converted once into the cache for CTranslate2, with no PyTorch."""

import hashlib
import json
import sys
import tempfile
from pathlib import Path
from shutil import copyfile
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from clinscribe.errors import ModelError
from clinscribe.runtime.borrowed import base_file
from clinscribe.runtime.cache import cache_folder

REVISIONS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}

_FILES = ("config.json", "generation_config.json", "tokenizer.json", "preprocessor_config.json", "model.safetensors")


def cached_folder(size: str) -> Path:
    return cache_folder() / f"whisper-{size}-{REVISIONS[size][:12]}"


def identity_of(model: str | Path) -> str:
    """A size stands for its pinned revision, and a folder for its files as they are now."""
    if model in REVISIONS:
        return REVISIONS[str(model)]
    files = [(path.resolve(), path.stat().st_mtime_ns) for path in sorted(Path(model).glob("model.*")) if path.exists()]
    return hashlib.sha256(ascii(files).encode()).hexdigest()


def model_folder(model: str | Path) -> Path:
    """`model` is a size, a folder of Hugging Face's files, or one that is already converted."""
    given = Path(model)
    if model in REVISIONS:
        folder = cached_folder(str(model))
    elif all((given / file).is_file() for file in ("model.bin", "tokenizer.json")):
        return given
    elif all((given / file).is_file() for file in _FILES):
        folder = cache_folder() / f"whisper-{identity_of(given)[:12]}"
    else:
        raise ModelError(f"{model} is not a speech model. Give {', '.join(REVISIONS)}, or a Whisper model's folder.")
    if not folder.is_dir():
        print(f"clinscribe: Fetching and preparing Whisper ({model}). This is needed only once.", file=sys.stderr)
        revision = REVISIONS.get(str(model))
        _save({f: base_file(f"openai/whisper-{model}", revision, f) if revision else given / f for f in _FILES}, folder)
    return folder


def _save(files: dict[str, Path], folder: Path) -> None:
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            _converted(files).save(str(draft))
            for name in ("tokenizer.json", "preprocessor_config.json"):
                copyfile(files[name], draft / name)
            if not folder.is_dir():  # another process may have been quicker
                draft.rename(folder)
    except SafetensorError, KeyError, ValueError, TypeError:
        raise ModelError(f"{files[_FILES[-1]]} is damaged or is not Whisper. Delete it, and run again.") from None
    except OSError as error:
        raise ModelError(
            f"Whisper cannot be saved in {folder.parent}: {error.strerror}. Set CLINSCRIBE_CACHE to a folder."
        ) from None


def _converted(files: dict[str, Path]) -> Any:
    from ctranslate2.specs import WhisperSpec

    shape, decoding, tokenizer = (json.loads(files[name].read_bytes()) for name in _FILES[:3])
    spec = WhisperSpec(
        *(shape[f"{part}_{n}"] for part in ("encoder", "decoder") for n in ("layers", "attention_heads"))
    )
    with safe_open(files[_FILES[-1]], "numpy") as tensors:
        _fill(spec, tensors)
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    spec.register_vocabulary(sorted(ids, key=ids.get))
    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.config.alignment_heads = decoding["alignment_heads"]
    spec.config.lang_ids = sorted(decoding.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8_float32")
    return spec


def _fill(spec: Any, tensors: Any) -> None:
    def tensor(name: str) -> np.ndarray:
        return tensors.get_tensor(f"model.{name}").astype(np.float32)

    def linear(target: Any, *names: str) -> None:
        weights = [tensor(f"{name}.weight") for name in names]
        biases = (
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else tensor(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        )
        target.weight, target.bias = np.concatenate(weights), np.concatenate([*biases])

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = tensor(f"{name}.weight"), tensor(f"{name}.bias")

    def attention(target: Any, name: str, *fused: str) -> None:
        for part, letters in zip(target.linear, [*fused, ["out"]], strict=True):
            linear(part, *(f"{name}.{letter}_proj" for letter in letters))
        norm(target.layer_norm, f"{name}_layer_norm")

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensor("decoder.embed_tokens.weight")
    for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = tensor(f"{name}.embed_positions.weight")
        norm(half.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            at = f"{name}.layers.{number}"
            attention(layer.self_attention, f"{at}.self_attn", "qkv")
            if name == "decoder":
                attention(layer.attention, f"{at}.encoder_attn", "q", "kv")
            linear(layer.ffn.linear_0, f"{at}.fc1")
            linear(layer.ffn.linear_1, f"{at}.fc2")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
