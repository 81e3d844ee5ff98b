"""The JSON of speech services, told apart by its keys."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from clinscribe.reading.cues import Cue, by_sentence, merged, with_times_filled, word_by_word
from clinscribe.reading.node import Node
from clinscribe.transcript import Seconds

NAMES = "Whisper, WhisperX, OpenAI, AWS Transcribe, HealthScribe, Azure, Deepgram or AssemblyAI"

_MILLISECOND, _TICK = 1e-3, 1e-7


def reader_of(document: Node) -> Callable[[Node], list[Cue]] | None:
    if "results" in document and isinstance(document["results"].value, dict):
        return _deepgram if any(key in document["results"] for key in ("channels", "utterances")) else _aws
    if "conversation" in document and "TranscriptSegments" in document["conversation"]:
        return _healthscribe
    if "recognizedPhrases" in document or "combinedPhrases" in document:
        return _azure
    if any(key in document for key in ("audio_url", "audio_duration", "language_model")) and "text" in document:
        return _assemblyai
    if "segments" in document or "word_segments" in document:
        return _whisper
    if "text" in document and any(isinstance(document[key].value, list) for key in ("words", "utterances")):
        return _whisper if "word" in document["words"].first() else _assemblyai
    return None


def _whisper(document: Node) -> list[Cue]:
    """Also WhisperX and OpenAI. WhisperX's `score` rates the alignment, not the word."""

    def words(nodes: Node) -> list[Cue]:
        return [
            Cue(w.any_of("word", "text").required_text(), w["speaker"].text(), _span(w), w["probability"].number())
            for w in nodes
        ]

    loose = words(document.any_of("words", "word_segments"))
    if not document["segments"]:
        return word_by_word(Cue(document["text"].text() or ""), loose) if document["text"] else loose
    within = _Within(loose)
    cues = []
    for segment in document["segments"]:
        own = words(segment["words"]) or within(_span(segment))
        speaker = segment["speaker"].text() or next((word.speaker for word in own if word.speaker), None)
        heard = word_by_word(Cue(segment["text"].required_text(), speaker, _span(segment)), own)
        if len(heard) == len(own) and len({word.speaker for word in own} - {None}) > 1:
            heard = by_sentence([cue._replace(speaker=word.speaker) for cue, word in zip(heard, own, strict=True)])
        cues += heard
    return cues


def _aws(document: Node) -> list[Cue]:
    results = document["results"]
    labelled = {
        item["start_time"].number(): item["speaker_label"].text()
        for segment in results["speaker_labels"]["segments"]
        for item in segment["items"]
    }

    def speaker(item: Node) -> str | None:
        return item["speaker_label"].text() or labelled.get(item["start_time"].number())

    if len(channels := [*results["channel_labels"]["channels"]]) > 1:
        return merged([_items(channel["items"], speaker) for channel in channels])
    if results["items"]:
        return _items(results["items"], speaker)
    segments = results.any_of("audio_segments", "transcripts")
    return [Cue(s["transcript"].required_text(), speaker(s), _span(s, "start_time", "end_time")) for s in segments]


def _items(
    items: Node, speaker: Callable[[Node], str | None], start: str = "start_time", end: str = "end_time"
) -> list[Cue]:
    """Punctuation is an item of its own, and belongs to the word before."""
    words: list[Cue] = []
    for item in items:
        said = item if "content" in item else item["alternatives"].first()
        text = said["content"].required_text()
        if words and (item["type"].text() or "").lower() == "punctuation":
            words[-1] = words[-1]._replace(text=words[-1].text + text)
        else:
            words.append(Cue(text, speaker(item), _span(item, start, end), said["confidence"].number()))
    return _filled(words)


def _healthscribe(document: Node) -> list[Cue]:
    conversation, times = document["Conversation"], ("BeginAudioTime", "EndAudioTime")
    within = _Within(_items(conversation["TranscriptItems"], lambda _: None, *times))
    cues = []
    for segment in conversation["TranscriptSegments"]:
        speaker, span = segment["ParticipantDetails"]["ParticipantRole"].text(), _span(segment, *times)
        cues += word_by_word(Cue(segment["Content"].required_text(), speaker, span), within(span))
    return cues


