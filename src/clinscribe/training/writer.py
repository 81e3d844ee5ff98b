"""Two networks that write statements out of a transcript's own words."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 256
STATE_WIDTH = 4 * WIDTH

_FAR = 1e4
_REACH = 20
_DROPOUT = 0.12


class Listener(nn.Module):
    """Reads the encoder's words again from end to end, since a word's field depends on the stage of the visit."""

    def __init__(self, vector_width: int, feature_count: int, tag_count: int) -> None:
        super().__init__()
        self.scale, self.vectors = nn.LayerNorm(vector_width), nn.Linear(vector_width, WIDTH)
        self.features = nn.Linear(feature_count, WIDTH)
        self.sweeps = nn.ModuleList(nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True) for _ in range(2))
        for name, bias in self.sweeps.named_parameters():
            if "bias_ih" in name:
                bias.data[WIDTH // 2 : WIDTH] = torch.linspace(-1, 3, WIDTH // 2)
        self.norm, self.tags = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, tag_count)
        nn.init.constant_(self.tags.bias, -2)

    def forward(self, words: Tensor, features: Tensor) -> Tensor:
        """For each word, its memory followed by its tags."""
        hidden = self.vectors(functional.dropout(self.scale(words), _DROPOUT, self.training)) + self.features(features)
        for sweep in self.sweeps:
            hidden = hidden + 1.5 * sweep(functional.dropout(hidden, _DROPOUT, self.training))[0]
        memory = self.norm(hidden)
        return torch.cat([memory, self.tags(memory)], -1)


class Writer(nn.Module):
    """Chooses a statement's next word: one of its own few, or a form of a word in the window.

    The second axis of `chosen`, `cursor` and `used` is time in training, and the beam in `forward`.
    """

    def __init__(self, own_count: int, form_count: int) -> None:
        super().__init__()
        self.own_count, self.form_count = own_count, form_count
        self.embedding = nn.Embedding(own_count + form_count, WIDTH)
        self.neighbours = nn.Linear(4 * WIDTH, WIDTH)
        self.sweeps = nn.ModuleList(nn.LSTM(WIDTH, WIDTH, batch_first=True) for _ in range(2))
        self.glances = nn.ModuleList(_Glance() for _ in range(2))
        self.feed = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH))
        self.pointer, self.own = _Scores(1), nn.Linear(WIDTH, own_count)
        self.wanted_form, self.likely_form = nn.Linear(WIDTH, form_count), nn.Linear(WIDTH, form_count)
        self.wanted_form.bias.data[0] = 3

    def _choose(
        self,
        sweep: Callable[[int, Tensor], Tensor],
        memory: Tensor,
        exists: Tensor,
        inside: Tensor,
        chosen: Tensor,
        cursor: Tensor,
        used: Tensor,
    ) -> Tensor:
        ahead = torch.arange(memory.shape[1]) - cursor[..., None]
        was_taken = chosen >= self.own_count
        kind = torch.where(was_taken, self.own_count + (chosen - self.own_count) % self.form_count, chosen)
        at_cursor = (ahead == 0).float()
        to_come = inside[:, None] * (ahead > 0)
        gist = 2 * to_come / (to_come.sum(-1, keepdim=True) + 2)
        pools = [at_cursor * was_taken[..., None], at_cursor, (ahead == 1).float(), gist]
        near = (torch.stack(pools, 2).flatten(1, 2) @ memory).unflatten(1, (-1, 4)).flatten(2)
        hidden = 0.7 * self.embedding(kind) + self.neighbours(near)

        marks = torch.stack([inside[:, None].expand_as(used), used, to_come], -1)
        view = (memory, ahead.clamp(-_REACH, _REACH) + _REACH, marks, (exists.amax(-1)[:, None, None] - 1) * _FAR)
        for depth, glance in enumerate(self.glances):
            hidden = hidden + 2 * sweep(depth, self._ready(hidden))
            hidden = hidden + glance(self._ready(hidden), *view)
        hidden = self._ready(hidden + self.feed(self._ready(hidden)))
        forms = self.wanted_form(hidden)[:, :, None] + (self.likely_form(memory) + (exists - 1) * _FAR)[:, None]
        taken = self.pointer(hidden, *view)[:, :, 0, :, None] + forms.log_softmax(-1)
        return torch.cat([self.own(hidden), taken.flatten(2)], -1)

    def _ready(self, hidden: Tensor) -> Tensor:
        return functional.dropout(functional.layer_norm(hidden, (WIDTH,)), _DROPOUT / 2, self.training)

    def follow(self, *inputs: Tensor) -> Tensor:
        """The logits of every next choice, given the true ones before it."""
        return self._choose(lambda depth, hidden: self.sweeps[depth](hidden)[0], *inputs)

    def forward(
        self,
        memory: Tensor,
        exists: Tensor,
        inside: Tensor,
        chosen: Tensor,
        cursor: Tensor,
        used: Tensor,
        state: Tensor,
    ) -> Tensor:
        """One step for each beam: its next state, followed by the chance of each choice."""
        states = list(state.chunk(4, -1))

        def sweep(depth: int, hidden: Tensor) -> Tensor:
            for_input, for_state, input_bias, state_bias = self.sweeps[depth].parameters()
            gates = functional.linear(hidden, for_input, input_bias)
            gates = gates + functional.linear(states[depth], for_state, state_bias)
            admit, keep, news, show = gates.chunk(4, -1)
            states[2 + depth] = keep.sigmoid() * states[2 + depth] + admit.sigmoid() * news.tanh()
            states[depth] = show.sigmoid() * states[2 + depth].tanh()
            return states[depth]

        logits = self._choose(sweep, memory, exists, inside, chosen, cursor, used)
        return torch.cat([*states, logits.softmax(-1)], -1)


class _Scores(nn.Module):
    """Scores the window's words by what they are, by how far they lie from the last word taken, and by their marks."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(WIDTH, heads * WIDTH)
        self.distance, self.marks = nn.Linear(WIDTH, heads * (2 * _REACH + 1)), nn.Linear(WIDTH, heads * 3)
        ahead = torch.arange(-_REACH, _REACH + 1)
        self.distance.bias.data = torch.cat([3 - (ahead - 1).abs().sqrt() * 1.5 / (1 + 2 * h) for h in range(heads)])
        self.marks.bias.data = torch.tensor([0.5, -2, 1]).repeat(heads)

    def forward(self, hidden: Tensor, memory: Tensor, distances: Tensor, marks: Tensor, absent: Tensor) -> Tensor:
        queries = self.query(hidden).unflatten(-1, (self.heads, WIDTH)).flatten(1, 2) / WIDTH**0.5
        scores = (queries @ memory.transpose(1, 2)).unflatten(1, (-1, self.heads))
        by_distance = self.distance(hidden).unflatten(-1, (self.heads, -1))
        scores = scores + by_distance.gather(-1, distances[:, :, None].expand_as(scores))
        return scores + self.marks(hidden).unflatten(-1, (self.heads, 3)) @ marks.transpose(2, 3) + absent


class _Glance(nn.Module):
    def __init__(self, heads: int = 3) -> None:
        super().__init__()
        self.scores, self.merge = _Scores(heads), nn.Linear(heads * WIDTH, WIDTH)

    def forward(self, hidden: Tensor, memory: Tensor, *view: Tensor) -> Tensor:
        attention = self.scores(hidden, memory, *view).softmax(-1)
        return self.merge((attention.flatten(1, 2) @ memory).unflatten(1, (-1, self.scores.heads)).flatten(2))
