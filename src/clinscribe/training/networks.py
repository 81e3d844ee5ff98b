"""The networks: a pretrained encoder with a tagging head, and a small reader that compares two texts."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from clinscribe.runtime.pieces import Batch

_FAR = 1e4


class Encoder(nn.Module):
    def __init__(self, base: Any, width: int, tag_count: int) -> None:
        super().__init__()
        self.base = base
        base_width = base.config.hidden_size
        # A dictation changes subject every few words, so attention fades with distance, each head at its own rate.
        self.slopes = nn.Buffer(torch.logspace(-0.6, -1.7, base.config.num_attention_heads))
        self.project = nn.Linear(base_width, width, bias=False)
        # An orthogonal start keeps the base model's sense of which words are alike.
        nn.init.orthogonal_(self.project.weight)
        self.tagger = _Tagger(base_width, tag_count)
        self.output_width = width + tag_count

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """For each piece, its vector followed by its tags."""
        bias = (mask[:, None, None, :] - 1) * _FAR - self.slopes[:, None, None] * _ahead(mask).abs()
        hidden = self.base(input_ids=ids, attention_mask=bias).last_hidden_state
        pieces = self.base.get_input_embeddings()(ids)
        return torch.cat([self.project(hidden + 2 * pieces), self.tagger(hidden, pieces, mask)], -1)

    def words(self, batches: list[Batch], count: int, learning_share: float = 1) -> Tensor:
        """Only that share of the batches, drawn at random, pays for a backward pass."""
        result = torch.zeros(count, self.output_width)
        for batch in batches:
            ids, mask, source, word, share = map(torch.from_numpy, vars(batch).values())
            with torch.set_grad_enabled(bool(torch.rand(()) < learning_share)):
                pieces = self(ids, mask).flatten(0, 1)
            pieces = pieces.detach() + (pieces - pieces.detach()) / learning_share
            result = result.index_add(0, word, pieces[source] * share[:, None])
        return result


class _Tagger(nn.Module):
    """A sentence encoder blurs word order, so the tagger also looks at its neighbours and at the bare pieces."""

    def __init__(self, base_width: int, tag_count: int, width: int = 128) -> None:
        super().__init__()
        self.in_context, self.bare = nn.Linear(base_width, width), nn.Linear(base_width, width)
        self.near = nn.Conv1d(width, width, 5, padding=2)
        self.far = nn.Conv1d(width, width, 5, padding=4, dilation=2)
        self.out = nn.Linear(width, tag_count)

    def forward(self, hidden: Tensor, pieces: Tensor, mask: Tensor) -> Tensor:
        mixed = self.in_context(hidden) + self.bare(10 * pieces)
        mixed = functional.dropout(mixed, 0.1, self.training).transpose(1, 2)
        for neighbours in (self.near, self.far):
            mixed = mixed + functional.relu(neighbours(mixed * mask[:, None, :]))
        return self.out(mixed.transpose(1, 2))


class Reader(nn.Module):
    """Scores every position of a pair. Its first four features are: before, inside, after, and the head."""

    def __init__(self, vector_width: int, feature_count: int, output_count: int, width: int = 128) -> None:
        super().__init__()
        self.vectors = nn.Linear(2 * vector_width, width)
        self.features = nn.Linear(feature_count + 2, width)
        nn.init.normal_(self.features.weight, std=0.4)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(3))
        self.norm = nn.LayerNorm(width)
        self.own, self.head = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.out = nn.Linear(width, output_count)
        nn.init.constant_(self.out.bias, -2)

    def forward(self, vectors: Tensor, features: Tensor) -> Tensor:
        present = features.abs().sum(-1).clamp(max=1)
        spoken, inside, head = features[..., :3].sum(-1), features[..., 1], features[..., 3]
        written = present - spoken
        unit = functional.normalize(vectors, dim=-1)
        likeness = unit @ unit.transpose(1, 2)

        # Each position is shown the closest thing on the other side, so that matching need not be learned anew.
        across = spoken[:, :, None] * written[:, None, :] + written[:, :, None] * inside[:, None, :]
        attention = torch.softmax(10 * likeness + (across - 1) * _FAR, -1)
        closest = (attention * likeness).sum(-1, keepdim=True)
        gist = functional.normalize(inside[:, None, :] @ vectors, dim=-1)
        to_gist = (unit * gist).sum(-1, keepdim=True)
        scale = unit.shape[-1] ** 0.5
        compared = torch.cat([unit * scale, unit * (attention @ unit) * scale**2 / 2], -1)
        hidden = self.vectors(functional.dropout(compared, 0.1, self.training))
        hidden = hidden + self.features(torch.cat([features, 3 * closest, 3 * to_gist], -1))

        bias = (present[:, None, None, :] - 1) * _FAR
        for depth, layer in enumerate(self.layers):
            hidden = layer(hidden, bias if depth else bias + _word_order(present))
        hidden = self.norm(hidden)
        return self.out(functional.gelu(self.own(hidden) + self.head(head[:, None, :] @ hidden)))


def _ahead(mask: Tensor) -> Tensor:
    """How far each position lies ahead of each other."""
    places = torch.ones_like(mask[0]).cumsum(0)
    return places[None, :] - places[:, None]


def _word_order(present: Tensor) -> Tensor:
    """Points three heads of the first layer at the word before, the few before, and the few after."""
    ahead = _ahead(present)
    return -torch.stack([1.5 * (ahead + 1).abs(), 0.6 * (ahead + 3).abs(), 0.8 * (ahead - 1.5).abs(), 0 * ahead])


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.before_attention, self.before_feed = nn.LayerNorm(width), nn.LayerNorm(width)
        self.mix, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))

    def forward(self, hidden: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.mix(self.before_attention(hidden)).unflatten(-1, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, bias)
        hidden = hidden + self.merge(attended.transpose(1, 2).flatten(2))
        return hidden + self.feed(self.before_feed(hidden))


class Judge(nn.Module):
    """Corrects a logit, the first of its clues. It is the mean of several small networks, which steadies it."""

    def __init__(self, clues: Tensor, members: int = 6, width: int = 24) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(clues.mean(0)), nn.Buffer(clues.std(0) + 0.05)
        self.members = members
        self.linear = nn.Linear(clues.shape[1], members)
        self.hidden = nn.Linear(clues.shape[1], members * width)
        self.out = nn.Parameter(0.1 * torch.randn(members, width))

    def opinions(self, clues: Tensor) -> Tensor:
        scaled = ((clues - self.mean) / self.spread).clamp(-8, 8)
        hidden = functional.dropout(functional.gelu(self.hidden(scaled)), 0.15, self.training)
        return (
            0.5 * clues[..., :1] + self.linear(scaled) + (hidden.unflatten(-1, (self.members, -1)) * self.out).sum(-1)
        )

    def forward(self, clues: Tensor) -> Tensor:
        return self.opinions(clues).mean(-1)
