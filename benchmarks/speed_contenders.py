"""Runs one contender in a fresh process, for `speed.py`. Each imports its library, as part of its cold start.

Usage: python speed_contenders.py CONTENDER TASK [LLM_URL], with a JSON list of texts on standard input.
"""

import json
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
# The model is too small to know when to stop, and its rambling would flatter us.
LONGEST_REPLY = 512

_EXTRACTORS = {"flowsheet": "Flowsheet", "orders": "Order", "record": "Record", "entities": "Entity"}
_LANGEXTRACT = {
    "flowsheet": ("List each nursing observation.", "Pulse is 82 and regular.", "observation", "Pulse is 82"),
    "orders": ("List each new order.", "Doctor: Let's get a chest x-ray.", "imaging", "chest x-ray"),
}


def local(task, **settings):
    import clinscribe

    extractor = getattr(clinscribe, f"{_EXTRACTORS[task]}Extractor")(**settings)
    return lambda text: not extractor.attempt(text).error


def llm(task, url):
    from clinscribe import LLM

    return local(task, llm=LLM(url, "small", context=8192, max_tokens=LONGEST_REPLY, concurrency=1, timeout=900))


def langextract(task, url):
    import langextract as lx
    from langextract.providers.openai import OpenAILanguageModel

    purpose, speech, kind, words = _LANGEXTRACT[task]
    example = lx.data.ExampleData(speech, [lx.data.Extraction(kind, words)])
    model = OpenAILanguageModel("small", "unused", url, temperature=0, max_workers=1, max_output_tokens=LONGEST_REPLY)
    settings = {"model": model, "show_progress": False, "max_char_buffer": 20_000}  # one request, and one capped reply
    return lambda text: bool(lx.extract(text, purpose, [example], **settings).extractions)


def medspacy(_):
    """It finds only the terms that it is given, so it gets the order corpus's names of drugs and tests."""
    import medspacy
    from loguru import logger
    from medspacy.ner import TargetRule

    logger.remove()  # its sentence splitter logs every word
    pipeline = medspacy.load()
    for path in (ROOT / "corpus/orders/names").glob("*.txt"):
        names = path.read_text(encoding="utf-8").splitlines()
        pipeline.get_pipe("medspacy_target_matcher").add([TargetRule(name, path.stem) for name in names if name])
    return lambda text: bool(pipeline(text).ents)


def transformers(_):
    """Our English entity model's base, whole, under an untrained classifier, which takes as long as a trained one."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer, logging, pipeline

    borrowed = json.loads((ROOT / "src/clinscribe/models/entities/en/model.json").read_bytes())["borrowed"]
    base, revision = borrowed["base"], borrowed["revision"]
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = AutoModelForTokenClassification.from_pretrained(base, revision=revision, num_labels=25)
    tokenizer = AutoTokenizer.from_pretrained(base, revision=revision)
    tag = pipeline("token-classification", model, tokenizer=tokenizer, aggregation_strategy="simple", device="cpu")
    return lambda text: bool(tag(sorted(text.splitlines(), key=len), batch_size=8))


def main(contender, *arguments):
    texts = json.load(sys.stdin)
    work = {each.__name__: each for each in (local, llm, langextract, medspacy, transformers)}[contender](*arguments)
    print(json.dumps([(work(text), time.time()) for text in texts]))


if __name__ == "__main__":
    main(*sys.argv[1:])
