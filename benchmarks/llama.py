"""A real llama.cpp server with SmolLM2-135M-Instruct, for tests and benchmarks. `make llama` installs the server."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROGRAM = shutil.which("llama-server") or shutil.which("llama-server", path=Path(__file__).parents[1] / ".llama/bin")

_SECONDS_TO_START = 120
# conda-forge's build has no fast half-precision arithmetic.
_FOR_ANY_BUILD = ("-ctk", "f32", "-ctv", "f32", "--flash-attn", "off")


def write_gguf(path, adapter=None):
    """In eight bits. PEFT itself merges the adapter, as it would for any other server."""
    import gguf
    from huggingface_hub import snapshot_download
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    folder = Path(snapshot_download(BASE, allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
    model = AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    model = PeftModel.from_pretrained(model, adapter).merge_and_unload() if adapter else model
    config, file = model.config, gguf.GGUFWriter(path, "llama")
    _describe(file, config, json.loads((folder / "tokenizer.json").read_bytes()))
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(file)
    renaming = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        weights = parameter.detach()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Rotary pairs are half a head apart in transformers, and side by side in llama.cpp.
            weights = weights.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.dim() > 1 else "F32"]
        stored_as = renaming[name.removesuffix(".weight")] + ".weight"
        file.add_tensor(stored_as, gguf.quantize(weights.numpy(), kind), raw_dtype=kind)
    for write in (file.write_header_to_file, file.write_kv_data_to_file, file.write_tensors_to_file, file.close):
        write()
    return path


def _describe(file, config, tokenizer):
    settings = {
        "block_count": config.num_hidden_layers,
        "context_length": config.max_position_embeddings,
        "embedding_length": config.hidden_size,
        "feed_forward_length": config.intermediate_size,
        "head_count": config.num_attention_heads,
        "head_count_kv": config.num_key_value_heads,
        "layer_norm_rms_eps": config.rms_norm_eps,
        "rope_dimension_count": config.head_dim,
        "rope_freq_base": config.rope_parameters["rope_theta"],
        "tokenizer_model": "gpt2",
        "tokenizer_pre": "smollm",
    }
    by_number = {number: piece for piece, number in tokenizer["model"]["vocab"].items()}
    markers = {each["id"] for each in tokenizer["added_tokens"]}
    normal, control = 1, 3
    settings["token_list"] = [by_number[number] for number in range(len(by_number))]
    settings["token_types"] = [control if number in markers else normal for number in range(len(by_number))]
    for name, value in settings.items():
        getattr(file, f"add_{name}")(value)


@contextmanager
def running(gguf_file, context=4096, settings=_FOR_ANY_BUILD):
    """Yields the server's address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [PROGRAM, "-m", gguf_file, "--host", "127.0.0.1", "--port", port, "-c", context, "--parallel", 1]
    command += ["--threads", os.process_cpu_count(), *settings]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            _wait_for(server, f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _wait_for(server, health):
    deadline = time.monotonic() + _SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if httpx2.get(health, trust_env=False).is_success:
                return
        time.sleep(0.1)
    raise RuntimeError("llama-server did not start")
