"""Any pretrained encoder, cut short, whose weights change only by a low-rank adapter (LoRA)."""

import json
import re
from collections.abc import Sequence, Set
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoTokenizer

from clinscribe.errors import ModelError
from clinscribe.runtime.borrowed import adapted
from clinscribe.runtime.cache import Arrays
from clinscribe.runtime.pieces import Piecer
from clinscribe.training.base import load_base
from clinscribe.training.export import export_encoder

_RANK = 32
_BATCH_PIECES = 700


class AdaptedEncoder(nn.Module):
    """Gives each piece its state at the first, middle and last layer. Making one writes its tokenizer to `folder`."""

    def __init__(self, name: str, layers: int, alphabet: Set[str], window: dict[str, Any], folder: Path) -> None:
        super().__init__()
        self.base, tokenizer_file = load_base(name, layers)
        self.base.requires_grad_(False)
        self._rows = _write_tokenizer(tokenizer_file.parent, alphabet, folder / "tokenizer.json")
        self._piecer = Piecer(folder / "tokenizer.json", **window)
        self.base.set_input_embeddings(_HalfTable(self.base.get_input_embeddings().weight[self._rows]))
        for path, module in list(self.base.named_modules()):
            if isinstance(module, nn.Linear):
                self.base.set_submodule(path, _Adapter(module))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.base(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        return torch.cat([states[0], states[len(states) // 2], states[-1]], -1)

    def words(self, lines: Sequence[Sequence[str]]) -> Tensor:
        """The mean of its pieces for every word of every line, in order."""
        owners, shares = [], []
        for batch in self._piecer.batches(lines, _BATCH_PIECES):
            ids, mask, source, word, share = map(torch.from_numpy, vars(batch).values())
            owners.append(word)
            shares.append(self(ids, mask).flatten(0, 1)[source] * share[:, None])
        pieces = torch.cat(shares)
        return torch.zeros(sum(map(len, lines)), pieces.shape[1]).index_add(0, torch.cat(owners), pieces)

    def save(self, folder: Path) -> tuple[list[int], dict[str, Arrays]]:
        """Merges the adapters and exports. Returns the base's pieces that are kept, and each adapter by its weight."""
        adapters = {}
        for path, module in list(self.base.named_modules()):
            if isinstance(module, _Adapter):
                adapters[f"{path}.weight"] = adapter = module.rounded()
                module.linear.weight.data = torch.from_numpy(adapted(module.linear.weight.numpy(), adapter))
                self.base.set_submodule(path, module.linear)
        export_encoder(self, folder, bits=7, tables=False)
        return self._rows, adapters


class _Adapter(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.down = nn.Parameter(torch.randn(_RANK, linear.in_features) / linear.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, _RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.linear(inputs) + inputs @ self.down.T @ self.up.T

    def rounded(self) -> Arrays:
        up, down = self.up.detach().numpy(), self.down.detach().numpy()
        up_step, down_step = (max(np.abs(matrix).max(), 1e-9) / 127 for matrix in (up, down))
        return {
            "up": np.round(up / up_step).astype(np.int8),
            "down": np.round(down / down_step).astype(np.int8),
            "step": np.array([up_step * down_step], dtype=np.float32),
        }


class _HalfTable(nn.Module):
    """Word pieces differ too much in scale to share one of eight bits."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.weight = nn.Buffer(table.detach().half())

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight).float()


def _write_tokenizer(source: Path, alphabet: Set[str], path: Path) -> list[int]:
    """A multilingual vocabulary is mostly other scripts, and slow to load, so those pieces are left out."""
    try:
        # Words are given one at a time, and each must be read as if a space came before it.
        tokenizer = AutoTokenizer.from_pretrained(source, add_prefix_space=True).backend_tokenizer
    except Exception as error:  # as in load_base
        raise ModelError(f"The base model has no usable tokenizer.json ({type(error).__name__}).") from None
    content = json.loads(tokenizer.to_str())
    rows = list(range(tokenizer.get_vocab_size()))
    if content["model"]["type"] == "Unigram":
        pieces = content["model"]["vocab"]
        rows = [
            row
            for row, (piece, _) in enumerate(pieces)
            if alphabet >= set(piece.lstrip("▁")) or re.fullmatch(r"<.+>|\[.+\]", piece)
        ]
        content["model"]["vocab"] = [(pieces[row][0], round(pieces[row][1], 3)) for row in rows]
        content["model"]["unk_id"] = rows.index(content["model"]["unk_id"])
        content["added_tokens"] = []
    path.write_text(json.dumps(content, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")
    return rows
