"""Prints the entity timings in docs/benchmarks.md. Needs the train extra. Run it on an idle Linux machine."""

import json
import statistics
import tempfile
from itertools import cycle, islice
from pathlib import Path

from entities_accuracy import own_speech
from reporting import command, read_options, seconds, show

from clinscribe import EntityExtractor, Transcript
from clinscribe.runtime.model import SHIPPED

SETS = {"vi": "vietmed/unseen.jsonl", "en": "maccrobat/dev.jsonl"}
SENTENCES, ROUND = 200, 25


def peer(language):
    """With an untrained classifier on top, which takes the same time as a trained one."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer, logging, pipeline

    borrowed = json.loads((SHIPPED / "entities" / language / "model.json").read_bytes())["borrowed"]
    base, revision = borrowed["base"], borrowed["revision"]
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = AutoModelForTokenClassification.from_pretrained(base, revision=revision, num_labels=37)
    tokenizer = AutoTokenizer.from_pretrained(base, revision=revision)
    return pipeline("token-classification", model, tokenizer=tokenizer, aggregation_strategy="simple", device="cpu")


def side_by_side(extractor, language, sentences):
    """They take turns, so that a busy moment on the machine slows each alike."""
    tagger = peer(language)
    jobs = [
        lambda some: list(extractor.extract_many(some)),
        lambda some: tagger(some),
        lambda some: extractor.extract("\n".join(some)),
        lambda some: tagger(sorted(some, key=len), batch_size=8),
    ]
    for job in jobs:
        job(sentences[-2:])
    rounds = [[seconds(job, sentences[at : at + ROUND]) for job in jobs] for at in range(0, SENTENCES, ROUND)]
    return [SENTENCES / sum(times) for times in zip(*rounds, strict=True)]


def endless_words(language):
    turns = cycle([turn.text for each in own_speech(language) for turn in each.transcript.turns])
    return (word for turn in turns for word in (turn + "\n").split(" ") if word)


def main():
    options = read_options(__doc__)
    print("| Job | Time |\n|---|--:|")
    # Commands come first, since a child's peak memory starts from its parent's.
    for language in SETS:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "visit.txt")
            path.write_text(" ".join(islice(endless_words(language), 1300)), encoding="utf-8")
            show(f"{language}: command, 1,300 words", command("entities", path))
    extractor = EntityExtractor()
    for language in SETS:
        words = endless_words(language)
        extractor.extract(" ".join(islice(words, 30)))
        for count, runs in ((1300, 5), (10_000, 1), (30_000, 1)):
            times = [seconds(extractor.extract, " ".join(islice(words, count))) for _ in range(runs)]
            show(f"{language}: library, {count:,} words", f"{statistics.median(times):.2f} s")
    if not options.shared.is_dir():
        return
    print("\n| Sentences a second | clinscribe | transformers pipeline | Times faster |\n|---|--:|--:|--:|")
    for language, name in SETS.items():
        sentences = [each.turns[0].text for each in Transcript.read_many(options.shared / "data" / name)]
        rates = side_by_side(extractor, language, sentences)
        for how, ours, theirs in (("one at a time", *rates[:2]), ("batched", *rates[2:])):
            show(f"{language}, {how}", f"{ours:.0f}", f"{theirs:.1f}", f"{ours / theirs:.1f}")


if __name__ == "__main__":
    main()
