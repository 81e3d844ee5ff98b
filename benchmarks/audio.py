"""Prints the audio figures in docs/benchmarks.md: the ward's dictations, spoken by Piper and then charted."""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import jiwer
from reporting import show
from speaking import VOICES, speak

from clinscribe import Flowsheet, FlowsheetExtractor, Recogniser, Transcript
from clinscribe.flowsheet.gold import read_charts
from clinscribe.flowsheet.score import score
from clinscribe.language.words import split_words


def text_of(transcript):
    return " ".join(turn.text for turn in transcript.turns)


def words_of(transcript):
    """Without case, punctuation or fillers, and with numbers in digits."""
    return " ".join(word.text for word in split_words(text_of(transcript)) if not word.is_punctuation)


def numbers(gold, charts):
    """How many charted numbers were wrong and right, each with how many of them were flagged as unsure."""
    outcomes = {False: [], True: []}
    for truth, chart in zip(gold, charts, strict=True):
        for each in chart.observations:
            if each.value_type == "NUMERIC":
                outcomes[(each.id, each.value) in truth.entries].append("unsure_number" in each.flags)
    return (f"{sum(flags)} of {len(flags)}" for flags in outcomes.values())


def main():
    os.environ["CLINSCRIBE_REMEMBER"] = "0"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ward", type=Path, default=Path(__file__).parents[2] / "shared/cases/ward")
    parser.add_argument("--voices", nargs="+", choices=VOICES, default=VOICES)
    parser.add_argument("--speech-model")
    options = parser.parse_args()
    flowsheet = Flowsheet.read(options.ward / "flowsheet.json")
    gold, ward = read_charts(options.ward / "dictations.jsonl", flowsheet), FlowsheetExtractor(flowsheet)
    recogniser = Recogniser(options.speech_model, vocabulary=flowsheet.terms())

    def f1(charts):
        return f"{100 * score(gold, charts, loose_text=True).overall.f1:.1f}"

    show("Input", "F1", "Word error rate", "Times real time", "Wrong numbers flagged", "Right numbers flagged")
    show("Text", f1([ward.extract(each.transcript) for each in gold]), "", "", "", "")
    for voice in options.voices:
        with TemporaryDirectory() as folder:
            paths = [Path(folder, f"{each.id}.wav") for each in gold]
            length = sum(speak(text_of(each.transcript), path, voice) for each, path in zip(gold, paths, strict=True))
            Transcript.read(paths[0], recogniser=recogniser)  # loads the model
            started = time.perf_counter()
            charts = [ward.extract(Transcript.read(path, recogniser=recogniser)) for path in paths]
            speed = length / (time.perf_counter() - started)
        rate = jiwer.wer([words_of(each.transcript) for each in gold], [*map(words_of, charts)])
        show(voice, f1(charts), f"{rate:.1%}", f"{speed:.1f}", *numbers(gold, charts))


if __name__ == "__main__":
    main()
