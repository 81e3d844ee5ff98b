"""Trains the record model. The encoder, the listener and the writer learn together."""

import shutil
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from clinscribe.record.hearing import FEATURE_COUNT
from clinscribe.record.lexicon import FORM_COUNT, NOTHING_MORE, Lexicon
from clinscribe.record.local.engine import BEAM
from clinscribe.record.local.passages import CONTINUES, FIRST_FIELD, WHOLE_VISIT, Windows
from clinscribe.record.train.lessons import Example, batches
from clinscribe.record.train.material import Material
from clinscribe.runtime.model import write_settings
from clinscribe.runtime.pieces import Piecer
from clinscribe.training.base import DEFAULT_BASE, MULTILINGUAL_BASE, load_base
from clinscribe.training.export import export, export_encoder
from clinscribe.training.labels import UNKNOWN
from clinscribe.training.loop import fit
from clinscribe.training.losses import binary_loss
from clinscribe.training.networks import Encoder
from clinscribe.training.writer import STATE_WIDTH, WIDTH, Listener, Writer

_LAYERS, _VECTOR, _LOCAL = 4, 288, 48
_WINDOW: dict[str, Any] = {"length": 160, "margin": 12}
_BATCH_PIECES, _LISTENER_ROWS = 1000, 5
_CHOICES_IN_A_STEP = 800
_MASKED = 0.04


class _Passage(NamedTuple):
    choices: list[int]
    window: Windows


