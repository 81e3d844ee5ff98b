"""A recurrent network that reads the encoder's words again, with one mention marked."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTH = 64


class Sweeper(nn.Module):
    """Scores every word as it bears on the mention. Its first three features are: the mention, before it, after it."""

    def __init__(self, vector_width: int, tag_count: int, feature_count: int, output_count: int, shared: int) -> None:
        """The first `shared` outputs mean the same as the first tags, and start out as those."""
        super().__init__()
        self.vector_width, width = vector_width, _WIDTH
        self.vectors, self.compared = nn.Linear(vector_width, 2 * width), nn.Linear(vector_width, 2 * width)
        self.features = nn.Linear(tag_count + feature_count + 1, 2 * width)
        nn.init.normal_(self.features.weight, std=0.3)
        self.sweeps = nn.ModuleList(nn.LSTM(2 * width, width, batch_first=True, bidirectional=True) for _ in range(2))
        for name, bias in self.sweeps.named_parameters():
            if "bias_ih" in name:
                # Forget gates that start with memories of 2 to 100 words, since a reason may be far off.
                bias.data[width : 2 * width] = torch.linspace(0, 4.5, width)
                bias.data[:width] = -torch.linspace(0, 3, width)
        self.own, self.mention = nn.Linear(2 * width, 2 * width), nn.Linear(2 * width, 2 * width, bias=False)
        self.out, self.from_tags = nn.Linear(2 * width, output_count), nn.Linear(tag_count, output_count, bias=False)
        self.from_tags.weight.data = 0.7 * torch.eye(output_count, tag_count)
        self.from_tags.weight.data[shared:] = 0

    def matrices(self) -> list[nn.Parameter]:
        inner = (self.vectors, self.compared, self.sweeps, self.own, self.mention)
        return [parameter for part in inner for parameter in part.parameters() if parameter.ndim == 2]

    def forward(self, words: Tensor, features: Tensor) -> Tensor:
        present, marked = features[..., :3].sum(-1, keepdim=True), features[..., :1]
        pool = (marked / marked.sum(1, keepdim=True)).transpose(1, 2)
        tags = words[..., self.vector_width :]
        unit = functional.normalize(words[..., : self.vector_width], dim=-1)
        vectors = functional.dropout(unit * self.vector_width**0.5, 0.15, self.training)
        products = vectors * (pool @ vectors)
        clues = torch.cat([torch.tanh(tags / 4), 2 * features, 2 * products.mean(-1, keepdim=True)], -1)
        hidden = (self.vectors(vectors) + self.compared(products) + self.features(clues)) * present / 2
        for sweep in self.sweeps:
            hidden = hidden + 2 * sweep(hidden)[0] * present
        mixed = functional.gelu(self.own(hidden) + self.mention(pool @ hidden))
        return self.out(mixed) + self.from_tags(tags)
