"""A recurrent network that reads an encoder's words and scores every short span of them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTH, _SPAN_WIDTH = 320, 96
_DROPOUT, _BLANKED_WORDS = 0.25, 0.05


class Spanner(nn.Module):
    def __init__(
        self, sample: Tensor, word_hints: int, span_hints: int, longest: int, classes: int, word_outputs: int
    ) -> None:
        """`sample` is some of the encoder's output, whose dimensions differ greatly in size."""
        super().__init__()
        self.longest = longest
        self.mean, self.scale = nn.Buffer(sample.mean(0)), nn.Buffer(1 / (sample.std(0) + 1e-3))
        self.vectors, self.word_hints = nn.Linear(sample.shape[1], _WIDTH), nn.Linear(word_hints, _WIDTH)
        nn.init.normal_(self.word_hints.weight, std=0.2)
        self.sweeps = nn.ModuleList(nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True) for _ in (1, 2))
        self.edges, self.span_hints = nn.Linear(_WIDTH, 3 * _SPAN_WIDTH), nn.Linear(span_hints, _SPAN_WIDTH)
        self.lengths = nn.Parameter(torch.zeros(longest, _SPAN_WIDTH))
        self.spans, self.words = nn.Linear(_SPAN_WIDTH, classes), nn.Linear(_WIDTH, word_outputs)
        self.spans.bias.data[0] = 6  # nearly every span is no entity

    def matrices(self) -> list[nn.Parameter]:
        inner = (self.vectors, self.sweeps, self.edges)
        return [parameter for part in inner for parameter in part.parameters() if parameter.ndim == 2]

    def forward(self, vectors: Tensor, word_hints: Tensor, span_hints: Tensor) -> Tensor:
        """For each word, the classes of each span that starts at it, and then its own outputs."""
        hidden = self.vectors((vectors - self.mean) * self.scale)
        if self.training:
            hidden = hidden * (torch.rand_like(hidden[..., :1]) > _BLANKED_WORDS)
        hidden = hidden + self.word_hints(word_hints)
        for sweep in self.sweeps:
            hidden = hidden + 2 * sweep(self._dropped(hidden))[0]
        hidden = self._dropped(functional.layer_norm(hidden, (_WIDTH,)))

        first, last, inside = self.edges(hidden).chunk(3, -1)
        steps = torch.arange(self.longest)
        ends = (torch.arange(hidden.shape[1])[:, None] + steps).clamp(max=hidden.shape[1] - 1).flatten()
        last, inside = (part.index_select(1, ends).unflatten(1, (-1, self.longest)) for part in (last, inside))
        spans = first[:, :, None] + last + inside.cumsum(2) / (steps[:, None] + 1) + self.lengths
        spans = self.spans(functional.relu(spans + self.span_hints(span_hints)))
        return torch.cat([spans.flatten(2), self.words(hidden)], -1)

    def _dropped(self, hidden: Tensor) -> Tensor:
        return functional.dropout(hidden, _DROPOUT, self.training)