def _azure(document: Node) -> list[Cue]:
    """Both the batch form and the fast one."""

    def span(node: Node) -> Seconds | None:
        unit, keys = (_TICK, "InTicks") if "offsetInTicks" in node else (_MILLISECOND, "Milliseconds")
        start, length = node[f"offset{keys}"].number(), node[f"duration{keys}"].number()
        return None if start is None else (round(start * unit, 3), round((start + (length or 0)) * unit, 3))

    channels: defaultdict[str | None, list[Cue]] = defaultdict(list)
    for phrase in sorted(document.any_of("recognizedPhrases", "phrases"), key=lambda phrase: span(phrase) or (0, 0)):
        status = (phrase["recognitionStatus"].text() or "success").lower()
        if status in ("nomatch", "initialsilencetimeout", "babbletimeout"):
            continue
        if status != "success":
            raise phrase["recognitionStatus"].error("says that this part was not transcribed")
        best = phrase["nBest"].first() if "nBest" in phrase else phrase
        words = [
            Cue(w.any_of("displayText", "text", "word").required_text(), None, span(w), w["confidence"].number())
            for w in best.any_of("displayWords", "words")
        ]
        said = Cue(best.any_of("display", "text", "lexical").required_text(), _numbered(phrase), span(phrase))
        channels[phrase["channel"].text()] += word_by_word(said, words)
    whole = document.any_of("combinedRecognizedPhrases", "combinedPhrases")
    return merged([*channels.values()] or [[Cue(each.any_of("display", "text").required_text())] for each in whole])


def _deepgram(document: Node) -> list[Cue]:
    def words(nodes: Node) -> list[Cue]:
        return _filled(
            Cue(w.any_of("punctuated_word", "word").required_text(), _numbered(w), _span(w), w["confidence"].number())
            for w in nodes
        )

    channels: defaultdict[object, list[Cue]] = defaultdict(list)
    for utterance in document["results"]["utterances"]:
        said = Cue(utterance["transcript"].required_text(), _numbered(utterance), _span(utterance))
        channels[utterance["channel"].text()] += word_by_word(said, words(utterance["words"]))
    best = (channel["alternatives"].first() for channel in document["results"]["channels"])
    return merged([*channels.values()] or [words(b["words"]) or [Cue(b["transcript"].required_text())] for b in best])


def _assemblyai(document: Node) -> list[Cue]:
    if (document["status"].text() or "completed") != "completed":
        raise document["status"].error("says that the transcription did not complete")

    # Others use these keys too, for seconds.
    unit = 1 if any((w["end"].number() or 0) % 1 for w in document.any_of("words", "utterances")) else _MILLISECOND

    def cue(node: Node) -> Cue:
        return Cue(node["text"].required_text(), _numbered(node), _span(node, unit=unit))

    def words(nodes: Node) -> list[Cue]:
        return _filled(cue(word)._replace(confidence=word["confidence"].number()) for word in nodes)

    spoken = [word for each in document["utterances"] for word in word_by_word(cue(each), words(each["words"]))]
    return spoken or words(document["words"]) or [cue(document)]


def _span(node: Node, start: str = "start", end: str = "end", unit: float = 1) -> Seconds | None:
    first, last = node[start].number(), node[end].number()
    return None if first is None else (round(first * unit, 3), round(max(first, last or 0) * unit, 3))


def _numbered(node: Node) -> str | None:
    name = node.any_of("speaker", "speaker_id").text()
    return f"Speaker {name}" if name and len(name) < 3 else name


def _filled(words: Iterable[Cue]) -> list[Cue]:
    """A word with no speaker is taken for more of the last one's."""
    filled: list[Cue] = []
    for word in words:
        filled.append(word._replace(speaker=word.speaker or (filled[-1].speaker if filled else None)))
    return with_times_filled(filled)


class _Within:
    """Finds a segment's words in a list that serves the whole document."""

    def __init__(self, words: Iterable[Cue]) -> None:
        self._words = sorted(self._timed(words), key=lambda timed: timed[0])

    @staticmethod
    def _timed(words: Iterable[Cue]) -> Iterator[tuple[float, Cue]]:
        return ((sum(word.seconds) / 2, word) for word in words if word.seconds)

    def __call__(self, span: Seconds | None) -> list[Cue]:
        first, last = (bisect_right(self._words, time, key=lambda timed: timed[0]) for time in span or (0, 0))
        return [word for _, word in self._words[first : min(last, first + 2000)]]
