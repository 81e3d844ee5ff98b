"""Trains the flowsheet model. The encoder, the retrieval and the reader learn together."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from clinscribe.flowsheet.local import retrieval
from clinscribe.flowsheet.local.cards import Deck
from clinscribe.flowsheet.local.pairs import OUTPUT_COUNT, Feature, Heard, Pair, batch_pairs
from clinscribe.flowsheet.local.statements import OPENS, TAG_COUNT, cut
from clinscribe.flowsheet.local.targets import Label, place, target_index, target_of
from clinscribe.flowsheet.train.answers import answer
from clinscribe.flowsheet.train.corpus import Ward
from clinscribe.flowsheet.train.lessons import Example, Lesson, lessons
from clinscribe.flowsheet.train.material import Material, judged_cases
from clinscribe.runtime.model import SHIPPED, Model, write_settings
from clinscribe.runtime.pieces import Floats, Piecer
from clinscribe.training.base import DEFAULT_BASE, load_base
from clinscribe.training.export import export, export_encoder
from clinscribe.training.loop import fit
from clinscribe.training.networks import Encoder, Judge, Reader

_WIDTH = 192
_RIVALS = 3


@dataclass
class _Case:
    """A statement with what it should fill, what it only seems to, and what its dictation charted somewhere."""

    heard: Heard
    charted: Sequence[Label]
    traps: Sequence[Label] = ()
    elsewhere: Sequence[Label] = ()


class _Trainer:
    def __init__(self, base: str, seed: int) -> None:
        torch.manual_seed(seed)
        self._noise = np.random.default_rng(seed)
        model, self._tokenizer_file = load_base(base)
        self._piecer = Piecer(self._tokenizer_file)
        self.encoder = Encoder(model, _WIDTH, TAG_COUNT).train()
        self.reader = Reader(_WIDTH, len(Feature), OUTPUT_COUNT).train()

    def _encode(self, texts: Sequence[Sequence[str]], learning_share: float = 1) -> Tensor:
        return self.encoder.words(list(self._piecer.batches(texts)), sum(map(len, texts)), learning_share)

    def losses(self, lesson: Lesson) -> dict[str, Tensor]:
        deck = Deck(lesson.rows)
        members = torch.from_numpy(deck.slot_words)
        offsets = torch.from_numpy(deck.slot_starts[:-1])
        slots = functional.embedding_bag(members, self._encode(deck.texts, 0.5)[:, :_WIDTH], offsets, mode="mean")
        encoded = self._encode([[word.text for word in example.words] for example in lesson.examples])
        words, tags = encoded[:, :_WIDTH], encoded[:, _WIDTH:]

        groups = _cases(lesson.examples, tags.detach().numpy())
        cases = [case for group in groups for case in group]
        heard = [case.heard for case in cases]
        membership = np.zeros((len(cases), len(words)), dtype=np.float32)
        for line, each in enumerate(heard):
            membership[line, each.index[each.inside]] = 1
        overlap = torch.from_numpy(retrieval.overlaps(deck, heard))
        statements = torch.from_numpy(membership) @ words
        scores = retrieval.target_scores(statements, retrieval.target_vectors(deck, slots), overlap)
        _place_loose_labels(groups, deck, scores.detach().numpy())

        losses = {"retrieval": 0.5 * _retrieval_loss(cases, deck, scores)}
        losses["reader"] = self._reader_loss(cases, deck, scores.detach().numpy(), words, slots)
        known = [example.tags for example in lesson.examples if example.tags is not None]
        if known:
            losses["tags"] = _tag_loss(tags, torch.from_numpy(np.concatenate(known)))
        return losses

    def _reader_loss(self, cases: list[_Case], deck: Deck, scores: Floats, words: Tensor, slots: Tensor) -> Tensor:
        by_card = retrieval.card_scores(deck, scores)
        order = np.argsort(-by_card - self._noise.gumbel(size=by_card.shape))
        pairs, truths = [], []
        for case, ranked in zip(cases, order, strict=True):
            named = {label.key for label in (*case.charted, *case.traps)}
            rivals = [deck.cards[card] for card in ranked[:12] if deck.cards[card].row.id not in named]
            count = _RIVALS if case.charted else 2 if len(case.heard.stems) > 1 else int(self._noise.random() < 0.3)
            for card in [card for card in deck.cards if card.row.id in named] + rivals[:count]:
                pairs.append(Pair(case.heard, card))
                truths.append(answer(pairs[-1], case.charted, case.elsewhere))

        vectors = torch.cat([words, slots])
        total = torch.zeros(())
        for batch in batch_pairs(pairs, len(words)):
            logits = self.reader(
                functional.embedding(torch.from_numpy(batch.index), vectors), torch.from_numpy(batch.features)
            )
            truth, weight = padded = np.zeros((2, *logits.shape), dtype=np.float32)
            for line, member in enumerate(batch.members):
                padded[:, line, : len(pairs[member])] = truths[member]
            total = total + functional.binary_cross_entropy_with_logits(
                logits, torch.from_numpy(truth), torch.from_numpy(weight), reduction="sum"
            )
        return total / max(len(cases), 1)

    def save(self, folder: Path) -> None:
        shutil.copyfile(self._tokenizer_file, folder / "tokenizer.json")
        export_encoder(self.encoder, folder, bits=8)  # seven cost it a point of F1
        pair = {"vectors": torch.ones(2, 9, _WIDTH), "features": torch.ones(2, 9, len(Feature))}
        export(self.reader, pair, folder / "reader.onnx", bits=7)


def _cases(examples: list[Example], tags: Floats) -> list[list[_Case]]:
    groups, first = [], 0
    for example in examples:
        if example.tags is None:
            statements = cut(example.words, tags[first : first + len(example.words)])
            groups.append([_Case(Heard(statement, first), [], elsewhere=example.loose) for statement in statements])
        else:
            groups.append([_Case(Heard(said, first), charted, traps) for said, charted, traps in example.marked])
        first += len(example.words)
    return groups


def _place_loose_labels(groups: list[list[_Case]], deck: Deck, scores: Floats) -> None:
    index, first = target_index(deck), 0
    for group in groups:
        for label in group[0].elsewhere if group else ():
            target = target_of(label, index)
            if target is not None:
                row = deck.row_of(target)
                at = place(label, row, [case.heard for case in group], scores[first : first + len(group), target])
                if at is not None:
                    group[at].charted = [*group[at].charted, label]
        first += len(group)


def _retrieval_loss(cases: list[_Case], deck: Deck, scores: Tensor) -> Tensor:
    """Each right target against all the wrong ones, so that a statement's several targets do not compete."""
    index = target_index(deck)
    right = np.zeros(scores.shape, dtype=bool)
    for line, case in enumerate(cases):
        targets = (target_of(label, index) for label in (*case.charted, *case.traps))
        right[line, [target for target in targets if target is not None]] = True
    chosen = torch.from_numpy(right)
    wrong = torch.logsumexp(scores.masked_fill(chosen, -1e4), 1, keepdim=True)
    return functional.softplus(wrong - scores)[chosen].sum() / max(int(right.sum()), 1)


