"""The front door of the entities task."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from clinscribe.entities.gold import read_labelled
from clinscribe.entities.languages import LANGUAGES, languages, main_language
from clinscribe.entities.llm.labels import Labels, labels_for
from clinscribe.entities.local.engine import Tagger
from clinscribe.entities.result import Entity, TaggedTranscript
from clinscribe.entities.words import Token, tokens
from clinscribe.errors import InputError
from clinscribe.language.english import is_foreign
from clinscribe.runtime.extractor import Extractor, refuse_examples
from clinscribe.runtime.model import SHIPPED
from clinscribe.transcript import Engine, Evidence, SetAside, Transcript, Turn, in_spoken_order

if TYPE_CHECKING:
    from clinscribe.runtime.chat.examples import Shots
    from clinscribe.runtime.chat.llm import LLM

_SURELY_A_TERM = 0.7


class EntityExtractor(Extractor[TaggedTranscript]):
    """Finds typed spans in English and Vietnamese. Each language's model is loaded when first needed, so keep it."""

    _draft = TaggedTranscript

    def __init__(
        self,
        language: str | None = None,
        *,
        examples: str | Path | None = None,
        model: str | Path | None = None,
        llm: LLM | None = None,
        labels: Labels | None = None,
        shots: Shots | None = None,
    ) -> None:
        """An `llm` finds any `labels`: names, names with descriptions, or a file of them."""
        self._language = language.lower() if language else None
        if self._language not in (None, *LANGUAGES):
            raise InputError("The language is not en or vi. Leave it out, and it is detected.")
        if llm:
            from clinscribe.entities.llm.engine import LLMEngine  # its libraries would slow the local engine's start

            if model:
                raise InputError("An LLM finds entities with no local model. Leave out --model.")
            labelled = read_labelled(examples) if examples else []
            self.llm, self.engine = llm, llm.engine
            self._llm_engine = LLMEngine(llm, labels_for(labels, labelled, self._language), labelled, shots)
            return
        refuse_examples(examples, "entities")
        if labels is not None:
            raise InputError("The local model finds only the types that it learned. Give an LLM, or train a model.")
        self._remake = partial(EntityExtractor, language, model=model)
        self._own = Tagger(model) if model else None
        self._taggers: dict[str, Tagger] = {}
        self.engine = self._own.model.engine if self._own else Engine("clinscribe-entities", "none")
        if self._language:
            tagger = self._tagger(self._language)
            if not tagger:
                raise InputError(f"The model in {model} was not trained for that language. Leave the language out.")
            self.engine = tagger.model.engine

    def _tagger(self, language: str) -> Tagger | None:
        if self._own:
            return self._own if self._own.language in (language, None) else None
        if language not in self._taggers:
            self._taggers[language] = Tagger(SHIPPED / "entities" / language)
        return self._taggers[language]

    def _extract(self, transcript: Transcript) -> TaggedTranscript:
        turns = [(turn, found) for turn in transcript.turns if (found := tokens(turn.text))]
        if self.llm:
            return self._by_llm(transcript, turns)
        is_settled = self._language or (self._own and not self._own.language)
        if is_settled:
            spoken = [self._language or ""] * len(turns)
        else:
            spoken = languages([[token.text for token in found] for _, found in turns])
        entities: dict[int, list[Entity]] = {turn.number: [] for turn in transcript.turns}
        unread, read, engines = [], Counter[str](), []
        for language in sorted(set(spoken)):
            own = [turn for turn, its in zip(turns, spoken, strict=True) if its == language]
            if tagger := self._tagger(language):
                engines.append(tagger.model.engine)
                for entity in tagger.entities(own):
                    entities[entity.turn].append(entity)
            for turn, found in own:
                doubted = language == "en" and not is_settled
                if not tagger or (doubted and _is_foreign(found, entities[turn.number], tagger)):
                    unread.append((turn, found))
                    entities[turn.number].clear()
                else:
                    read[language] += len(found)
        if sum(len(found) for _, found in unread) > read.total():
            known = "the language of this model" if self._own else "English or Vietnamese"
            raise InputError(f"The speech is not in {known}. Translate it, or if it is, give the language.")
        return TaggedTranscript(
            transcript.id,
            Engine(self.engine.name, "+".join(engine.version for engine in engines) or self.engine.version),
            tuple(entity for found in entities.values() for entity in found),
            max(read, key=read.__getitem__, default=None) or None,
            set_aside=tuple(_other_language(turn) for turn, _ in unread),
        )

    def _by_llm(self, transcript: Transcript, turns: Sequence[tuple[Turn, Sequence[Token]]]) -> TaggedTranscript:
        entities, refused = self._llm_engine.entities(transcript)
        language = self._language or main_language([token.text for token in found] for _, found in turns)
        return TaggedTranscript(
            transcript.id, self.engine, tuple(entities), language, set_aside=in_spoken_order(refused)
        )


def _is_foreign(found: Sequence[Token], entities: Sequence[Entity], tagger: Tagger) -> bool:
    # Names of drugs and tests belong to no language.
    terms = (entity for entity in entities if (entity.confidence or 0) > _SURELY_A_TERM)
    named = {at for entity in terms for at in range(entity.start, entity.end)}
    plain = [token.text for token in found if token.text[0].isalpha() and token.start not in named]
    return is_foreign(plain, tagger.model.piecer.is_whole)


def _other_language(turn: Turn) -> SetAside:
    return SetAside("other_language", (Evidence(turn.number, 0, len(turn.text), turn.text),))
