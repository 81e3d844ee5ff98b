"""Takes sentences in another language out of a reading, since their numbers would land in the wrong rows."""

from itertools import groupby

from clinscribe.flowsheet.local.engine import LocalEngine, Reading
from clinscribe.language.english import foreign_sentences
from clinscribe.language.vocabulary import abbreviations
from clinscribe.transcript import SetAside


def take_out_foreign(reading: Reading, engine: LocalEngine) -> list[SetAside]:
    words = reading.dictation.words
    # A nurse's shorthand looks like no language at all.
    terms = {at for at, word in enumerate(words) if word.text in abbreviations() or engine.deck.has_word(word.text)}
    unread = {at for sentence in foreign_sentences(words, terms, engine.model.piecer.is_whole) for at in sentence}
    is_read = [unread.isdisjoint(range(each.start, each.end)) for each in reading.statements]
    marked = list(zip(is_read, reading.statements, strict=True))
    reading.statements, reading.vectors = [each for read, each in marked if read], reading.vectors[is_read]
    runs = ([each for _, each in run] for read, run in groupby(marked, lambda pair: pair[0]) if not read)
    return [SetAside("other_language", reading.dictation.evidence(run[0].start, run[-1].end)) for run in runs]