def _tag_loss(tags: Tensor, truth: Tensor) -> Tensor:
    standing = functional.cross_entropy(tags[:, :OPENS], truth[:, :OPENS])
    return standing + 4 * functional.binary_cross_entropy_with_logits(tags[:, OPENS:], truth[:, OPENS:])


def train(
    material: Material,
    folder: Path,
    base: str = DEFAULT_BASE,
    steps: int = 3000,
    seed: int = 0,
    report: Callable[[str], None] = print,
) -> None:
    trainer = _Trainer(base, seed)
    folder.mkdir(parents=True, exist_ok=True)
    encoder, reader = trainer.encoder, trainer.reader
    rates = [
        (encoder.base.parameters(), 2e-4),
        (encoder.project.parameters(), 3e-4),
        (encoder.tagger.parameters(), 1e-3),
        (reader.parameters(), 1.5e-3),
    ]
    inner = (reader.vectors, reader.layers, reader.own, reader.head)
    matrices = [parameter for part in inner for parameter in part.parameters() if parameter.ndim == 2]
    batches = lessons(material.wards, material.charted, steps, Random(seed))
    fit(rates, batches, trainer.losses, steps, report, [(matrices, 2e-3)])
    trainer.save(folder)
    finish(material.tuning, folder, {"base": Path(base).name, "steps": steps, "seed": seed}, report)


def finish(tuning: Sequence[Ward], folder: Path, settings: dict[str, Any], report: Callable[[str], None]) -> None:
    """Fits the judge to the exported networks, so that it is calibrated on what will really run."""
    write_settings(folder, "flowsheet", settings)
    if tuning:
        report(f"Fitting the judge on {len(tuning)} tuning wards")
        clues, right = map(torch.from_numpy, judged_cases(tuning, Model("flowsheet", folder)))
        export(fit_judge(clues, right), {"clues": clues[:9].expand(2, -1, -1)}, folder / "judge.onnx")
    else:
        report("No tuning folder was given, so the bundled judge is used, and confidences may be off")
        shutil.copyfile(SHIPPED / "flowsheet" / "judge.onnx", folder / "judge.onnx")
    write_settings(folder, "flowsheet", settings)


def fit_judge(clues: Tensor, right: Tensor, steps: int = 1500) -> Judge:
    torch.manual_seed(0)
    judge = Judge(clues).train()

    def losses(chosen: Tensor) -> dict[str, Tensor]:
        opinions = judge.opinions(clues[chosen])
        wrongness = functional.binary_cross_entropy_with_logits(opinions, right[chosen, None].expand_as(opinions))
        return {"judge": wrongness + 3e-5 * (judge.hidden.weight.square().sum() + judge.out.square().sum())}

    batches = (torch.randint(len(clues), (512,)) for _ in range(steps))
    fit([(judge.parameters(), 6e-3)], batches, losses, steps, lambda _: None)
    return judge.eval()
