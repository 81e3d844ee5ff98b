"""Pretrained encoders, from Hugging Face at a pinned revision or from a folder."""

from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from transformers import AutoConfig, AutoModel
from transformers.utils import logging

from clinscribe.errors import ModelError

DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LARGER_BASE = "sentence-transformers/all-mpnet-base-v2"
LARGER_MULTILINGUAL_BASE = "FacebookAI/xlm-roberta-base"
REVISIONS = {
    DEFAULT_BASE: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_BASE: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    LARGER_BASE: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    LARGER_MULTILINGUAL_BASE: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
_FILES = ["model.safetensors", "config.json", "tokenizer*.json", "vocab.*", "merges.txt", "*.model"]


def load_base(name: str, layers: int | None = None) -> tuple[Any, Path]:
    """The model, with no more than its first `layers`, and its tokenizer file."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        folder = Path(name)
        if not folder.is_dir():
            folder = Path(snapshot_download(name, revision=REVISIONS.get(name), allow_patterns=_FILES))
        config = AutoConfig.from_pretrained(folder)
        config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
        # On a CPU, dropout costs a fifth of the step; the varied text does its job.
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0.0
        model = AutoModel.from_pretrained(folder, config=config, use_safetensors=True, dtype=torch.float32)
    except Exception as error:  # the hub and its HTTP client raise many unrelated kinds
        raise ModelError(
            f"The base model {name} cannot be loaded ({type(error).__name__}). It needs model.safetensors. "
            "Connect to huggingface.co once, or pass its folder as --base."
        ) from None
    model.pooler = None
    # Words that the corpus never uses must keep their places among those that it does.
    model.get_input_embeddings().requires_grad_(False)
    return model, folder / "tokenizer.json"
