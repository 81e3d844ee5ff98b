"""The front door of the entities task."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from clinscribe.entities.languages import LANGUAGES, languages
from clinscribe.entities.local import Tagger
from clinscribe.entities.result import Entity, TaggedTranscript
from clinscribe.entities.words import Token, tokens
from clinscribe.errors import InputError
from clinscribe.language.english import is_foreign
from clinscribe.runtime.extractor import Extractor, refuse_examples
from clinscribe.runtime.model import SHIPPED
from clinscribe.transcript import Engine, Evidence, SetAside, Transcript, Turn

_SURELY_A_TERM = 0.7


class EntityExtractor(Extractor[TaggedTranscript]):
    """Finds typed spans in English and Vietnamese. Each language's model is loaded when first needed, so keep it."""

    _draft = TaggedTranscript

    def __init__(
        self, language: str | None = None, *, examples: str | Path | None = None, model: str | Path | None = None
    ) -> None:
        refuse_examples(examples, "entities")
        self._language = language.lower() if language else None
        if self._language not in (None, *LANGUAGES):
            raise InputError("The language is not en or vi. Leave it out, and it is detected.")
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
            transcript.turns,
            max(read, key=read.__getitem__, default=None) or None,
            set_aside=tuple(_other_language(turn) for turn, _ in unread),
        )


def _is_foreign(found: Sequence[Token], entities: Sequence[Entity], tagger: Tagger) -> bool:
    # Names of drugs and tests belong to no language.
    named = {at for entity in entities if entity.confidence > _SURELY_A_TERM for at in range(entity.start, entity.end)}
    plain = [token.text for token in found if token.text[0].isalpha() and token.start not in named]
    return is_foreign(plain, tagger.model.piecer.is_whole)


def _other_language(turn: Turn) -> SetAside:
    return SetAside("other_language", (Evidence(turn.number, 0, len(turn.text), turn.text),))
