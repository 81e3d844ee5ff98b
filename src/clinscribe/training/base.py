"""Pretrained encoders, from Hugging Face at a pinned revision or from a folder."""

from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from transformers import AutoModel
from transformers.utils import logging

from clinscribe.errors import ModelError

DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISIONS = {
    DEFAULT_BASE: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_BASE: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def load_base(name: str) -> tuple[Any, Path]:
    """The model and its tokenizer file."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        folder = Path(name)
        if not folder.is_dir():
            files = ["config.json", "tokenizer.json", "model.safetensors"]
            folder = Path(snapshot_download(name, revision=_REVISIONS.get(name), allow_patterns=files))
        # On a CPU, dropout costs a fifth of the step; the varied text does its job.
        model = AutoModel.from_pretrained(
            folder, use_safetensors=True, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
    except Exception as error:  # the hub and its HTTP client raise many unrelated kinds
        raise ModelError(
            f"The base model {name} cannot be loaded ({type(error).__name__}). "
            "Connect to huggingface.co once, or pass its folder as --base."
        ) from None
    model.pooler = None
    # Words that the corpus never uses must keep their places among those that it does.
    model.get_input_embeddings().requires_grad_(False)
    return model, folder / "tokenizer.json"
