"""Prints the entity accuracy tables in docs/benchmarks.md."""

from dataclasses import replace
from pathlib import Path
from random import Random

from reporting import CASES, read_options, show

from clinscribe import Entity, EntityExtractor, Transcript, Turn
from clinscribe.entities.gold import Labelled, read_labelled, read_renaming
from clinscribe.entities.passage import UNLABELLED, said
from clinscribe.entities.score import score
from clinscribe.entities.train.corpus import read_marked
from clinscribe.entities.train.material import Material
from clinscribe.entities.train.mishearing import Mishearing

MACCROBAT_TYPES = Path(__file__).parents[1] / "corpus/entities/maccrobat_types.yaml"
CLINICAL = {"problem", "drug", "test", "procedure"}
CLINICAL |= {"DISEASESYMTOM", "DRUGCHEMICAL", "DIAGNOSTICS", "SURGERY", "TREATMENT"}
ERROR_CHANCE = 0.3  # gives a word error rate just over 29%


def predictions(extractor, transcripts):
    return [Labelled(each.id, extractor.extract(each).entities, each) for each in transcripts]


def show_score(name, gold, predicted):
    result = score(gold, predicted)
    low, high = result.interval
    spans = f"{100 * result.spans.f1:.1f} ({100 * low:.1f} to {100 * high:.1f})"
    shares = (result.spans.precision, result.spans.recall, result.slue.f1)
    show(name, spans, *(f"{100 * share:.1f}" for share in shares), f"{result.word_error_rate:.1%}")
    return result


def as_labelled(id, passage):
    """The words that the corpus reader finds, joined by spaces."""
    turns, entities = [], []
    for turn, line in enumerate(passage, 1):
        text = ""
        for part in line:
            quote = " ".join(part.words)
            if part.is_entity:
                entities.append(Entity(part.type, quote, turn, len(text), len(text + quote), part.assertion))
            text += quote + " "
        turns.append(Turn(turn, text))
    return Labelled(id, tuple(entities), Transcript(tuple(turns), id))


def misheard(gold, data):
    """Each sentence with simulated errors, and its labels carried through them."""
    passages = Material.gather([data / "vietmed/unseen.jsonl"]).passages
    known = passages + Material.gather([data / "vietmed/train.jsonl"]).passages
    mishear = Mishearing((word for [line] in known for word in said(line)), "vi", Random(1))
    return [as_labelled(each.id, [mishear(line, ERROR_CHANCE)]) for each, [line] in zip(gold, passages, strict=True)]


def outside_unlabelled(truth, guess):
    unknown = [entity for entity in truth.entities if entity.type == UNLABELLED]
    kept = (e for e in guess.entities if not any(each.start <= e.start and e.end <= each.end for each in unknown))
    return replace(guess, entities=tuple(kept))


def own_speech(language):
    path = CASES / "entities" / language / "speech.txt"
    return [as_labelled(str(at), each) for at, each in enumerate(read_marked(path.read_text(encoding="utf-8"), path))]


def clinical(labelled):
    return [replace(each, entities=tuple(e for e in each.entities if e.type in CLINICAL)) for each in labelled]


def public_sets(extractor, data):
    gold = read_labelled(data / "vietmed/unseen.jsonl")
    predicted = predictions(extractor, (each.transcript for each in gold))
    vietnamese = show_score("VietMed-NER unseen", gold, predicted)
    show_score("The half whose errors were not read", gold[1::2], predicted[1::2])
    heard = misheard(gold, data)
    show_score("All of it, with simulated errors", gold, predictions(extractor, (each.transcript for each in heard)))
    show_score("The gold labels, carried through those errors", gold, heard)

    types = read_renaming(MACCROBAT_TYPES)
    gold = [each.renamed(types) for each in read_labelled(data / "maccrobat/dev.jsonl")]
    predicted = predictions(extractor, (each.transcript for each in gold))
    english = show_score("MACCROBAT dev, 12 types", gold, predicted)
    show_score(
        "The same, outside its unlabelled stretches", gold, [*map(outside_unlabelled, gold, predicted, strict=True)]
    )
    return vietnamese, english


def main():
    options = read_options(__doc__)
    extractor = EntityExtractor(model=options.model)
    print(
        "| Set | Exact-span F1 (95% interval) | Precision | Recall | SLUE F1 | Word errors |\n|---|---|--:|--:|--:|--:|"
    )
    public = public_sets(extractor, options.shared / "data") if options.shared.is_dir() else ()
    assertions = {}
    for language, name in (("vi", "Vietnamese"), ("en", "English")):
        gold = own_speech(language)
        predicted = predictions(extractor, (each.transcript for each in gold))
        show_score(f"Our held-out {name} speech", gold, predicted)
        assertions[name] = score(clinical(gold), clinical(predicted))

    names = ("present", "absent", "possible", "past", "other_person")
    print(f"\n| Speech | Entities | Right | Wrongly present | {' | '.join(names)} |\n|---|{'--:|' * 8}")
    for name, result in assertions.items():
        f1 = (f"{100 * result.assertions[each].f1:.0f}" for each in names)
        show(name, result.spans.right, f"{result.assertion_accuracy:.1%}", result.assertions["present"].extra, *f1)
    for result in public:
        print("\n" + ", ".join(f"{type} {100 * counts.f1:.0f}" for type, counts in result.by_type.items()))


if __name__ == "__main__":
    main()
