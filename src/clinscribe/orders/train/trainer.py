"""Trains the order model. The encoder and the reader learn together."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn import functional

from clinscribe.orders.labels import (
    ACTIONS,
    KIND,
    LONGEST_REASON,
    OPENS,
    ORDER_TYPES,
    OUTPUT_COUNT,
    REASON_END,
    REASON_START,
    ROLE,
    SAME,
    STATUS,
    STATUSES,
    TAG_COUNT,
)
from clinscribe.orders.local.context import FEATURE_COUNT, Context, Contexts, batch_contexts
from clinscribe.orders.local.mentions import Mention
from clinscribe.orders.train.answers import Answer, marked_answers, placed_answers, word_tags
from clinscribe.orders.train.lessons import Example, lessons
from clinscribe.orders.train.material import Material
from clinscribe.runtime.model import write_settings
from clinscribe.runtime.pieces import Piecer
from clinscribe.training.base import DEFAULT_BASE, load_base
from clinscribe.training.export import export, export_encoder
from clinscribe.training.labels import UNKNOWN
from clinscribe.training.loop import fit
from clinscribe.training.losses import binary_loss, choice_loss
from clinscribe.training.networks import Encoder
from clinscribe.training.sweeper import Sweeper

_WIDTH = 160
_WINDOW: dict[str, Any] = {"length": 224, "margin": 16}
_BATCH_PIECES, _BATCH_WORDS = 1000, 8000
_MENTIONS_IN_A_STEP = 50
_IMPOSSIBLE = -1e4
_MASKED = 0.03


class _Trainer:
    def __init__(self, base: str, seed: int) -> None:
        torch.manual_seed(seed)
        self._rng = Random(seed)
        model, self._tokenizer_file = load_base(base)
        # A sentence encoder's top layers blur its words together. Without them it learns faster and runs faster.
        model.encoder.layer = model.encoder.layer[: -(len(model.encoder.layer) // 3) or None]
        self._piecer = Piecer(self._tokenizer_file, **_WINDOW)
        self.encoder = Encoder(model, _WIDTH, TAG_COUNT).train()
        self.reader = Sweeper(_WIDTH, TAG_COUNT, FEATURE_COUNT, OUTPUT_COUNT, shared=ROLE.stop).train()

    def losses(self, examples: list[Example]) -> dict[str, Tensor]:
        texts = [["[MASK]" if self._rng.random() < _MASKED else w for w in example.talk.said] for example in examples]
        encoded = self.encoder.words(list(self._piecer.batches(texts, _BATCH_PIECES)), sum(map(len, texts)))
        tags = encoded[:, _WIDTH:]
        seen = tags.detach().numpy()

        answers: dict[Mention, Answer] = {}
        offsets: dict[Mention, int] = {}
        contexts, first = [], 0
        for example, text in zip(examples, texts, strict=True):
            own = seen[first : first + len(text)]
            if example.orders is None:
                found = marked_answers(example.talk, own, example.marks)
            else:
                found = placed_answers(example.talk, own, example.orders)
            answers |= {answer.mention: answer for answer in found}
            offsets |= {answer.mention: first for answer in found}
            around = Contexts(example.talk, own, sorted((a.mention for a in found), key=lambda m: m.start)).around
            contexts += [around(answer.mention) for answer in found if self._is_worth_reading(answer)]
            first += len(text)

        losses = defaultdict(lambda: torch.zeros(()), tags=_tag_loss(tags, examples))
        if answers:
            words = [range(offsets[m] + m.start, offsets[m] + m.end) for m in answers]
            starts = np.cumsum([0, *map(len, words)])[:-1]
            logits = functional.embedding_bag(_tensor(np.concatenate(words)), tags[:, STATUS], _tensor(starts))
            losses["status"] = _status_loss(logits, [(a.as_spoken, a.weight) for a in answers.values()])
        for group, index, features in batch_contexts(contexts, _BATCH_WORDS):
            index += np.array([offsets[context.mention] for context in group])[:, None]
            output = self.reader(functional.embedding(_tensor(index), encoded), _tensor(features))
            for name, loss in _reading_losses(group, [answers[c.mention] for c in group], output).items():
                losses[name] = losses[name] + loss
        return {name: loss / _MENTIONS_IN_A_STEP for name, loss in losses.items()}

    def _is_worth_reading(self, answer: Answer) -> bool:
        is_doubtful = self._rng.random() < 0.1 + 5 * answer.mention.ordered
        return answer.mention.kind in ORDER_TYPES and (answer.as_spoken[0] in ACTIONS or is_doubtful)

    def save(self, folder: Path, settings: dict[str, object]) -> None:
        shutil.copyfile(self._tokenizer_file, folder / "tokenizer.json")
        export_encoder(self.encoder, folder, bits=7)
        context = {"words": torch.ones(2, 9, _WIDTH + TAG_COUNT), "features": torch.ones(2, 9, FEATURE_COUNT)}
        export(self.reader, context, folder / "reader.onnx")
        write_settings(folder, "orders", {"window": _WINDOW, **settings})


def _tensor(values: ArrayLike) -> Tensor:
    return torch.from_numpy(np.asarray(values))


def _tag_loss(tags: Tensor, examples: list[Example]) -> Tensor:
    kinds, roles, opens = _tensor(np.concatenate([*map(word_tags, examples)], 1))
    return (
        0.5 * choice_loss(tags[:, KIND], kinds)
        + 0.15 * choice_loss(tags[:, ROLE], roles)
        + 0.5 * binary_loss(tags[:, OPENS], opens)
    )


def _status_loss(logits: Tensor, truths: list[tuple[Sequence[str], float]]) -> Tensor:
    """Whether it is an order at all matters most, so that is asked a second time."""
    allowed = [[status in statuses for status in STATUSES] for statuses, _ in truths]
    side = [[(status in ACTIONS) == (statuses[0] in ACTIONS) for status in STATUSES] for statuses, _ in truths]
    right = logits.log_softmax(-1).where(_tensor([allowed, side]), _IMPOSSIBLE).logsumexp(-1)
    return -0.6 * (right * _tensor(np.array([weight for _, weight in truths], dtype=np.float32))).sum()


def _reading_losses(contexts: list[Context], answers: list[Answer], output: Tensor) -> dict[str, Tensor]:
    roles, same = np.full((2, *output.shape[:2]), UNKNOWN)
    for line, (context, answer) in enumerate(zip(contexts, answers, strict=True)):
        roles[line, : len(context.index)] = answer.roles(context)
        same[line, : len(context.index)] = answer.sameness(context)
    pointers = [(c.own, len(c.index), *a.reason_ends(c)) for c, a in zip(contexts, answers, strict=True)]
    own, length, start, end = _tensor(pointers).T
    places = torch.arange(output.shape[1])
    is_word = places < length[:, None]
    may_end = is_word & (places >= start[:, None]) & (places < start[:, None] + LONGEST_REASON)
    statuses = output[torch.arange(len(own)), own, STATUS]
    return {
        "final": _status_loss(statuses, [(answer.in_the_end, answer.weight) for answer in answers]),
        "details": 0.3 * choice_loss(output[..., ROLE].flatten(0, 1), _tensor(roles).flatten()),
        "same": 0.5 * binary_loss(output[..., SAME], _tensor(same)),
        "reason": 0.7 * choice_loss(output[..., REASON_START].where(is_word, _IMPOSSIBLE), start)
        + 0.4 * choice_loss(output[..., REASON_END].where(may_end, _IMPOSSIBLE), end),
    }


def train(
    material: Material,
    folder: Path,
    base: str = DEFAULT_BASE,
    steps: int = 2190,
    seed: int = 0,
    report: Callable[[str], None] = print,
) -> None:
    trainer = _Trainer(base, seed)
    folder.mkdir(parents=True, exist_ok=True)
    encoder, reader = trainer.encoder, trainer.reader
    rates = [
        (encoder.base.parameters(), 2e-4),
        (encoder.project.parameters(), 5e-4),
        (encoder.tagger.parameters(), 1e-3),
        (reader.parameters(), 2e-3),
    ]
    pretrained = [parameter for parameter in encoder.base.encoder.parameters() if parameter.ndim == 2]
    matrix_rates = [(pretrained, 5e-4), (reader.matrices(), 2e-3)]
    fit(rates, lessons(material, steps, Random(seed)), trainer.losses, steps, report, matrix_rates)
    trainer.save(folder, {"base": Path(base).name, "steps": steps, "seed": seed})