class _Trainer:
    def __init__(self, base: str, lexicon: Lexicon, seed: int) -> None:
        torch.manual_seed(seed)
        self._rng, self._lexicon = np.random.default_rng(seed), lexicon
        model, self._tokenizer_file = load_base(base)
        # Summaries teach few words for each that is read. The time is better spent on more steps than on the base.
        is_tuned = lexicon.reach != WHOLE_VISIT
        model.encoder.layer = model.encoder.layer[: _LAYERS if is_tuned else _LAYERS // 2]
        for frozen in (model.embeddings, model.encoder.layer[0]) if is_tuned else (model,):
            frozen.requires_grad_(False)
        self._piecer = Piecer(self._tokenizer_file, **_WINDOW)
        self.encoder = Encoder(model, _VECTOR, _LOCAL).train()
        self.listener = Listener(_VECTOR + _LOCAL, FEATURE_COUNT, FIRST_FIELD + len(lexicon.fields)).train()
        self.writer = Writer(len(lexicon.own), FORM_COUNT).train()

    def losses(self, examples: list[Example]) -> dict[str, Tensor]:
        heard = self._listen(examples)
        memory, tags = heard[:, :WIDTH], heard[:, WIDTH:]
        truth = torch.from_numpy(np.concatenate([example.tags for example in examples]))

        # Cuts follow the model's own tags in part, so that the writer meets the bad ones that it will be given.
        continues = (tags[:, CONTINUES].detach().sigmoid() + 0.5 * truth[:, CONTINUES]).numpy()
        passages = sorted(self._passages(examples, continues), key=lambda passage: len(passage.choices))
        groups = groupby(passages, lambda passage: int(min(len(passage.choices), 45) ** 0.5 / 1.6))
        word_loss, place_loss = torch.stack([self._writing_losses(list(group), memory) for _, group in groups]).sum(0)
        parts = {"tags": 0.15 * binary_loss(tags, truth), "words": word_loss, "places": 0.25 * place_loss}
        return {name: loss / _CHOICES_IN_A_STEP for name, loss in parts.items()}

    def _listen(self, examples: list[Example]) -> Tensor:
        texts = [["" if self._rng.random() < _MASKED else word for word in example.said] for example in examples]
        count = sum(map(len, texts))
        encoded = self.encoder.words(list(self._piecer.batches(texts, _BATCH_PIECES)), count)
        features = torch.from_numpy(np.concatenate([example.features for example in examples]))
        # Laid end to end in equal rows, the examples need no padding.
        rows = (
            functional.pad(part, (0, 0, 0, -count % _LISTENER_ROWS)).unflatten(0, (_LISTENER_ROWS, -1))
            for part in (encoded, features)
        )
        return self.listener(*rows).flatten(0, 1)[:count]

    def _passages(self, examples: list[Example], continues: np.ndarray) -> list[_Passage]:
        passages, offset = [], 0
        for example in examples:
            own = continues[offset + example.first : offset + len(example.said)]
            parts = self._lexicon.reach.cut(example.said[example.first :], own + 0.15 * self._rng.random(len(own)))
            parts = [range(part.start + example.first, part.stop + example.first) for part in parts]
            index, forms, inside = self._lexicon.reach.windows(parts, self._lexicon.numbered_forms(example.said))
            for part, *window in zip(parts, index + offset, forms, inside, strict=True):
                passages.append(_Passage(example.choices(part, self._lexicon), Windows(*window)))
            offset += len(example.said)
        return passages

    def _writing_losses(self, passages: list[_Passage], memory: Tensor) -> Tensor:
        """For the right word from anywhere, and for taking it from the right place."""
        own_count, length = len(self._lexicon.own), len(passages[-1].choices)
        index, forms, inside = (torch.from_numpy(np.stack(p)) for p in zip(*(p.window for p in passages), strict=True))
        wanted = torch.tensor([p.choices + [UNKNOWN] * (length - len(p.choices)) for p in passages])
        chosen = functional.pad(wanted[:, :-1].clamp(min=0), (1, 0), value=NOTHING_MORE)
        places = ((chosen - own_count) // FORM_COUNT).clamp(min=-1)
        latest = ((places >= 0) * torch.arange(length)).cummax(1).values
        cursor = places.gather(1, latest).where(latest > 0, self._lexicon.reach.before - 1)
        used = (places[..., None] == torch.arange(index.shape[1])).cummax(1).values.float()
        seen = functional.embedding(index, memory)
        logits = self.writer.follow(seen, (forms >= 0).float(), inside, chosen, cursor, used)

        asked = wanted != UNKNOWN
        words = torch.cat([torch.arange(own_count).expand(len(forms), -1), forms.flatten(1)], 1)
        is_right = (words[:, None] == words.gather(1, wanted.clamp(min=0))[..., None])[asked]
        chances = logits[asked].log_softmax(-1)
        by_word = chances.where(is_right, -1e4).logsumexp(-1).sum()
        return -torch.stack([by_word, chances.gather(1, wanted[asked][:, None]).sum()])

    def save(self, folder: Path, settings: dict[str, object]) -> None:
        shutil.copyfile(self._tokenizer_file, folder / "tokenizer.json")
        export_encoder(self.encoder, folder, bits=7)
        words = {"words": torch.ones(2, 9, _VECTOR + _LOCAL), "features": torch.ones(2, 9, FEATURE_COUNT)}
        export(self.listener, words, folder / "listener.onnx")
        window = self._lexicon.reach.window
        step = {
            "memory": torch.ones(2, window, WIDTH),
            "exists": torch.ones(2, window, FORM_COUNT),
            "inside": torch.ones(2, window),
            "chosen": torch.ones(2, BEAM, dtype=torch.int64),
            "cursor": torch.ones(2, BEAM, dtype=torch.int64),
            "used": torch.ones(2, BEAM, window),
            "state": torch.ones(2, BEAM, STATE_WIDTH),
        }
        export(self.writer, step, folder / "writer.onnx", bits=7, free_axes=1)
        write_settings(folder, "record", {"window": _WINDOW, "width": WIDTH, **settings})


def train(
    material: Material,
    folder: Path,
    base: str | None = None,
    steps: int = 1225,
    seed: int = 0,
    report: Callable[[str], None] = print,
) -> None:
    lexicon = Lexicon.of(material.settings)
    base = base or (DEFAULT_BASE if lexicon.english else MULTILINGUAL_BASE)
    placed = sum(len(visit.lessons) for visit in material.visits)
    report(f"Learning {placed} statements. Left out: {material.unplaced} whose words are not in their transcripts.")
    trainer = _Trainer(base, lexicon, seed)
    folder.mkdir(parents=True, exist_ok=True)
    encoder = trainer.encoder
    fresh = [*trainer.listener.parameters(), *trainer.writer.parameters()]
    rates = [
        (encoder.base.parameters(), 2e-4),
        (encoder.project.parameters(), 5e-4),
        (encoder.tagger.parameters(), 1e-3),
        (fresh, 2e-3),
    ]
    pretrained = [parameter for parameter in encoder.base.encoder.parameters() if parameter.ndim == 2]
    inner = [p for p in fresh if p.ndim == 2 and min(p.shape) >= WIDTH // 2 and p.shape[0] % 64 == 0]
    lessons = batches(material.visits, lexicon, steps, Random(seed))
    fit(rates, lessons, trainer.losses, steps, report, [(pretrained, 6e-4), (inner, 2.5e-3)], pretrained)
    trainer.save(folder, {"base": Path(base).name, "steps": steps, "seed": seed, **material.settings})
