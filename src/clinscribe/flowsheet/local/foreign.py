"""Takes sentences in another language out of a reading, since their numbers would land in the wrong rows."""

from itertools import groupby

from clinscribe.flowsheet.local.engine import LocalEngine, Reading
from clinscribe.flowsheet.local.statements import Statement
from clinscribe.language.english import foreign_sentences
from clinscribe.language.vocabulary import abbreviations, cues
from clinscribe.transcript import SetAside


def take_out_foreign(reading: Reading, engine: LocalEngine) -> list[SetAside]:
    words = reading.dictation.words
    # A nurse's shorthand looks like no language at all.
    terms = {at for at, word in enumerate(words) if word.text in abbreviations() or engine.deck.has_word(word.text)}
    is_common = engine.model.piecer.is_whole
    unread = {at for sentence in foreign_sentences(words, terms, is_common) for at in sentence}

    def is_english(statement: Statement) -> bool:
        """Without full stops, "pulse 82" may share its sentence with what a patient said."""
        places = range(statement.start, statement.end)
        if unread.isdisjoint(places):
            return True
        named = [at for at in places if words[at].text.isalpha() and words[at].text not in cues("function_words")]
        is_known = (is_common(words[at].text) or words[at].text in abbreviations() for at in named)
        return terms.issuperset(named) and all(is_known) and any(len(words[at].text) > 2 for at in named)

    is_read = [*map(is_english, reading.statements)]
    marked = list(zip(is_read, reading.statements, strict=True))
    reading.statements, reading.vectors = [each for read, each in marked if read], reading.vectors[is_read]
    runs = ([each for _, each in run] for read, run in groupby(marked, lambda pair: pair[0]) if not read)
    return [SetAside("other_language", reading.dictation.evidence(run[0].start, run[-1].end)) for run in runs]
